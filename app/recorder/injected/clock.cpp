#include "app/recorder/injected/clock.h"

#include <atomic>
#include <cstdlib>
#include <ctime>

namespace warpline::injected {
namespace {

/// One word, so that no reader gets one clock with the other's offset: the offset, with the clock in its low bits.
std::atomic<std::int64_t> chosenClock = CLOCK_REALTIME;
constexpr std::int64_t kClockBits = 7;

std::int64_t readClock(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

std::int64_t now() {
  const std::int64_t chosen = chosenClock;
  return readClock(static_cast<clockid_t>(chosen & kClockBits)) + (chosen & ~kClockBits);
}

void followClockOf(std::uint64_t cuptiNow) {
  const auto distance = [&](clockid_t clock) {
    return std::abs(readClock(clock) - static_cast<std::int64_t>(cuptiNow));
  };
  const bool isRaw = distance(CLOCK_MONOTONIC_RAW) < distance(CLOCK_REALTIME);
  chosenClock = isRaw
                    ? ((readClock(CLOCK_REALTIME) - readClock(CLOCK_MONOTONIC_RAW)) & ~kClockBits) | CLOCK_MONOTONIC_RAW
                    : CLOCK_REALTIME;
}

std::int64_t fromCupti(std::uint64_t timestamp) {
  return timestamp == 0 ? 0 : static_cast<std::int64_t>(timestamp) + (chosenClock & ~kClockBits);
}

}  // namespace warpline::injected
