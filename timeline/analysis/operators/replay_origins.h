#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "timeline/analysis/operators/launch_sites.h"

namespace warpline {

/// Where a kernel of a graph was captured.
///
/// PyTorch's traces do not say which capture a replay comes from. A capture fits a replay if it has as many launches as
/// the replay has kernels, and no operator is at odds with its kernels. Where several fit, only what they agree on
/// holds, and where more graphs are replayed than fit, nothing does.
struct KernelOrigin {
  /// The trace's own, or another's.
  const LaunchSites* sites = nullptr;
  std::uint32_t site = 0;
  /// Which parts of that site hold.
  bool hasOperator = false;
  bool hasInputs = false;
  bool hasModules = false;
};

struct ReplayOrigins {
  /// The distinct lists of origins, with one origin for each kernel of a replay.
  std::vector<std::vector<KernelOrigin>> lists;
  /// By EventId of a kernel. It points into `lists`, or is null. Empty if there is no capture.
  std::vector<const KernelOrigin*> ofKernel;
};

/// Looks among the captures of `own`, and failing those among the captures of `others`. Another trace may be of another
/// batch size, so it gives no inputs, and it counts only if some operator confirms its kernel.
[[nodiscard]] ReplayOrigins findReplayOrigins(const Trace& trace, const LaunchSites& own,
                                              std::span<const LaunchSites* const> others, const Job& job);

}  // namespace warpline
