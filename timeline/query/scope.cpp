#include "timeline/query/scope.h"

#include <algorithm>
#include <set>

#include "timeline/base/stable_sort.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/query/event_group.h"
#include "timeline/query/measuring.h"
#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

/// A library's range answers to its name with and without its domain.
std::set<NameId> namesOfRange(const Trace& trace, std::string_view wanted) {
  std::set<NameId> ranges;
  std::set<NameId> operators;
  for (std::size_t i = 0; i < trace.nameCount(); ++i) {
    const auto name = idAt<NameId>(i);
    const EventKind kind = trace.kindOf(name);
    if (!isRange(kind) && kind != EventKind::Operator) continue;
    if (trace.fullName(name) == wanted || trace.shortName(name) == wanted)
      (isRange(kind) ? ranges : operators).insert(name);
  }
  return ranges.empty() ? operators : ranges;
}

std::vector<EventId> rangesOf(const Trace& trace, TraceId id, const Scope& scope, const Job& job) {
  if (scope.range) return scope.range->trace == id ? std::vector{scope.range->event} : std::vector<EventId>();
  const std::set<NameId> names = namesOfRange(trace, scope.rangeName.value_or(""));
  std::vector<EventId> found;
  for (const Lane lane : trace.storedLanes()) {
    const RowKind kind = trace.row(lane.row()).kind;
    if (kind != RowKind::Ranges && kind != RowKind::Operators) continue;
    const EventSlice all = lane.all();
    for (std::uint32_t i = 0; i < all.size(); ++i) {
      job.poll(i);
      if (names.contains(all[i].name())) found.push_back(lane.eventAt(i));
    }
  }
  return found;
}

/// Adds what a thread did and launched in a stretch of a range that lasts until `end`.
void maskStretch(const Trace& trace, RowId thread, TimeRange stretch, Time end, Seeker& seeker, EventBits& mask) {
  for (const RowId id : trace.children(thread)) {
    const Row& track = trace.row(id);
    for (std::uint32_t lane = track.lanes.first; lane < track.lanes.last; ++lane) {
      IndexRange ids = seeker.startingIn(lane, stretch);
      if (track.kind == RowKind::Calls) {
        for (const EventId launched : seeker.launchedBy(ids)) mask.insert(indexOf(launched));
      } else if (!ids.empty() && trace.event(idAt<EventId>(ids.last - 1)).end() > end) {
        // A range that starts with this one but outlasts it is around it, not in it.
        --ids.last;
      }
      for (std::uint32_t i = ids.first; i < ids.last; ++i) mask.insert(i);
    }
  }
}

bool isOnSide(const TraceSet& traces, TraceId id, const Scope& scope) {
  return !scope.side || traces.side(id) == scope.side;
}

bool streamIsIn(const Trace& trace, TraceId id, RowId stream, const Scope& scope) {
  bool isChosen = scope.rows.empty();
  RowId row = stream;
  for (const std::optional<std::int64_t>& number : {scope.stream, scope.context, scope.gpu}) {
    if (number && *number != trace.row(row).number) return false;
    if (std::ranges::count(scope.excludedRows, RowRef{id, row}) > 0) return false;
    isChosen = isChosen || std::ranges::find(scope.rows, RowRef{id, row}) != scope.rows.end();
    row = trace.row(row).parent;
  }
  return isChosen;
}

void checkNumber(const TraceSet& traces, RowKind kind, std::optional<std::int64_t> wanted) {
  if (!wanted) return;
  std::set<std::int64_t> numbers;
  for (const TraceId id : traces.ids()) {
    for (const Row& row : traces[id].rows()) {
      if (row.kind == kind && (row.events > 0 || kind != RowKind::Stream)) numbers.insert(row.number);
    }
  }
  if (numbers.contains(*wanted)) return;
  std::vector<std::string> choices;
  choices.reserve(numbers.size());
  for (const std::int64_t number : numbers) choices.push_back(std::to_string(number));
  const std::string_view title = infoOf(kind).title;
  refuseMissing((kind == RowKind::Gpu ? std::string(title) : lowerCase(title)) + " " + std::to_string(*wanted),
                choices);
}

}  // namespace

void checkScope(const TraceSet& traces, const Scope& scope) {
  checkNumber(traces, RowKind::Gpu, scope.gpu);
  checkNumber(traces, RowKind::Context, scope.context);
  checkNumber(traces, RowKind::Stream, scope.stream);
  const auto hasRange = [&](TraceId id) { return !namesOfRange(traces[id], *scope.rangeName).empty(); };
  if (!scope.rangeName || std::ranges::any_of(traces.ids(), hasRange)) return;
  std::vector<std::string> choices;
  for (std::size_t i = 0; i < traces.nameCount(); ++i) {
    const auto name = idAt<SharedName>(i);
    if (isRange(traces.kindOf(name))) choices.push_back(oneLine(traces.fullName(name), 40));
  }
  refuseMissing("range named '" + *scope.rangeName + "'", choices);
}

ScopedEvents::ScopedEvents(const TraceSet& traces, TraceId id, const Scope& scope, const Job& job)
    : id_(id),
      trace_(&traces[id]),
      time_(isOnSide(traces, id, scope) ? traces.clock(id).toLocal(scope.time) : TimeRange()),
      windows_{time_},
      streams_(trace_->rows().size()) {
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    streams_[i] = trace_->rows()[i].kind == RowKind::Stream && isOnSide(traces, id, scope) &&
                  streamIsIn(*trace_, id, idAt<RowId>(i), scope);
  }
  if (scope.isOfRanges()) maskRanges(scope, job);
  if (scope.group) {
    EventBits members = scope.group->eventsIn(id, *trace_);
    if (mask_) members.keepOnly(*mask_);
    mask_ = std::make_shared<const EventBits>(std::move(members));
  }
  if (scope.isOfRows()) maskCallsOfRows(job);

  for (const TimeRange span : scope.skipped) interruptions_.push_back(traces.clock(id).toLocal(span));
  if (!interruptions_.empty()) maskSkipped(job);
  std::ranges::copy(Measuring::of(*trace_).spans(), std::back_inserter(interruptions_));
  interruptions_ = unionOf(std::move(interruptions_));
  windows_ = without(windows_, interruptions_);
}

void ScopedEvents::maskSkipped(const Job& job) {
  EventBits mask(trace_->eventCount());
  const std::vector<TimeRange> kept = without(std::array{kAllTime}, interruptions_);
  for (const Lane lane : trace_->storedLanes()) {
    job.throwIfCanceled();
    for (const TimeRange stretch : kept) {
      const IndexRange events = lane.startingIn(stretch);
      for (std::uint32_t i = events.first; i < events.last; ++i) mask.insert(lane.offset() + i);
    }
  }
  if (mask_) mask.keepOnly(*mask_);
  mask_ = std::make_shared<const EventBits>(std::move(mask));
}

void ScopedEvents::maskRanges(const Scope& scope, const Job& job) {
  const RangeOwnership& ownership = RangeOwnership::of(*trace_);
  const std::vector<EventId> ranges = rangesOf(*trace_, id_, scope, job);
  std::vector<TimeRange> spans(ranges.size());
  std::vector<EventBits> masks(shardCountFor(ranges.size()), EventBits(trace_->eventCount()));
  forEachShard(masks.size(), [&](Shard shard) {
    Seeker seeker(*trace_);
    for (std::uint32_t i = shard.of(ranges.size()).first; i < shard.of(ranges.size()).last; ++i) {
      job.throwIfCanceled();
      const Event range = trace_->event(ranges[i]);
      spans[i] = range.span().clippedTo(time_);
      masks[shard.index].insert(indexOf(range.id));
      ownership.forEachStretch(range, trace_->rowOf(range.id), [&](RowId thread, TimeRange stretch) {
        maskStretch(*trace_, thread, stretch, range.end(), seeker, masks[shard.index]);
      });
    }
  });
  for (std::size_t i = 1; i < masks.size(); ++i) masks[0].insertAll(masks[i]);
  mask_ = std::make_shared<const EventBits>(std::move(masks[0]));
  stableSort(
      std::span(spans), [](TimeRange a, TimeRange b) { return a.start < b.start; }, job);
  windows_.clear();
  for (const TimeRange span : spans) extendUnion(windows_, span);
}

void ScopedEvents::maskCallsOfRows(const Job& job) {
  EventBits mask(trace_->eventCount());
  for (const Lane lane : trace_->storedLanes()) {
    const RowKind kind = trace_->row(lane.row()).kind;
    if (kind == RowKind::Calls || (kind == RowKind::Stream && !admitsStream(lane.row()))) continue;
    for (std::uint32_t i = 0; i < lane.size(); ++i) {
      job.poll(i);
      const EventId event = lane.eventAt(i);
      if (!admits(event)) continue;
      mask.insert(indexOf(event));
      if (kind == RowKind::Stream && trace_->callOf(event) != EventId::None)
        mask.insert(indexOf(trace_->callOf(event)));
    }
  }
  mask_ = std::make_shared<const EventBits>(std::move(mask));
}

std::vector<LanePart> ScopedEvents::parts(RowKind kind) const {
  std::vector<LanePart> found;
  for (const Lane lane : trace_->storedLanes()) {
    if (trace_->row(lane.row()).kind != kind || (kind == RowKind::Stream && !admitsStream(lane.row()))) continue;
    if (const IndexRange events = lane.startingIn(time_); !events.empty()) found.push_back({lane, events});
  }
  return found;
}

bool ScopedEvents::takes(EventId event) const {
  return admits(event) && (time_ == kAllTime || time_.contains(trace_->event(event).start));
}

std::size_t shardCountFor(const std::vector<ScopedEvents>& scope) {
  std::size_t events = 0;
  for (const ScopedEvents& part : scope) events += part.trace().eventCount();
  return shardCountFor(events);
}

std::vector<ScopedEvents> resolveScope(const TraceSet& traces, const Scope& scope, const Job& job) {
  const auto resolve = [&] {
    std::vector<ScopedEvents> resolved;
    for (const TraceId id : traces.ids()) resolved.emplace_back(traces, id, scope, job);
    return resolved;
  };
  const auto bytesOf = [](const std::vector<ScopedEvents>& resolved) {
    std::size_t bytes = 0;
    for (const ScopedEvents& events : resolved)
      bytes += bytesIn(events.windows()) + (events.hasMask() ? events.trace().eventCount() / 8 : 0);
    return bytes;
  };
  return *traces.derived().get<std::vector<ScopedEvents>>("scoped events", scope, job, resolve, bytesOf);
}

}  // namespace warpline
