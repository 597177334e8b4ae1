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
  Duration moving;
  double bytesToHost = 0;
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
        moving = addSaturating(moving, event.duration);
        const auto size = static_cast<double>(std::max<std::int64_t>(trace.transferOf(event).bytes, 0));
        bytes += size;
        bytesToHost += contains(trace.fullName(event.name), "DtoH") ? size : 0;
      }
    });
  }
  // Between the migrations of one burst, the driver serves the next fault and changes the tables of pages.
  constexpr Duration kLongestPauseInBurst = kMicrosecond * 500;
  spans = unionOf(std::move(spans));
  const Duration recorded = overlapOf(spans, kAllTime);
  evidence.time = recorded;
  for (std::size_t i = 1; i < spans.size(); ++i) {
    if (const Duration pause = spans[i].start - spans[i - 1].end; pause <= kLongestPauseInBurst) evidence.time += pause;
  }
  std::vector<std::string> parts;
  if (evidence.count > faults)
    parts.push_back(
        fmt::format("{} of {} in all", formatCount(evidence.count - faults, "migration"), formatBytes(bytes)));
  if (faults > 0) parts.push_back(formatCount(faults, "group") + " of page faults on the GPU");
  // A prefetch does not keep pages from moving back and forth, and a program that has them gains nothing by more.
  const bool prefetches =
      !namesWhere(in.traces, [](const Trace& trace, NameId name) {
         return trace.kindOf(name) == EventKind::Call && contains(trace.fullName(name), "MemPrefetch");
       }).empty();
  const bool needsCopies = prefetches || bytesToHost > bytes / 3;
  return {
      {.action =
           needsCopies ? "Keep the unified memory from moving between host and GPU" : "Prefetch the unified memory",
       .message = fmt::format("Unified memory took {}, in {}.", formatDuration(evidence.time), joined(parts, " and ")),
       .evidence = evidence,
       // A prefetch must still move the data, although in fewer and faster pieces.
       .upperBound = std::max(recorded, evidence.time - moving),
       .advice = needsCopies
                     ? "Touch the data only on the GPU, or give the host a pinned buffer of its own and copy with "
                       "cudaMemcpyAsync. A prefetch saves the faults, but every page still has to move."
                     : ""}};
}

}  // namespace

Rule unifiedMemoryRule() {
  return {.code = "unified_memory",
          .bound = Bound::Copies,
          .cites = "Migrations and page faults on the GPU, with the pauses of up to 0.5 ms between them",
          .findFixes = unifiedMemory,
          .advice = {"Move data before kernels touch it (cudaMemPrefetchAsync), and keep the host from touching it "
                     "between them. What still moves is then limited by the bus."},
          .hasPlace = false};
}

}  // namespace warpline
