#include <fmt/format.h>

#include <algorithm>

#include "timeline/analysis/findings/rules.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// Less than this of the time is no more than loading the input and fetching the result.
constexpr double kLeastOuterPercent = 10;

Observations exposedCopies(const RuleInput& in, Cost copies, const Cost& outer, std::string_view what) {
  const bool countsOuter =
      percentOf(outer.total, in.profile.wall.total() + in.profile.transfers.outside) >= kLeastOuterPercent;
  std::string where;
  if (countsOuter) {
    where = copies.count == 0
                ? ", before the first kernel or after the last"
                : fmt::format(", {} of it before the first kernel or after the last", formatDuration(outer.total));
    copies.add(outer);
  }
  if (copies.count == 0) return {};
  return {{fmt::format("No kernel ran for {} during {} {}{}.", formatDuration(copies.total),
                       formatCount(copies.count, "transfer"), what, where),
           copies.total,
           copies,
           {},
           {},
           {},
           {PathKind::Copy}}};
}

Observations pageableCopy(const RuleInput& in) {
  Observations found =
      exposedCopies(in, in.profile.pageableCopies, in.profile.transfers.outerPageable, "to or from pageable memory");
  for (Observation& seen : found) seen.changes = {{.kind = ChangeKind::Pinned, .amount = kUsualPinnedRate}};
  return found;
}

Observations exposedCopy(const RuleInput& in) {
  return exposedCopies(in, in.profile.pinnedCopies, in.profile.transfers.outerPinned, "between host and GPU");
}

Observations unifiedMemory(const RuleInput& in) {
  const TransferCosts& costs = in.profile.transfers;
  if (costs.unified.count == 0) return {};
  std::vector<std::string> parts;
  if (const std::int64_t migrations = costs.unified.count - costs.faults; migrations > 0)
    parts.push_back(fmt::format("{} of {} in all", formatCount(migrations, "migration"),
                                formatBytes(static_cast<double>(costs.migratedBytes))));
  if (costs.faults > 0) parts.push_back(formatCount(costs.faults, "group") + " of page faults on the GPU");
  return {{fmt::format("Unified memory took {}, in {}.", formatDuration(costs.unified.total), joined(parts, " and ")),
           costs.unified.total, costs.unified}};
}

Observations exposedCommunication(const RuleInput& in) {
  const Duration exposed = in.profile.wall.communication;
  // Without any compute, as in a benchmark of the network, there is nothing to hide it behind.
  if (in.profile.communication.example == EventId::None || in.profile.wall.compute.ns == 0) return {};
  const Duration waiting = std::min(in.waiting, exposed);
  return {{fmt::format("For {} only communication ran, such as {}. {}", formatDuration(exposed),
                       nameInMessage(in.trace, in.profile.communication.example),
                       waiting.ns > 0 ? "Up to " + formatDuration(waiting) +
                                            " of that was waiting for other ranks, and is not counted."
                                      : "That includes any waiting for other ranks."),
           exposed - waiting,
           in.profile.communication,
           {},
           {},
           {{ChangeKind::Kernel, "communication", 0}}}};
}

/// The work on another GPU that ended just before a kernel started. On its own GPU nothing ran.
std::string releasedBy(const Trace& trace, const Event& kernel) {
  constexpr Duration kJustBefore = kMicrosecond * 30;
  const GpuId own = trace.row(trace.rowOf(kernel.id)).gpu;
  for (const Lane lane : trace.storedLanes()) {
    const Row& stream = trace.row(lane.row());
    const std::uint32_t next = stream.kind == RowKind::Stream && stream.gpu != own ? lane.firstFrom(kernel.start) : 0;
    if (next == 0 || !TimeRange{kernel.start - kJustBefore, kernel.start + Duration{1}}.contains(lane.end(next - 1)))
      continue;
    return fmt::format(" The longest wait ended just after {} did, on GPU {}.",
                       nameInMessage(trace, lane.eventAt(next - 1)),
                       trace.row(trace.gpus()[indexOf(stream.gpu)].row).number);
  }
  return {};
}

Observations dependency(const RuleInput& in) {
  constexpr double kLargePercent = 5;
  const auto isLarge = [&](const Cost& cost) {
    return cost.count > 0 && percentOf(cost.total, in.profile.wall.total()) >= kLargePercent;
  };
  Observations found;
  for (const auto& [stream, cost] : in.profile.dependencies) {
    if (!isLarge(cost)) continue;
    const std::string release = releasedBy(in.trace, in.trace.event(cost.example));
    std::string awaited = "were queued. The trace records no wait that held them back";
    if (stream)
      awaited = *stream == kUnknown ? "waited for an event of another stream"
                                    : fmt::format("waited for an event of stream {}", *stream);
    Observation& seen = found.emplace_back(
        Observation{fmt::format("The GPU was empty for {} while kernels such as {} {}.{}", formatDuration(cost.total),
                                nameInMessage(in.trace, cost.example), awaited, release),
                    cost.total, cost, awaited});
    if (stream || !release.empty()) continue;
    seen.boundedBy = {PathKind::Unknown, PathKind::Queue};
    seen.advice = {
        "The trace cannot tell why. Usual causes are another process on this GPU, work or a wait that was not "
        "recorded, and a host function in the stream."};
  }
  if (const Cost& pauses = in.profile.briefPauses; isLarge(pauses)) {
    found.push_back(
        {fmt::format(
             "{} were queued in time, but each waited {} on average for the GPU to turn to it from the work before.",
             formatCount(pauses.count, "kernel"), formatDuration(pauses.total / pauses.count)),
         pauses.total,
         pauses,
         "",
         Advice{"The host is ahead, so faster launches gain nothing. Run fewer, longer kernels.",
                "The host is ahead, so faster launches gain nothing. Run fewer, longer kernels: fuse them "
                "(torch.compile), or use a larger batch."},
         {},
         {PathKind::Queue}});
  }
  return found;
}

}  // namespace

std::vector<Rule> transferRules() {
  return {
      {"pageable_copy",
       pageableCopy,
       {"Use pinned memory (cudaMallocHost) and copy on another stream, so that copies overlap with kernels.",
        "Use pinned memory (pin_memory=True) with non_blocking=True, so that copies overlap with kernels.",
        "Keep data on the GPU, and call jax.device_put for the next batch before the step that needs it."}},
      {"exposed_copy",
       exposedCopy,
       {"Copy less, or copy in parts on another stream while kernels work on the parts that have arrived."}},
      {"unified_memory",
       unifiedMemory,
       {"Move data before kernels touch it (cudaMemPrefetchAsync), and keep the host from touching it between them. "
        "What still moves is then limited by the bus."}},
      {"exposed_communication", exposedCommunication, {"Overlap it with computation, or send less."}},
      {"dependency", dependency, {"Start the awaited work sooner, or queue work that does not depend on it."}},
  };
}

}  // namespace warpline
