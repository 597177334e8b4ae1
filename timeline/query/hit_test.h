#pragma once

#include <optional>
#include <vector>

#include "timeline/model/lane.h"
#include "timeline/model/name_tally.h"

namespace warpline {

/// The event that holds `time`; else the nearest within `reach`, so that an event too narrow to aim at can be picked.
[[nodiscard]] std::optional<std::uint32_t> eventNear(const Lane& lane, Time time, Duration reach);

/// What lies under a pixel that is too crowded to show it.
struct PixelSummary {
  TimeRange span;
  std::uint32_t count = 0;
  Duration busy;
  /// By time within the span, most first. Where the events are too many to visit, only the index's two leaders, and
  /// without their times.
  std::vector<NameTime> leaders;
  bool hasTimes = true;
};

/// Describes the bucket of that level around `time`. Visits a bounded number of events.
[[nodiscard]] PixelSummary summarizePixel(const Lane& lane, Time time, int level, NameTally& tally);

/// A position in the lanes of one row.
struct LanePosition {
  std::uint32_t lane = 0;
  std::uint32_t index = 0;

  friend bool operator==(LanePosition, LanePosition) = default;
};

/// Where `event`, drawn from `start` on, stands among `lanes`, which may be derived.
[[nodiscard]] std::optional<LanePosition> findInLanes(const LaneList& lanes, EventId event, Time start);

enum class Direction : std::uint8_t { Previous, Next };

/// The event before or after `from` by start, on any of `lanes`; of those that start together, the upper comes first.
[[nodiscard]] std::optional<LanePosition> neighborOf(const LaneList& lanes, LanePosition from, Direction direction);
/// The first event that starts at or after `time`, or the last that starts before it.
[[nodiscard]] std::optional<LanePosition> neighborOf(const LaneList& lanes, Time time, Direction direction);

}  // namespace warpline
