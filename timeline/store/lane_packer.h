#pragma once

#include <queue>

#include <cstdint>
#include <functional>
#include <vector>

#include "timeline/model/row.h"

namespace warpline {

/// Gives each span the first lane that is free at its start. Spans must come by start. O(log lanes) each.
class FirstFreePacker {
 public:
  std::uint32_t place(TimeRange span) {
    if (span.start >= firstLaneEnd_) {
      firstLaneEnd_ = span.end;
      return 0;
    }
    for (; !busy_.empty() && busy_.top().first <= span.start; busy_.pop()) free_.push(busy_.top().second);
    if (free_.empty()) free_.push(laneCount_++);
    const std::uint32_t lane = free_.top();
    free_.pop();
    busy_.emplace(span.end, lane);
    return lane;
  }

 private:
  template <typename T>
  using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

  /// Most events fit the first lane, so it bypasses the heaps.
  Time firstLaneEnd_ = kAllTime.start;
  std::uint32_t laneCount_ = 1;
  MinHeap<std::pair<Time, std::uint32_t>> busy_;
  MinHeap<std::uint32_t> free_;
};

/// Gives each span its depth of nesting. Spans must come by start, the longer first.
class NestingPacker {
 public:
  static constexpr std::uint32_t kCrosses = 0xFFFFFFFF;

  /// kCrosses if the span begins within another and ends after it.
  std::uint32_t place(TimeRange span) {
    while (!openEnds_.empty() && openEnds_.back() <= span.start) openEnds_.pop_back();
    if (!openEnds_.empty() && span.end > openEnds_.back()) return kCrosses;
    openEnds_.push_back(span.end);
    return static_cast<std::uint32_t>(openEnds_.size() - 1);
  }

 private:
  std::vector<Time> openEnds_;
};

}  // namespace warpline
