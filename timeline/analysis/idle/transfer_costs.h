#pragma once

#include "timeline/analysis/idle/cost.h"
#include "timeline/query/scope.h"

namespace warpline {

/// What moving data costs one GPU, beyond the gaps between its kernels.
struct TransferCosts {
  /// Large copies between host and GPU before the first kernel and after the last.
  Cost outerPageable;
  Cost outerPinned;
  /// The time in which unified memory migrated or the GPU was in a page fault, whether kernels ran or not.
  Cost unified;
  std::int64_t faults = 0;
  std::int64_t migratedBytes = 0;
  /// Of all these, the time that lies outside the kernels' span.
  Duration outside;
};

/// Pinning a smaller copy saves nothing; what it costs is the wait.
inline constexpr std::int64_t kLargeCopyBytes = 64 << 10;

/// `kernels` runs from the GPU's first kernel to its last. It visits the work outside that, and all work only in a
/// trace with unified memory.
[[nodiscard]] TransferCosts transferCostsOf(const ScopedEvents& events, RowId gpu, TimeRange kernels, const Job& job);

}  // namespace warpline
