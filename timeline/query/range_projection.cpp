#include "timeline/query/range_projection.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

/// Counts the events that start on a context. One range follows another, so each search begins where the last ended.
class StartCounter {
 public:
  explicit StartCounter(const LaneList& lanes) {
    for (const Lane lane : lanes) lanes_.emplace_back(lane, 0);
  }

  std::size_t within(TimeRange time) {
    std::size_t count = 0;
    for (auto& [lane, hint] : lanes_) {
      const std::uint32_t first = lane.firstFrom(time.start, hint);
      hint = lane.firstFrom(time.end, first);
      count += hint - first;
    }
    return count;
  }

 private:
  std::vector<std::pair<Lane, std::uint32_t>> lanes_;
};

/// `work` is what `range` launched on the context of `starts`.
template <typename Visit>
void visitPieces(ProjectedRange range, std::vector<TimeRange>& work, StartCounter& starts, Visit visit) {
  range.span = work[0];
  for (const TimeRange span : work) range.span = range.span.joinedWith(span);
  if (work.size() == 1 || starts.within(range.span) <= work.size()) return visit(range);
  std::ranges::sort(work, {}, &TimeRange::start);
  range.span = work[0];
  for (const TimeRange span : work) {
    if (span.start > range.span.end && starts.within({range.span.end, span.start}) > 0) {
      visit(range);
      range.span = span;
    }
    range.span = range.span.joinedWith(span);
  }
  visit(range);
}

}  // namespace

TimeRange launchingTimeOf(const Trace& trace, TimeRange running) {
  TimeRange launching = running;
  for (const Lane lane : trace.storedLanes()) {
    const IndexRange work = trace.row(lane.row()).kind == RowKind::Stream ? lane.touching(running) : IndexRange();
    if (work.empty()) continue;
    for (const std::uint32_t i : {work.first, work.last - 1}) {
      if (const EventId call = trace.callOf(lane.eventAt(i)); call != EventId::None)
        launching = launching.joinedWith(trace.event(call).span());
    }
  }
  return launching;
}

void projectRanges(const Trace& trace, TimeRange launching, const Job& job,
                   const std::function<void(RowId, const ProjectedRange&)>& visit) {
  const RangeOwnership& ownership = RangeOwnership::of(trace);
  Seeker seeker(trace);
  std::optional<Lane> workLane;
  std::map<RowId, std::vector<TimeRange>> launched;
  std::map<RowId, StartCounter> counters;
  std::vector<TimeRange>* onContext = nullptr;
  const auto note = [&](EventId id) {
    if (!workLane || indexOf(id) - workLane->offset() >= workLane->size()) {
      workLane = trace.laneOf(id);
      const Row& row = trace.row(workLane->row());
      onContext = row.kind == RowKind::Stream ? &launched[row.parent] : nullptr;
    }
    if (onContext != nullptr) onContext->push_back(trace.event(id).span());
  };
  for (std::uint32_t number = 0; number < trace.storedLanes().size(); ++number) {
    const Lane lane = trace.storedLanes()[number];
    const Row& row = trace.row(lane.row());
    const IndexRange ranges = row.kind == RowKind::Ranges ? lane.touching(launching) : IndexRange();
    for (std::uint32_t i = ranges.first; i < ranges.last; ++i) {
      job.throwIfCanceled();
      const TimeRange part = lane.span(i).clippedTo(launching);
      const Event range{lane.eventAt(i), part.start, part.length(), lane.name(i)};
      ownership.forEachCalls(range, lane.row(), seeker,
                             [&](IndexRange calls) { std::ranges::for_each(seeker.launchedBy(calls), note); });
      for (auto& entry : launched) {
        std::vector<TimeRange>& work = entry.second;
        if (work.empty()) continue;
        StartCounter& starts = counters.try_emplace(entry.first, trace.lanesOf(entry.first)).first->second;
        visitPieces({range.id, {}, number - row.lanes.first}, work, starts,
                    [&](const ProjectedRange& piece) { visit(entry.first, piece); });
        work.clear();
      }
    }
  }
}

}  // namespace warpline
