#include "timeline/analysis/idle/transfer_costs.h"

#include <algorithm>

namespace warpline {
namespace {

/// Adds up the union of spans that come by start.
class CostUnion {
 public:
  explicit CostUnion(Cost& cost) : cost_(cost) {}

  /// Returns the part that was not covered yet.
  TimeRange add(TimeRange span, EventId event) {
    const TimeRange fresh = span.clippedTo({until_, kAllTime.end});
    cost_.add(fresh, event);
    until_ = std::max(until_, span.end);
    return fresh;
  }

 private:
  Cost& cost_;
  Time until_ = kAllTime.start;
};

bool hasUnifiedMemory(const Trace& trace) {
  for (std::size_t i = 0; i < trace.nameCount(); ++i) {
    const auto name = idAt<NameId>(i);
    if (trace.kindOf(name) == EventKind::Fault ||
        (trace.kindOf(name) == EventKind::Copy && trace.traitsOf(name).route == CopyRoute::Unified))
      return true;
  }
  return false;
}

std::vector<LanePart> partsOn(const ScopedEvents& events, RowId gpu, RowKind kind) {
  std::vector<LanePart> parts = events.parts(kind);
  std::erase_if(parts,
                [&](const LanePart& part) { return events.trace().ancestor(part.lane.row(), RowKind::Gpu) != gpu; });
  return parts;
}

void addOuterCopies(const ScopedEvents& events, const std::vector<LanePart>& streams, TimeRange outside,
                    TransferCosts& costs) {
  const Trace& trace = events.trace();
  std::vector<LanePart> parts;
  for (const LanePart& stream : streams) {
    const IndexRange touching = stream.lane.touching(outside);
    const IndexRange both{std::max(touching.first, stream.events.first), std::min(touching.last, stream.events.last)};
    if (!both.empty()) parts.push_back({stream.lane, both});
  }
  Time until = outside.start;
  mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& copy) {
    if (trace.traitsOf(copy.name).route != CopyRoute::HostAndDevice || !events.admits(copy.id)) return;
    const Transfer& transfer = trace.transferOf(copy);
    const TimeRange fresh = copy.span().clippedTo({until, outside.end});
    if (transfer.bytes < kLargeCopyBytes || fresh.empty()) return;
    (transfer.isPageable() ? costs.outerPageable : costs.outerPinned).add(fresh, copy.id);
    costs.outside += fresh.length();
    until = fresh.end;
  });
}

}  // namespace

TransferCosts transferCostsOf(const ScopedEvents& events, RowId gpu, TimeRange kernels, const Job& job) {
  const Trace& trace = events.trace();
  TransferCosts costs;
  std::vector<LanePart> parts = partsOn(events, gpu, RowKind::Stream);
  addOuterCopies(events, parts, {kAllTime.start, kernels.start}, costs);
  addOuterCopies(events, parts, {kernels.end, kAllTime.end}, costs);
  if (!hasUnifiedMemory(trace)) return costs;
  std::ranges::copy(partsOn(events, gpu, RowKind::Faults), std::back_inserter(parts));
  CostUnion unified(costs.unified);
  mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& event) {
    job.poll(indexOf(event.id));
    const bool isFault = trace.kindOf(event.name) == EventKind::Fault;
    if (!isFault && trace.traitsOf(event.name).route != CopyRoute::Unified) return;
    // No call launches these, so they belong to a range by their time.
    const auto window = std::ranges::upper_bound(events.windows(), event.start, {}, &TimeRange::end);
    if (window == events.windows().end() || !window->contains(event.start)) return;
    const TimeRange fresh = unified.add(event.span(), event.id);
    costs.outside += fresh.length() - fresh.clippedTo(kernels).length();
    costs.faults += isFault ? 1 : 0;
    if (!isFault)
      costs.migratedBytes =
          addSaturating({costs.migratedBytes}, {std::max<std::int64_t>(trace.transferOf(event).bytes, 0)}).ns;
  });
  return costs;
}

}  // namespace warpline
