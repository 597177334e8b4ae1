#pragma once

#include <QAbstractButton>

#include "views/session/session.h"

namespace warpline {

/// The one line above the timeline, with the verdict on the session's scope. A click shows the evidence of the
/// verdict's finding, and brings up the Findings tab. For a comparison, it says how the runs differ, and leads to the
/// Compare tab.
class VerdictLine final : public QAbstractButton {
 public:
  explicit VerdictLine(Session& session);

  [[nodiscard]] QSize sizeHint() const override { return {200, 28}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  /// Null where the verdict names no fix.
  [[nodiscard]] const Finding* finding() const;
  void showDetails();

  Session& session_;
};

}  // namespace warpline
