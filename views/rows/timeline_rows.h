#pragma once

#include <QObject>

#include "views/rows/row_layout.h"

namespace warpline {

enum class Unfolding : std::uint8_t { More, All, Less };

/// The lines of the timeline, the one that the keyboard is on, and all that the user can do to them.
class TimelineRows final : public QObject {
  Q_OBJECT

 public:
  explicit TimelineRows(ExtraLanes& extra);

  void reset(std::shared_ptr<const TraceSet> traces, RowChoices choices);
  [[nodiscard]] const RowChoices& choices() const { return choices_; }
  /// Valid until changed().
  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  /// Where a line is pinned too, the one in its own place. O(lines).
  [[nodiscard]] const Line* find(const LineKey& key) const;
  /// The line that shows a row's events; or the nearest line above it, or its fold.
  [[nodiscard]] const Line* nearestLine(RowRef row) const;

  /// The same for an event, whose context may be expanded by kernel.
  [[nodiscard]] const Line* nearestLine(EventRef event) const;
  /// The folds that offer Show less, from the top.
  [[nodiscard]] const std::vector<const Line*>& openFolds() const { return openFolds_; }
  /// The lines grow to fill this many pixels.
  void setRoom(int height);

  void setFilter(const QString& filter);
  [[nodiscard]] const QString& filter() const { return filter_; }

  /// The commands below act on this line.
  [[nodiscard]] const Line* current() const { return current_ < lines_.size() ? &lines_[current_] : nullptr; }
  void setCurrent(const Line* line);
  void moveCurrent(int step);
  /// Hiding, pinning, resizing and the scope act on these: the current row, and any that are selected with it.
  [[nodiscard]] std::vector<LineKey> selected() const;
  [[nodiscard]] bool isSelected(const Line& line) const { return &line == current() || others_.contains(line.key); }
  /// Adds a line to them and makes it the current one, or takes it out.
  void toggleSelected(const Line& line);
  /// Adds all lines from the current one to this one.
  void selectUpTo(const Line& line);

  /// Opens or closes a row, unfolds more of a fold, or shows the hidden rows.
  void activate();
  /// Acts on the fold that the line is, has, or lies beside.
  void unfold(Unfolding how);
  [[nodiscard]] bool canUnfold(Unfolding how) const;
  void hide();
  void hideOthers();
  void showHidden();
  void togglePin();
  [[nodiscard]] bool isPinned() const;
  void toggleByKernel();
  /// The context that the line is or lies in.
  [[nodiscard]] std::optional<RowRef> currentContext() const;
  /// Puts the line in the place of `target`, which must be a sibling, or pinned like it.
  void moveTo(const Line& target);
  void moveBy(int step);
  void setHeight(int height);
  void restoreDefaults();

  /// Opens, unfolds and shows whatever keeps an event from view, and makes its line the current one.
  void reveal(EventRef event);

  [[nodiscard]] static bool areSiblings(const TraceSet& traces, const Line& a, const Line& b);

 Q_SIGNALS:
  void changed();
  void filterChanged();
  /// The view should bring the current line into sight.
  void currentChanged();
  /// And of a line with many lanes, this one.
  void laneWanted(std::uint32_t lane);

 private:
  /// Opening or resizing a row keeps the growth, so that the rows above it stay where they are.
  enum class Growth : std::uint8_t { Kept, Refitted };
  void layOut(Growth growth = Growth::Kept);
  [[nodiscard]] const Line* currentFold() const;
  [[nodiscard]] const Line* currentRowLine() const;
  /// Makes sure that the child at this place among those of `parent` is not folded.
  void unfoldUpTo(RowRef parent, std::ptrdiff_t place);
  void openRowsAbove(EventRef event);
  [[nodiscard]] const Line* lineShowing(EventRef event) const;

  ExtraLanes& extra_;
  std::shared_ptr<const TraceSet> traces_;
  RowChoices choices_;
  QString filter_;
  std::vector<Line> lines_;
  std::vector<const Line*> openFolds_;
  std::set<LineKey> others_;
  int room_ = 0;
  double growth_ = 0;
  std::size_t current_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace warpline
