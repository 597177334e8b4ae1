#include "views/rows/line_heights.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace warpline {
namespace {

RowKind rowKindOf(const TraceSet& traces, const Line& line) {
  return line.key.role == LineRole::Row ? traces[line.key.row.trace].row(line.key.row.row).kind : RowKind::Root;
}

bool showsGpuWork(const TraceSet& traces, const Line& line) {
  if (line.key.role == LineRole::Kernel) return true;
  const RowKind kind = rowKindOf(traces, line);
  return line.lanes.size() > 0 && (kind == RowKind::Gpu || kind == RowKind::Context || kind == RowKind::Stream ||
                                   kind == RowKind::MeasuredLaunches);
}

/// The first thread's line and those of its rows. It is empty, and at the end, if no line is a thread's.
std::span<const Line> firstThreadOf(const TraceSet& traces, std::span<const Line> lines) {
  const auto thread = std::ranges::find_if(
      lines, [&](const Line& line) { return !line.isPinned && rowKindOf(traces, line) == RowKind::Thread; });
  if (thread == lines.end()) return lines.last(0);
  return {thread, std::find_if(thread + 1, lines.end(), [&](const Line& line) { return line.depth <= thread->depth; })};
}

}  // namespace

double growthToFill(const TraceSet& traces, std::span<const Line> lines, int room) {
  constexpr double kLeastGrowth = -0.4;
  constexpr double kMostGrowth = 3.5;
  // Up to this, the GPUs' work grows even if that pushes further threads out of sight.
  constexpr double kPreferredGrowth = 0.5;
  const auto growthWithin = [&](std::span<const Line> wanted) {
    double free = room;
    double work = 0;
    for (const Line& line : wanted) {
      free -= line.height;
      if (showsGpuWork(traces, line)) work += line.height;
    }
    return work > 0 ? free / work : 0;
  };
  const std::span<const Line> thread = firstThreadOf(traces, lines);
  const auto above = static_cast<std::size_t>(thread.data() - lines.data());
  const double forAllLines = growthWithin(lines);
  const double forWholeThread = std::min(growthWithin(lines.first(above + thread.size())), kPreferredGrowth);
  const double forTopOfThread =
      std::min(growthWithin(lines.first(above + std::min<std::size_t>(thread.size(), 2))), 0.0);
  return std::clamp(std::max({forAllLines, forWholeThread, forTopOfThread}), kLeastGrowth, kMostGrowth);
}

void stackLines(const TraceSet& traces, const RowChoices& choices, double growth, std::span<Line> lines) {
  int top = 0;
  // For each depth, where the present run of lines at that depth or deeper began.
  std::vector<int> groupTops;
  for (Line& line : lines) {
    if (const auto chosen = choices.heights.find(line.key); chosen != choices.heights.end()) {
      line.height = chosen->second;
    } else if (showsGpuWork(traces, line)) {
      line.height = static_cast<int>(line.height * (1 + growth));
    }
    groupTops.resize(static_cast<std::size_t>(line.depth) + 1, top);
    line.groupTop = groupTops.back();
    line.top = std::exchange(top, top + line.height);
  }
}

}  // namespace warpline
