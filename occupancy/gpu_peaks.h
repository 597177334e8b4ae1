#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpline {

/// The types that a GPU has a peak for. All but FP32 are those of its tensor cores.
enum class Precision : std::uint8_t { Fp32, Tf32, Fp16, Bf16, Fp8, Fp4 };
inline constexpr auto kPrecisionTitles =
    std::to_array<std::string_view>({"FP32", "TF32", "FP16", "BF16", "FP8", "FP4"});

/// Dense peaks, accumulating in FP32. 0 is unknown.
struct GpuPeaks {
  /// By Precision.
  std::array<double, kPrecisionTitles.size()> teraflops{};
  double gigabytesPerSecond = 0;
};

/// By the name that the driver gives the GPU. Nothing is known of one that has another number of SMs than usual, such
/// as a laptop's; a MIG slice has its share of the compute peaks.
[[nodiscard]] GpuPeaks peaksOf(std::string_view name, int smCount);

}  // namespace warpline
