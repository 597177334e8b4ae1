#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/counters/kernel_counters.h"
#include "timeline/counters/sample_profile.h"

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
  LowOccupancy,
  Atomics,
  Fp64,
  NarrowAccess,
  NoReuse,
  Barrier,
  SlowInstructions
};

struct SlowCauseInfo {
  std::string_view key;
  std::string_view advice;
  /// The order of a finding, with {} for the kernel. Empty for a cause whose finding does not come from the counters.
  std::string_view action;
};

inline constexpr auto kSlowCauses = std::to_array<SlowCauseInfo>({
    {"uncoalesced", "Make neighboring threads access neighboring addresses.", "Coalesce the accesses of {}"},
    {"bank_conflicts",
     "Pad the array in shared memory, or change its indexing, so that a warp's threads use different banks.",
     "Remove the bank conflicts of {}"},
    {"divergence", "Arrange the work so that the threads of a warp take the same branch.",
     "Keep the threads of a warp together in {}"},
    {"imbalance", "Spread the work evenly over the warps and blocks.", "Balance the work of {}"},
    {"local_memory", "Allow it more registers, and index its arrays only with constants.",
     "Do without local memory in {}"},
    {"small_grid", "Give it more blocks, or run other work beside it."},
    {"low_occupancy", "Use fewer registers or less shared memory, or give each thread more independent work."},
    {"atomics", "Combine the values within a warp or in shared memory first, and make one atomic for each result.",
     "Make fewer atomics in {}"},
    {"fp64",
     "Write constants as floats (0.5f), and call the functions for floats (sqrtf). Results then change in the last "
     "digits.",
     "Compute in floats in {}"},
    {"narrow_access",
     "Let each thread load and store 16 bytes at once, such as a uint4. The addresses must then be aligned.",
     "Widen the accesses of {}"},
    {"no_reuse", "Load a tile once into shared memory, and let each thread compute several results from it.",
     "Reuse the loaded data in {}"},
    {"barrier", "Share that work among all threads of the block, for a sum with warp shuffles.",
     "Keep all warps working in {}"},
    {"slow_instructions",
     "Divide by constants or powers of two, in 32 bits, or multiply by a reciprocal. Intrinsics such as __sinf and "
     "__fdividef are faster, and less exact.",
     "Use cheaper arithmetic in {}"},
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
  /// Its parameters or template arguments have doubles, so those are meant.
  bool takesDoubles = false;
};

/// Why a kernel takes as long as it does. docs/counters.md has the rules.
struct KernelVerdict {
  struct Reason {
    SlowCause cause{};
    /// A clause: "only 12.5% of the bytes loaded are used".
    std::string evidence;
    /// The least that the kernel's time could be multiplied by without this. Nothing where that cannot be estimated.
    std::optional<double> factor;
    /// The line with the most of its samples, if the kernel has any.
    StackFrame place;
  };

  KernelBound bound = KernelBound::Unknown;
  /// The largest gain first.
  std::vector<Reason> reasons;
  /// For people: the bound, the reasons, and what to do.
  std::string text;

  [[nodiscard]] std::vector<std::string> causeKeys() const;
};

/// `samples` may be null.
[[nodiscard]] KernelVerdict judgeKernel(const KernelCounters& counters, const KernelShape& shape,
                                        const SampleProfile* samples = nullptr);
/// "4 times as fast", "1.3 times as fast".
[[nodiscard]] std::string describeSpeedup(double factor);

}  // namespace warpline
