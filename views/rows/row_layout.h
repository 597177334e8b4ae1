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
  /// All but this line, those above it and those below it are hidden.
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
  Expander expander = Expander::None;
  bool isPinned = false;
  /// For a fold: the children that it hides, those of them that are active, and those unfolded now and at first.
  std::size_t folded = 0;
  std::size_t foldedActive = 0;
  std::size_t unfolded = 0;
  std::size_t unfoldedAtFirst = 0;

  [[nodiscard]] int bottom() const { return top + height; }
};

/// The row whose fold stands for the traces beyond the first few.
inline constexpr RowRef kAllTraces{TraceId{}, kRootRow};
inline constexpr std::size_t kUnfoldedAtFirst = 8;
inline constexpr int kShortestLine = 8;
inline constexpr int kTallestLine = 1200;

/// The lines to show, pinned ones first, at their least heights and not yet stacked. The cost follows the lines: a
/// folded or hidden row is never visited, unless there is a filter, which finds rows by name or id wherever they are.
[[nodiscard]] std::vector<Line> layOutRows(const TraceSet& traces, const ExtraLanes& extra, const RowChoices& choices,
                                           std::string_view filter);

/// How far lines that are not yet stacked can grow within `room` pixels. It is 0 where they fill that already.
[[nodiscard]] double growthToFill(const TraceSet& traces, std::span<const Line> lines, int room);
/// Gives each line its place, and the height that the user chose or else that of this growth.
void stackLines(const TraceSet& traces, const RowChoices& choices, double growth, std::span<Line> lines);

/// A row's children in the order that they are shown, hidden ones included.
[[nodiscard]] std::vector<RowId> orderedChildren(const Trace& trace, RowRef parent, const RowChoices& choices);

}  // namespace warpline
