#include "timeline/analysis/replay/path_split.h"

#include <fmt/format.h>

#include <cmath>

#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

constexpr auto kPathKindTitles = std::to_array<std::string_view>({"Kernels", "Communication", "Copies", "Host work",
                                                                  "Launch calls", "Other CUDA calls", "Synchronization",
                                                                  "Allocation", "Queueing", "Profiler", "Unknown"});
constexpr auto kPathKindPhrases = std::to_array<std::string_view>(
    {"kernels", "communication", "copies", "host work", "launch calls", "other CUDA calls", "synchronization",
     "allocation", "the GPU's pauses between kernels", "the profiler", "something that is not in the trace"});
static_assert(kPathKindTitles.size() == kPathKindKeys.size() && kPathKindPhrases.size() == kPathKindKeys.size());

}  // namespace

std::string PathSplit::title() const {
  return isPerStep ? "Where a step's time goes, on the critical path" : "Where the time goes, on the critical path";
}

std::string PathSplit::describeLargest() const {
  const Part& part = parts.front();
  return fmt::format("{}, with {} of the critical path{}", kPathKindPhrases.at(indexOf(part.kind)),
                     formatPercent(std::round(percentOf(part.time, total))),
                     part.leader.empty() ? "" : ", most of all " + quotedName(part.leader));
}

PathSplit splitPath(const TraceSet& traces, std::span<const PathSegment> segments, Duration total) {
  std::map<PathKind, std::map<std::string_view, Duration>> times;
  Duration length;
  for (const PathSegment& segment : segments) {
    const bool isNamed =
        segment.event.event != EventId::None && segment.kind != PathKind::Queue && segment.kind != PathKind::Unknown;
    times[segment.kind][isNamed ? nameOf(traces, segment) : ""] += segment.span.length();
    length += segment.span.length();
  }
  const auto scaled = [&](Duration time) {
    return Duration{std::llround(total.real() * percentOf(time, length) / 100)};
  };
  PathSplit split{.total = total};
  for (const auto& [kind, names] : times) {
    Duration sum;
    for (const auto& entry : names) sum += entry.second;
    const auto most = std::ranges::max_element(names, {}, [](const auto& entry) { return entry.second; });
    if (scaled(sum).ns > 0) split.parts.push_back({kind, scaled(sum), oneLine(most->first, 60), scaled(most->second)});
  }
  std::ranges::stable_sort(split.parts, std::greater<>(), &PathSplit::Part::time);
  return split;
}

std::string_view titleOf(PathKind kind) { return kPathKindTitles.at(indexOf(kind)); }

}  // namespace warpline
