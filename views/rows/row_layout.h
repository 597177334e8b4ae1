#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "views/rows/extra_lanes.h"

namespace warpline {

enum class LineRole : std::uint8_t {
  Row,
  /// The ranges projected onto a context.
  Projection,
  /// One kernel of a context that is expanded by kernel.
  Kernel,
  /// A GPU's gaps, by cause.
  Idle,
  /// Stands for a row's folded children.
  Fold,
  /// Stands for all hidden rows.
  HiddenRows,
};

struct LineKey {
  RowRef row;
  LineRole role = LineRole::Row;
  NameId kernel = NameId::None;

  friend auto operator<=>(const LineKey&, const LineKey&) = default;
};

/// What the user has done to the rows. Anything that is not listed is as it would be by default.
struct RowChoices {
  std::map<LineKey, bool> open;
  std::map<LineKey, int> heights;
  std::set<LineKey> hidden;
  /// All but this line, those above it and those below it are hidden. See keepsGpus() for the exception.
  std::optional<LineKey> only;
  std::vector<LineKey> pinned;
  /// How many of a row's children that can fold are unfolded.
  std::map<RowRef, std::size_t> unfolded;
  std::map<RowRef, std::vector<RowId>> order;
  std::set<RowRef> byKernel;

  [[nodiscard]] bool hidesRows() const { return !hidden.empty() || only; }
};

enum class Expander : std::uint8_t { None, Closed, Open };

/// One line of the timeline. Its texts are made only when it is drawn.
struct Line {
  LineKey key;
  int top = 0;
  int height = 0;
  int depth = 0;
  /// The top of the first of its siblings.
  int groupTop = 0;
  LaneList lanes;
  /// So many of its last lanes hold so little work that they are drawn thinner than the others.
  std::uint32_t thinLanes = 0;
  Expander expander = Expander::None;
  bool isPinned = false;
  /// For a fold: the children that it hides, those of them that are active, and those unfolded now and at first.
  std::size_t folded = 0;
  std::size_t foldedActive = 0;
  std::size_t unfolded = 0;
  std::size_t unfoldedAtFirst = 0;

  [[nodiscard]] int bottom() const { return top + height; }
  /// How far below the first lane a lane begins, in heights of a lane that is not thin.
  [[nodiscard]] double laneOffset(std::uint32_t lane) const;
  /// The inverse, without rounding.
  [[nodiscard]] double laneAtOffset(double offset) const;
};

/// The row whose fold stands for the traces beyond the first few.
inline constexpr RowRef kAllTraces{TraceId{}, kRootRow};
inline constexpr std::size_t kUnfoldedAtFirst = 8;
inline constexpr std::size_t kTracesUnfoldedAtFirst = 16;
inline constexpr int kShortestLine = 8;
inline constexpr int kTallestLine = 1200;

/// The lines to show, pinned ones first, at their usual heights and not yet stacked. The cost follows the lines: a
/// folded or hidden row is never visited, unless there is a filter, which finds rows by name or id wherever they are.
[[nodiscard]] std::vector<Line> layOutRows(const TraceSet& traces, const ExtraLanes& extra, const RowChoices& choices,
                                           std::string_view filter);

/// Whether the GPUs stay in sight while this line is shown alone, as they do for a thread and for its rows.
[[nodiscard]] bool keepsGpus(const TraceSet& traces, const LineKey& only);

/// A row's children in the order that they are shown, hidden ones included.
[[nodiscard]] std::vector<RowId> orderedChildren(const Trace& trace, RowRef parent, const RowChoices& choices);

}  // namespace warpline
