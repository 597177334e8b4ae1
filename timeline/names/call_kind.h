#pragma once

#include <cstdint>
#include <string_view>

namespace warpline {

/// What a call of CUDA, HIP or MPI does, as far as the host's time is concerned.
enum class CallKind : std::uint8_t {
  Launch,
  GraphLaunch,
  Copy,
  Synchronization,
  Allocation,
  Loading,
  Profiler,
  Communication,
  Other
};

[[nodiscard]] CallKind callKindOf(std::string_view name);

/// `name` without the version that CUPTI appends: `cudaLaunchKernel_v7000` is `cudaLaunchKernel`.
[[nodiscard]] std::string_view withoutApiVersion(std::string_view name);

/// The name of the wait that a call makes, such as "Stream sync"; empty if it makes none.
[[nodiscard]] std::string_view waitNameOf(std::string_view call);

/// What a call may wait for.
enum class Blocking : std::uint8_t {
  None,
  Stream,
  Event,
  Device,
  /// It frees memory at once, and so waits for the device.
  Free,
  /// It copies, and is not named Async.
  Copy,
  /// It only asks, but a loop of these waits.
  Query,
  /// It makes a stream wait, and not the host.
  StreamForEvent,
};

[[nodiscard]] Blocking blockingOf(std::string_view call);

}  // namespace warpline
