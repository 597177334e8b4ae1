#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/counters/kernel_counters.h"

namespace warpline {

enum class KernelBound : std::uint8_t { Unknown, Compute, Memory, Latency };

inline constexpr auto kKernelBoundKeys = std::to_array<std::string_view>({"", "compute", "memory", "latency"});

enum class SlowCause : std::uint8_t {
  Uncoalesced,
  BankConflicts,
  Divergence,
  Imbalance,
  LocalMemory,
  SmallGrid,
  LowOccupancy
};

struct SlowCauseInfo {
  std::string_view key;
  std::string_view advice;
};

inline constexpr auto kSlowCauses = std::to_array<SlowCauseInfo>({
    {"uncoalesced", "Make neighboring threads access neighboring addresses."},
    {"bank_conflicts",
     "Pad the array in shared memory, or change its indexing, so that a warp's threads use different banks."},
    {"divergence", "Arrange the work so that the threads of a warp take the same branch."},
    {"imbalance", "Spread the work evenly over the warps and blocks."},
    {"local_memory", "Allow it more registers, and index its arrays only with constants."},
    {"small_grid", "Give it more blocks, or run other work beside it."},
    {"low_occupancy", "Use fewer registers or less shared memory, or give each thread more independent work."},
});

/// What a verdict needs to know of a launch. What is unknown is empty, or 0.
struct KernelShape {
  std::int64_t blocks = 0;
  std::int64_t threads = 0;
  int sms = 0;
  std::optional<double> theoreticalOccupancy;
  /// What its grid lets an SM that has any block reach.
  std::optional<double> possibleOccupancy;
  std::optional<double> waves;
  /// Its user cannot change its code.
  bool isOfLibrary = false;
};

/// Why a kernel takes as long as it does. docs/counters.md has the rules.
struct KernelVerdict {
  struct Reason {
    SlowCause cause{};
    /// A clause: "only 12.5% of the bytes loaded are used".
    std::string evidence;
    /// The least that the kernel's time could be multiplied by without this. Nothing where that cannot be estimated.
    std::optional<double> factor;
  };

  KernelBound bound = KernelBound::Unknown;
  /// The largest gain first.
  std::vector<Reason> reasons;
  /// For people: the bound, the reasons, and what to do.
  std::string text;

  [[nodiscard]] std::vector<std::string> causeKeys() const;
};

[[nodiscard]] KernelVerdict judgeKernel(const KernelCounters& counters, const KernelShape& shape);
/// "4 times as fast", "1.3 times as fast".
[[nodiscard]] std::string describeSpeedup(double factor);

}  // namespace warpline
