#include "occupancy/gpu_limits.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace warpline {
namespace {

constexpr int kK = 1024;
constexpr std::span<const int> kFixed;
constexpr std::array kTo48{16, 32, 48};
constexpr std::array kTo112{80, 96, 112};
constexpr std::array kTo96{0, 8, 16, 32, 64, 96};
constexpr std::array kTo64{32, 64};
constexpr std::array kTo100{0, 8, 16, 32, 64, 100};
constexpr std::array kTo164{0, 8, 16, 32, 64, 100, 132, 164};
constexpr std::array kTo228{0, 8, 16, 32, 64, 100, 132, 164, 196, 228};

// clang-format off
constexpr auto kGpus = std::to_array<GpuLimits>({
  //                              warps     registers per                     shared bytes per
  //                                 blocks SM        block  thread parts  SM     block  reserved unit barriers
  {{3, 0},  "Kepler: GTX 680",     64, 16,  64 * kK, 64 * kK,  63, 4,  48 * kK,  48 * kK,  0, 256,  0, kTo48},
  {{3, 2},  "Kepler: Tegra K1",    64, 16,  64 * kK, 32 * kK, 255, 4,  48 * kK,  48 * kK,  0, 256,  0, kTo48},
  {{3, 5},  "Kepler: K40",         64, 16,  64 * kK, 64 * kK, 255, 4,  48 * kK,  48 * kK,  0, 256,  0, kTo48},
  {{3, 7},  "Kepler: K80",         64, 16, 128 * kK, 64 * kK, 255, 4, 112 * kK,  48 * kK,  0, 256,  0, kTo112},
  {{5, 0},  "Maxwell: GTX 750",    64, 32,  64 * kK, 64 * kK, 255, 4,  64 * kK,  48 * kK,  0, 256,  0, kFixed},
  {{5, 2},  "Maxwell: GTX 980",    64, 32,  64 * kK, 64 * kK, 255, 4,  96 * kK,  48 * kK,  0, 256,  0, kFixed},
  {{5, 3},  "Maxwell: Jetson TX1", 64, 32,  64 * kK, 32 * kK, 255, 4,  64 * kK,  48 * kK,  0, 256,  0, kFixed},
  {{6, 0},  "Pascal: P100",        64, 32,  64 * kK, 64 * kK, 255, 2,  64 * kK,  48 * kK,  0, 256,  0, kFixed},
  {{6, 1},  "Pascal: GTX 1080",    64, 32,  64 * kK, 64 * kK, 255, 4,  96 * kK,  48 * kK,  0, 256,  0, kFixed},
  {{6, 2},  "Pascal: Jetson TX2",  64, 32,  64 * kK, 32 * kK, 255, 4,  64 * kK,  48 * kK,  0, 256,  0, kFixed},
  {{7, 0},  "Volta: V100",         64, 32,  64 * kK, 64 * kK, 255, 4,  96 * kK,  96 * kK,  0, 256,  0, kTo96},
  {{7, 2},  "Volta: Xavier",       64, 32,  64 * kK, 64 * kK, 255, 4,  96 * kK,  96 * kK,  0, 256,  0, kTo96},
  {{7, 5},  "Turing: T4, RTX 20",  32, 16,  64 * kK, 64 * kK, 255, 4,  64 * kK,  64 * kK,  0, 256,  0, kTo64},
  {{8, 0},  "Ampere: A100",        64, 32,  64 * kK, 64 * kK, 255, 4, 164 * kK, 163 * kK, kK, 128,  0, kTo164},
  {{8, 6},  "Ampere: A10, RTX 30", 48, 16,  64 * kK, 64 * kK, 255, 4, 100 * kK,  99 * kK, kK, 128,  0, kTo100},
  {{8, 7},  "Ampere: Orin",        48, 16,  64 * kK, 64 * kK, 255, 4, 164 * kK, 163 * kK, kK, 128,  0, kTo164},
  {{8, 8},  "Ampere",              48, 16,  64 * kK, 64 * kK, 255, 4, 100 * kK,  99 * kK, kK, 128,  0, kTo100},
  {{8, 9},  "Ada: L40, RTX 40",    48, 24,  64 * kK, 64 * kK, 255, 4, 100 * kK,  99 * kK, kK, 128,  0, kTo100},
  {{9, 0},  "Hopper: H100, H200",  64, 32,  64 * kK, 64 * kK, 255, 4, 228 * kK, 227 * kK, kK, 128, 64, kTo228},
  {{10, 0}, "Blackwell: B200",     64, 32,  64 * kK, 64 * kK, 255, 4, 228 * kK, 227 * kK, kK, 128, 64, kTo228},
  {{10, 1}, "Blackwell: Thor",     48, 24,  64 * kK, 64 * kK, 255, 4, 228 * kK, 227 * kK, kK, 128, 24, kTo228},
  {{10, 3}, "Blackwell: B300",     64, 32,  64 * kK, 64 * kK, 255, 4, 228 * kK, 227 * kK, kK, 128, 64, kTo228},
  {{10, 7}, "Rubin",               32, 16,  64 * kK, 64 * kK, 255, 4, 228 * kK, 227 * kK, kK, 128, 32, kTo228},
  {{11, 0}, "Blackwell: Thor",     48, 24,  64 * kK, 64 * kK, 255, 4, 228 * kK, 227 * kK, kK, 128, 24, kTo228},
  {{12, 0}, "Blackwell: RTX 50",   48, 24,  64 * kK, 64 * kK, 255, 4, 100 * kK,  99 * kK, kK, 128, 24, kTo100},
  {{12, 1}, "Blackwell: GB10",     48, 24,  64 * kK, 64 * kK, 255, 4, 100 * kK,  99 * kK, kK, 128, 24, kTo100},
});
// clang-format on

std::optional<int> parseWhole(std::string_view digits) {
  int value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size() || value < 0) return std::nullopt;
  return value;
}

}  // namespace

std::span<const GpuLimits> knownGpus() { return kGpus; }

std::optional<GpuLimits> limitsOf(ComputeCapability capability) {
  const auto found = std::ranges::find(kGpus, capability, &GpuLimits::capability);
  if (found == kGpus.end()) return std::nullopt;
  return *found;
}

std::optional<ComputeCapability> parseCapability(std::string_view text) {
  if (text.starts_with("sm_")) {
    text.remove_prefix(3);
    if (text.ends_with('a') || text.ends_with('f')) text.remove_suffix(1);
  }
  const std::size_t point = text.find_first_of(".,");
  const std::optional<int> whole = parseWhole(text.substr(0, point));
  if (!whole) return std::nullopt;
  if (point == std::string_view::npos) {
    // A spreadsheet saves 9.0 as 9, and nvcc spells it 90; no major version is near 30, the lowest of the latter.
    constexpr int kLowestJoined = 30;
    return *whole >= kLowestJoined ? ComputeCapability{*whole / 10, *whole % 10} : ComputeCapability{*whole, 0};
  }
  std::string_view fraction = text.substr(point + 1);
  while (fraction.size() > 1 && fraction.ends_with('0')) fraction.remove_suffix(1);
  const std::optional<int> minor = parseWhole(fraction);
  if (!minor || fraction.size() > 1) return std::nullopt;
  return ComputeCapability{*whole, *minor};
}

std::string toString(ComputeCapability capability) {
  return std::to_string(capability.major) + "." + std::to_string(capability.minor);
}

}  // namespace warpline
