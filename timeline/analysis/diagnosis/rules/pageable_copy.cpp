#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// The fastest rate that a large copy between host and GPU has reached in the graph, or else the usual one. In GB/s.
double pinnedRateOf(const RuleInput& in) {
  // A smaller copy's rate is mostly that of its set-up.
  constexpr std::int64_t kFullRateBytes = 1 << 20;
  double rate = kUsualPinnedRate;
  for (const Node& node : in.graph.nodes) {
    const Transfer* transfer = node.kind == NodeKind::WorkEnd ? in.hostTransferOf(node.event) : nullptr;
    if (transfer != nullptr && transfer->bytes >= kFullRateBytes)
      rate = std::max(rate,
                      std::floor(bandwidthOf(transfer->bytes, in.traces.event(node.event).duration).value_or(0) / 1e9));
  }
  return rate;
}

Fixes pageableCopy(const RuleInput& in) {
  const Evidence copies =
      in.onCopies([](const Transfer& transfer) { return transfer.isPageable() && transfer.bytes >= kLargeCopyBytes; });
  if (copies.count == 0) return {};
  return {{.action = "Pin the host memory of the copies",
           .message = fmt::format("The run waited {} for {} to or from pageable memory.", formatDuration(copies.time),
                                  formatCount(copies.count, "transfer")),
           .evidence = copies,
           .changes = {{.kind = ChangeKind::Pinned, .amount = pinnedRateOf(in), .leastBytes = kLargeCopyBytes}}}};
}

}  // namespace

Rule pageableCopyRule() {
  return {
      .code = "pageable_copy",
      .bound = Bound::Copies,
      .cites = "Copies of 64 KiB or more to or from pageable memory, on the path",
      .replay = "`--pinned` for those, at 25 GB/s, or at the fastest rate in the trace",
      .findFixes = pageableCopy,
      .advice = {"Use pinned memory (cudaMallocHost) and copy on another stream, so that copies overlap with kernels.",
                 "Use pinned memory (pin_memory=True) with non_blocking=True, so that copies overlap with kernels.",
                 "Keep data on the GPU, and call jax.device_put for the next batch before the step that needs it."}};
}

}  // namespace warpline
