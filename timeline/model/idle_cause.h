#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "timeline/base/ids.h"
#include "timeline/base/time.h"

namespace warpline {

/// Why a GPU ran no kernel at some instant. docs/diagnosis-reference.md gives the order in which they are tried.
enum class IdleCause : std::uint8_t {
  Host,
  Launch,
  Synchronization,
  Copy,
  Allocation,
  Loading,
  Dependency,
  Profiler,
  Communication,
  Unknown
};

struct IdleCauseInfo {
  IdleCause cause;
  /// Its name in CSV and JSON.
  std::string_view key;
  std::string_view title;
  std::string_view meaning;
};

inline constexpr auto kIdleCauses = std::to_array<IdleCauseInfo>({
    {IdleCause::Host, "host", "Host", "The launching thread was outside CUDA"},
    {IdleCause::Launch, "launch", "Launch",
     "The next kernel was being launched, or its thread was in another CUDA call"},
    {IdleCause::Synchronization, "synchronization", "Synchronization",
     "The launching thread had waited for the GPU, so nothing was queued"},
    {IdleCause::Copy, "copy", "Copy", "A copy or fill ran, or the launching thread was in its call"},
    {IdleCause::Allocation, "allocation", "Allocation", "The launching thread allocated or freed memory"},
    {IdleCause::Loading, "loading", "Loading", "The launching thread loaded code or set up CUDA"},
    {IdleCause::Dependency, "dependency", "Dependency", "The next kernel was queued behind something else"},
    {IdleCause::Profiler, "profiler", "Profiler", "The launching thread was in the recorder's own overhead"},
    {IdleCause::Communication, "communication", "Communication", "The launching thread was in a call of MPI or Gloo"},
    {IdleCause::Unknown, "unknown", "Unknown",
     "The trace lacks the next kernel's launch call, or has it on another clock"},
});

[[nodiscard]] constexpr const IdleCauseInfo& infoOf(IdleCause cause) { return kIdleCauses.at(indexOf(cause)); }

/// Idle time by cause.
struct IdleSplit {
  std::array<Duration, kIdleCauses.size()> times{};

  [[nodiscard]] Duration& operator[](IdleCause cause) { return times[indexOf(cause)]; }
  [[nodiscard]] Duration operator[](IdleCause cause) const { return times[indexOf(cause)]; }
  void operator+=(const IdleSplit& other) {
    for (std::size_t i = 0; i < times.size(); ++i) times[i] += other.times[i];
  }
  [[nodiscard]] Duration total() const {
    Duration sum;
    for (const Duration time : times) sum += time;
    return sum;
  }
  [[nodiscard]] IdleCause leader() const {
    return idAt<IdleCause>(static_cast<std::size_t>(std::ranges::max_element(times) - times.begin()));
  }
};

}  // namespace warpline
