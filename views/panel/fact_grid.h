#pragma once

#include <QGridLayout>
#include <QWidget>

#include <vector>

#include "timeline/table/event_facts.h"
#include "views/theme/small_parts.h"

namespace warpline {

/// Labels and values in two columns. A value that stands for an event is a link. Its labels are reused.
class FactGrid final : public QWidget {
  Q_OBJECT

 public:
  explicit FactGrid(const QString& name);

  void setFacts(std::vector<Fact> facts);
  [[nodiscard]] const std::vector<Fact>& facts() const { return facts_; }

 Q_SIGNALS:
  void followed(warpline::EventRef event);

 private:
  QGridLayout* grid_;
  std::vector<Fact> facts_;
  std::vector<std::pair<QLabel*, ElidedLabel*>> rows_;
};

}  // namespace warpline
