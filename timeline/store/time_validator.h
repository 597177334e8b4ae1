#pragma once

#include <optional>
#include <vector>

#include "timeline/model/diagnostic.h"
#include "timeline/store/raw_event.h"

namespace warpline {

/// Tells real times from the zeros and garbage that recorders leave behind.
class TimeValidator {
 public:
  /// A time further than this from the median start is garbage.
  static constexpr Duration kFarthest = kSecond * (std::int64_t{30} * 24 * 3600);

  explicit TimeValidator(std::vector<Time> starts) {
    const auto median = starts.begin() + (std::ssize(starts) - 1) / 2;
    if (!starts.empty()) std::ranges::nth_element(starts, median);
    const Time center =
        starts.empty() ? Time{} : std::clamp(*median, kAllTime.start + kFarthest, kAllTime.end - kFarthest);
    plausible_ = {center - kFarthest, center + kFarthest + Duration{1}};
  }

  /// An instant has no end, so it may be at time 0.
  [[nodiscard]] std::optional<Problem> checkInstant(Time time) const {
    if (plausible_.contains(time)) return std::nullopt;
    return time == kMissingTime ? Problem::MissingTime : Problem::AbsurdTime;
  }

  /// A quick test that nearly all events pass, and then check() finds nothing.
  [[nodiscard]] bool isPlain(Time start, Time end) const {
    return start < end && start >= plausible_.start && end < plausible_.end;
  }

  [[nodiscard]] std::optional<Problem> check(Time start, Time end) const {
    if (end == kNeverEnded) return checkInstant(start);
    if (start == kMissingTime || end == kMissingTime || (start == Time{} && end == Time{})) return Problem::MissingTime;
    if (end < start) return Problem::ReversedTime;
    if (!plausible_.contains(start) || !plausible_.contains(end)) return Problem::AbsurdTime;
    return std::nullopt;
  }

 private:
  TimeRange plausible_;
};

}  // namespace warpline
