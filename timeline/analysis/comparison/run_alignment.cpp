#include "timeline/analysis/comparison/run_alignment.h"

#include <fmt/core.h>

#include "timeline/analysis/steps/run_part.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

std::shared_ptr<const TraceSet> aligned(const TraceSet& runs, Time before, Time after) {
  std::vector<OpenTrace> members = runs.members();
  for (OpenTrace& member : members) {
    if (member.side == Side::After) member.clock.offset += before - after;
  }
  return std::make_shared<const TraceSet>(std::move(members));
}

Time startOf(const TraceSet& runs, Side side) {
  std::pair first(true, kAllTime.end);
  for (const TraceId id : runs.ids()) {
    const Column<EventId>& kernels = runs[id].kernelsByStart();
    const Time start = kernels.size() > 0 ? runs[id].event(kernels[0]).start : runs[id].facts().extent.start;
    if (runs.side(id) == side) first = std::min(first, {kernels.size() == 0, runs.clock(id).toShared(start)});
  }
  return first.second;
}

/// On the shared clock, in order.
std::vector<Time> startsOfFamily(const TraceSet& runs, Side side, std::string_view family, const Job& job) {
  std::vector<Time> starts;
  for (const ScopedEvents& events : resolveScope(runs, {.side = side}, job)) {
    const RangeFamilies& families = RangeFamilies::of(events.trace());
    for (const RowKind kind : {RowKind::Ranges, RowKind::Operators, RowKind::Python}) {
      events.forEach(kind, job, [&](RowId /*row*/, const Event& range) {
        if (families.title(range.name) == family) starts.push_back(runs.clock(events.id()).toShared(range.start));
      });
    }
  }
  std::ranges::sort(starts);
  return starts;
}

}  // namespace

std::shared_ptr<const TraceSet> sideBySide(const TraceSet& before, const TraceSet& after) {
  std::vector<OpenTrace> members = before.members();
  for (const OpenTrace& member : after.members()) members.emplace_back(member).side = Side::After;
  for (OpenTrace& member : members) member.placement = Placement::Comparison;
  return std::make_shared<const TraceSet>(std::move(members));
}

std::shared_ptr<const TraceSet> alignedAtStart(const TraceSet& runs) {
  return aligned(runs, startOf(runs, Side::Before), startOf(runs, Side::After));
}

std::shared_ptr<const TraceSet> alignedAfterWarmUp(const ReportRequest& runs, const Job& job) {
  const auto endOf = [&](Side side) {
    return narrowed({runs.traces, {.side = side, .part = RunPart::AfterWarmUp, .steps = runs.scope.steps}}, job)
        .scope.time.start;
  };
  return aligned(*runs.traces, endOf(Side::Before), endOf(Side::After));
}

std::shared_ptr<const TraceSet> alignedAtRange(const TraceSet& runs, EventRef range, const Job& job) {
  const std::string_view family = RangeFamilies::of(runs[range.trace]).title(runs.event(range).name);
  const bool isBefore = runs.side(range.trace) == Side::Before;
  const Time own = runs.spanOf(range).start;
  const std::vector<Time> mine = startsOfFamily(runs, runs.side(range.trace), family, job);
  const std::vector<Time> theirs = startsOfFamily(runs, isBefore ? Side::After : Side::Before, family, job);
  const std::ptrdiff_t position = std::ranges::lower_bound(mine, own) - mine.begin();
  if (position >= std::ssize(theirs))
    throw InputError(fmt::format("This is number {} of the ranges named {}, and the other run has {}.", position + 1,
                                 family, theirs.size()));
  const Time other = theirs[position];
  return isBefore ? aligned(runs, own, other) : aligned(runs, other, own);
}

}  // namespace warpline
