#pragma once

#include <cstdint>
#include <vector>

#include "timeline/query/scope.h"

namespace warpline {

/// How many calls and GPU events a graph may have. A scope with more is sampled.
enum class GraphSize : std::uint32_t {
  /// For what users wait for: verdicts, findings and sliders.
  Quick = 400'000,
  Full = 3'000'000,
};

/// The stretch of a run that a dependency graph is built for.
struct GraphWindow {
  /// On the shared clock. Calls that start in it are part of the graph.
  TimeRange time;
  /// The scope's own stretch, of which `time` may be a sample.
  TimeRange whole;
  /// The steps that start in `time`, and in `whole`.
  std::int64_t steps = 0;
  std::int64_t allSteps = 0;
  /// Its end is that of the scope's last range, unless that range's work ends later.
  bool endsWithRange = false;
  /// The calls and GPU events that start in `time`.
  std::size_t events = 0;
  /// What it has to do with the times in which the recorder measured counters.
  enum class Counters : std::uint8_t { None, LeftOut, Throughout };
  Counters counters = Counters::None;

  [[nodiscard]] bool isSample() const { return time != whole; }
  /// What a time in the sample comes to in the whole.
  [[nodiscard]] Duration scaledUp(Duration part) const;
};

/// From the scope's first range to its last; or else from its first launch to the end of its work.
[[nodiscard]] GraphWindow windowOf(const TraceSet& traces, const Scope& scope, GraphSize size, const Job& job);

}  // namespace warpline
