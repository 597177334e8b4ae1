#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// Migrations and faults are part of the kernels and the host work that cause them, so the graph does not have them.
Fixes unifiedMemory(const RuleInput& in) {
  const auto isUnified = [](const Trace& trace, NameId name) {
    return trace.kindOf(name) == EventKind::Fault || trace.traitsOf(name).route == CopyRoute::Unified;
  };
  if (namesWhere(in.traces, isUnified).empty()) return {};
  Evidence evidence;
  std::vector<TimeRange> spans;
  std::int64_t faults = 0;
  double bytes = 0;
  for (const ScopedEvents& events : resolveScope(in.traces, in.request.scope, in.job)) {
    const Trace& trace = events.trace();
    std::vector<LanePart> parts = events.parts(RowKind::Stream);
    std::ranges::copy(events.parts(RowKind::Faults), std::back_inserter(parts));
    mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& event) {
      in.job.poll(indexOf(event.id));
      // No call launches these, so they belong to a range by their time.
      if (!isUnified(trace, event.name) || overlapOf(events.windows(), event.span()).ns == 0) return;
      evidence.add(spans.emplace_back(in.traces.clock(events.id()).toShared(event.span())), {events.id(), event.id});
      if (trace.kindOf(event.name) == EventKind::Fault) {
        ++faults;
      } else {
        bytes += static_cast<double>(std::max<std::int64_t>(trace.transferOf(event).bytes, 0));
      }
    });
  }
  evidence.time = overlapOf(unionOf(std::move(spans)), kAllTime);
  std::vector<std::string> parts;
  if (evidence.count > faults)
    parts.push_back(
        fmt::format("{} of {} in all", formatCount(evidence.count - faults, "migration"), formatBytes(bytes)));
  if (faults > 0) parts.push_back(formatCount(faults, "group") + " of page faults on the GPU");
  return {
      {.action = "Prefetch the unified memory",
       .message = fmt::format("Unified memory took {}, in {}.", formatDuration(evidence.time), joined(parts, " and ")),
       .evidence = evidence,
       .upperBound = evidence.time}};
}

}  // namespace

Rule unifiedMemoryRule() {
  return {.code = "unified_memory",
          .bound = Bound::Copies,
          .cites = "Migrations, and page faults on the GPU",
          .findFixes = unifiedMemory,
          .advice = {"Move data before kernels touch it (cudaMemPrefetchAsync), and keep the host from touching it "
                     "between them. What still moves is then limited by the bus."},
          .hasPlace = false};
}

}  // namespace warpline
