#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// In GB/s: the fastest rate of a large copy of pinned memory in the graph. Without any, it is the usual rate of the
/// GPU's bus, unless a pageable copy was faster.
double pinnedRateOf(const RuleInput& in) {
  // A smaller copy's rate is mostly that of its set-up.
  constexpr std::int64_t kFullRateBytes = 1 << 20;
  double usual = 0;
  double fastest = 0;
  bool hasPinned = false;
  for (const Node& node : in.graph.nodes) {
    const Transfer* transfer = node.kind == NodeKind::WorkEnd ? in.hostTransferOf(node.event) : nullptr;
    if (transfer == nullptr) continue;
    const Trace& trace = in.traces[node.event.trace];
    usual = std::max(usual, usualPinnedRateOf(trace.gpus()[indexOf(trace.row(node.row).gpu)]));
    if (transfer->bytes < kFullRateBytes) continue;
    hasPinned = hasPinned || transfer->source == MemoryKind::Pinned || transfer->target == MemoryKind::Pinned;
    fastest = std::max(fastest,
                       std::ceil(bandwidthOf(transfer->bytes, in.traces.event(node.event).duration).value_or(0) / 1e9));
  }
  return hasPinned && fastest > 0 ? fastest : std::max(usual, fastest);
}

Fixes pageableCopy(const RuleInput& in) {
  const Evidence copies =
      in.onCopies([](const Transfer& transfer) { return transfer.isPageable() && transfer.bytes >= kLargeCopyBytes; });
  if (copies.count == 0) return {};
  return {{.action = "Pin the host memory of the copies",
           .message = fmt::format("The run waited {} for {} to or from pageable memory.", formatDuration(copies.time),
                                  formatCount(copies.count, "transfer")),
           .evidence = copies,
           .changes = {{.kind = ChangeKind::Pinned,
                        .amount = pinnedRateOf(in),
                        .leastBytes = kLargeCopyBytes,
                        .keepsCalls = true}}}};
}

}  // namespace

Rule pageableCopyRule() {
  return {
      .code = "pageable_copy",
      .bound = Bound::Copies,
      .cites = "Copies of 64 KiB or more to or from pageable memory, on the path",
      .replay =
          "At the rate of the trace's pinned copies, or else 12, 25 or 50 GB/s by the GPU's generation. `cudaMemcpy` "
          "still blocks",
      .findFixes = pageableCopy,
      .advice = {"Allocate it with cudaMallocHost. To gain more, copy with cudaMemcpyAsync on another stream, so that "
                 "copies overlap with kernels.",
                 "Use pinned memory (pin_memory=True) with non_blocking=True, so that copies overlap with kernels.",
                 "Keep data on the GPU, and call jax.device_put for the next batch before the step that needs it."}};
}

}  // namespace warpline
