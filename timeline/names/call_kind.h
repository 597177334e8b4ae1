#pragma once

#include <cstdint>
#include <string_view>

namespace warpline {

/// What a CUDA or HIP call does, as far as the host's time is concerned.
enum class CallKind : std::uint8_t { Launch, GraphLaunch, Copy, Synchronization, Allocation, Loading, Profiler, Other };

[[nodiscard]] CallKind callKindOf(std::string_view name);

/// `name` without the version that CUPTI appends: `cudaLaunchKernel_v7000` is `cudaLaunchKernel`.
[[nodiscard]] std::string_view withoutApiVersion(std::string_view name);

}  // namespace warpline
