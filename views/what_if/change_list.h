#pragma once

#include <QLabel>
#include <QSlider>
#include <QVBoxLayout>

#include <optional>
#include <vector>

#include "views/session/session.h"

namespace warpline {

/// The values that a change's slider runs through.
struct Dial {
  int lowest;
  int highest;
  /// Change::amount for one unit.
  double unit;
};

/// Nothing for a change that has no amount.
[[nodiscard]] std::optional<Dial> dialOf(const Change& change);

/// The session's changes, each with a button that removes it and a slider for its amount.
class ChangeList final : public QWidget {
 public:
  explicit ChangeList(Session& session);

  /// The change with a slider that was moved or added last.
  [[nodiscard]] std::optional<std::size_t> current() const;
  /// Marks the changes whose count is 0.
  void showMatches(std::span<const std::int64_t> matches);

 private:
  struct Entry {
    QWidget* widget;
    QLabel* text;
    /// Null for a change without an amount.
    QSlider* slider;
  };

  void refresh();
  [[nodiscard]] Entry makeEntry(std::size_t index);

  Session& session_;
  QVBoxLayout* layout_;
  std::vector<Entry> entries_;
  std::size_t moved_ = 0;
  bool isSliding_ = false;
};

}  // namespace warpline
