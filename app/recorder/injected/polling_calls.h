#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace warpline::injected {

/// Calls that only ask or set something, which frameworks make by the dozen for each launch.
[[nodiscard]] inline bool isPolling(std::string_view name) {
  constexpr auto kParts = std::to_array<std::string_view>(
      {"Get", "Query", "Peek", "IsCapturing", "SetDevice", "SetCurrent", "PushCurrent", "PopCurrent", "SetAttribute",
       "Occupancy", "CallConfiguration", "ExchangeStreamCaptureMode"});
  // These can take long.
  for (const std::string_view slow :
       {"cuModuleGetFunction", "cuLibraryGetKernel", "cudaGetDeviceProperties", "cudaMemGetInfo"}) {
    if (name.starts_with(slow)) return false;
  }
  return std::ranges::any_of(kParts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

}  // namespace warpline::injected
