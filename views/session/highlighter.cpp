#include "views/session/highlighter.h"

#include "timeline/analysis/replay/critical_path.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/query/event_group.h"

namespace warpline {
namespace {

/// Jumps from slot to slot, so a lane costs no more than the slots that it marks.
std::vector<Time> markOverview(const TraceSet& traces, const Matches& matches, const Job& job) {
  std::vector<bool> marks(Highlight::kOverviewSlots);
  const TimeRange extent = traces.extent();
  const double slotLength = (extent.length().real() + 1) / Highlight::kOverviewSlots;
  for (const TraceId id : traces.ids()) {
    const EventBits& bits = matches.stored(id);
    for (const Lane lane : traces[id].storedLanes()) {
      job.throwIfCanceled();
      const std::uint32_t endRank = bits.countBefore(lane.offset() + lane.size());
      for (std::uint32_t rank = bits.countBefore(lane.offset()); rank < endRank;) {
        const Time start = traces.clock(id).toShared(lane.start(bits.select(rank) - lane.offset()));
        const double slot = std::floor((start - extent.start).real() / slotLength);
        marks[std::min(static_cast<std::size_t>(slot), marks.size() - 1)] = true;
        const Time next = traces.clock(id).toLocal(extent.start + Duration{std::llround((slot + 1) * slotLength)});
        rank = std::max(rank + 1, bits.countBefore(lane.offset() + lane.firstFrom(next)));
      }
    }
  }
  std::vector<Time> times;
  for (std::size_t slot = 0; slot < marks.size(); ++slot) {
    if (marks[slot]) times.push_back(extent.start + Duration{std::llround(static_cast<double>(slot) * slotLength)});
  }
  return times;
}

}  // namespace

const EventBits* Highlight::bitsFor(const TraceSet& traces, TraceId trace, const LaneColumns& columns) const {
  if (!columns.isDerived) return &matches->stored(trace);
  if (&columns == &traces[trace].derivedColumns()) return &matches->derived(trace);
  for (const auto& [built, bits] : extra) {
    if (built.columns == &columns) return &bits;
  }
  return nullptr;
}

Highlighter::Highlighter(Background& background, const ExtraLanes& extraLanes)
    : extraLanes_(extraLanes), task_(background) {
  connect(&extraLanes, &ExtraLanes::changed, this, [this] {
    // Only the new lanes need work, unless the search itself is still under way.
    if (current_ && !isWorking()) {
      start({current_->matches, current_->path});
    } else if (find_) {
      start();
    }
  });
}

void Highlighter::replace(const ReportRequest& request, Source source, Finder find,
                          std::optional<SimilarEvents> similar) {
  traces_ = request.traces;
  find_ = std::move(find);
  similar_ = std::move(similar);
  source_ = source;
  start();
}

void Highlighter::search(const ReportRequest& request, const SearchTerms& terms) {
  replace(request, Source::Search, [request, terms](const Job& job) {
    return Highlight{std::make_shared<const Matches>(warpline::search(request, terms, job))};
  });
}

void Highlighter::highlight(const ReportRequest& request, const SimilarEvents& similar) {
  replace(
      request, Source::Row,
      [request, similar](const Job& job) {
        return Highlight{std::make_shared<const Matches>(findSimilar(request, similar, job))};
      },
      similar);
}

void Highlighter::highlight(const ReportRequest& request, const std::shared_ptr<const EventGroup>& group) {
  replace(request, Source::Row, [traces = request.traces, group](const Job& /*job*/) {
    std::vector<EventBits> events;
    for (const TraceId id : traces->ids()) events.push_back(group->eventsIn(id, (*traces)[id]));
    return Highlight{std::make_shared<const Matches>(*traces, std::move(events))};
  });
}

void Highlighter::showPath(const ReportRequest& request) {
  const auto find = [request](const Job& job) {
    const PathPtr path = criticalPathOf(narrowed(request, job), GraphSize::Full, job);
    return Highlight{std::make_shared<const Matches>(eventsOnPath(*request.traces, *path)), path};
  };
  replace(request, Source::OnPath, find);
}

void Highlighter::clear() {
  if (!find_) return;
  task_.cancel();
  traces_.reset();
  find_ = nullptr;
  similar_.reset();

  current_.reset();
  Q_EMIT changed();
}

void Highlighter::start(Highlight known) {
  task_.start(
      [traces = traces_, find = find_, known = std::move(known), extra = extraLanes_.all()](const Job& job) {
        Highlight found = known.matches ? known : find(job);
        for (const ExtraLanes::Built& built : extra)
          found.extra.emplace_back(built, found.matches->stored(built.trace).projectedOn(*built.columns));
        found.overview = markOverview(*traces, *found.matches, job);
        return found;
      },
      [this](Highlight found) {
        current_ = std::move(found);
        Q_EMIT changed();
      });
}

}  // namespace warpline
