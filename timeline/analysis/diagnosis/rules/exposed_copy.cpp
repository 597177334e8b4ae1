#include <fmt/format.h>

#include <algorithm>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// The time of the direction that has the most. Copies in one direction take turns, however they overlap with kernels.
Duration busiestDirectionOf(const RuleInput& in) {
  std::map<std::tuple<TraceId, GpuId, bool>, Duration> times;
  Duration most;
  for (const Node& node : in.graph.nodes) {
    const Transfer* transfer = node.kind == NodeKind::WorkEnd ? in.hostTransferOf(node.event) : nullptr;
    if (transfer == nullptr || overlapOf(in.stretches, in.traces.spanOf(node.event)).ns == 0) continue;
    Duration& time = times[{node.event.trace, in.traces[node.event.trace].row(node.row).gpu,
                            transfer->target == MemoryKind::Device}];
    time += in.traces.event(node.event).duration;
    most = std::max(most, time);
  }
  return in.graph.window.scaledUp(most);
}

/// Whether one context spreads its large copies over several streams, as a program does to overlap them.
bool copiesOnSeveralStreams(const RuleInput& in) {
  std::map<std::tuple<TraceId, RowId, bool>, RowId> firstStreams;
  return std::ranges::any_of(in.graph.nodes, [&](const Node& node) {
    const Transfer* transfer = node.kind == NodeKind::WorkEnd ? in.hostTransferOf(node.event) : nullptr;
    if (transfer == nullptr || transfer->bytes < kLargeCopyBytes) return false;
    const RowId context = in.traces[node.event.trace].row(node.row).parent;
    return firstStreams.try_emplace({node.event.trace, context, transfer->target == MemoryKind::Device}, node.row)
               .first->second != node.row;
  });
}

Fixes exposedCopy(const RuleInput& in) {
  const Evidence copies =
      in.onCopies([](const Transfer& transfer) { return !transfer.isPageable() && transfer.bytes >= kLargeCopyBytes; });
  if (copies.count == 0) return {};
  const bool isTried = copiesOnSeveralStreams(in);
  return {{.action = isTried ? "Copy less between host and GPU" : "Overlap kernels with the copies",
           .message = fmt::format("The run waited {} for {} between host and GPU.", formatDuration(copies.time),
                                  formatCount(copies.count, "transfer")),
           .evidence = copies,
           .upperBound = std::min(copies.time, in.scopeTime - busiestDirectionOf(in)),
           .advice = isTried ? "The copies already use several streams. Keep data on the GPU between kernels, or send "
                               "it in a smaller type."
                             : ""}};
}

}  // namespace

Rule exposedCopyRule() {
  return {
      .code = "exposed_copy",
      .bound = Bound::Copies,
      .cites =
          "Copies of 64 KiB or more between the GPU and pinned memory, on the path. The copies of the busier direction "
          "keep their time",
      .findFixes = exposedCopy,
      .advice = {"Copy less, or copy in parts on another stream while kernels work on the parts that have arrived."}};
}

}  // namespace warpline
