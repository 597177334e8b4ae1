#pragma once

#include <cstdint>
#include <optional>

#include "timeline/table/report_request.h"

namespace warpline {

/// How many calls and GPU events a graph may have. A scope with more is sampled.
enum class GraphSize : std::uint32_t {
  /// For what users wait for: verdicts, findings and sliders.
  Quick = 400'000,
  Full = 3'000'000,
};

/// The unbroken stretch of a run that a dependency graph is built for. It is a sample of a scope that is too large, or
/// that has interruptions.
struct GraphWindow {
  /// On the shared clock. Calls that start in it are part of the graph.
  TimeRange time;
  /// The length of the scope, without its interruptions.
  Duration scopeTime;
  /// The steps in `time`, and those in the scope.
  std::int64_t steps = 0;
  std::int64_t allSteps = 0;
  /// Its end is that of the scope's last range, or of the range of its last step, unless their work ends later.
  bool endsWithRange = false;
  std::optional<EventRef> lastStep;
  /// The calls and GPU events that start in `time`.
  std::size_t events = 0;
  /// No stretch between the interruptions can stand for the scope, so `time` includes them.
  bool isInterrupted = false;

  [[nodiscard]] bool isSample() const { return time.length() < scopeTime; }
  /// What an amount in the sample comes to in the whole scope.
  [[nodiscard]] std::int64_t scaledUp(std::int64_t part) const;
  [[nodiscard]] Duration scaledUp(Duration part) const { return {scaledUp(part.ns)}; }
};

[[nodiscard]] GraphWindow windowOf(const ReportRequest& request, GraphSize size, const Job& job);

}  // namespace warpline
