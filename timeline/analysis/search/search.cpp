#include "timeline/analysis/search/search.h"

#include <algorithm>

#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/table/field_sources.h"

namespace warpline {
namespace {

/// The one test that every kind of search comes down to.
struct EventFilter {
  /// Asked once for each name.
  std::function<bool(TraceId, NameId)> takesName;
  /// Both ends belong to it.
  std::pair<Duration, Duration> durations{Duration(), Duration{std::numeric_limits<std::int64_t>::max()}};
  /// Asked once for each lane, of fields that follow from the row.
  std::vector<FieldMemo<bool>> rowTests;
  /// Asked for each event that has passed all the above.
  std::vector<std::function<bool(EventRef)>> eventTests;
  /// Of the events that can pass.
  EventKinds kinds = EventKinds::all();

  void add(const ReportRequest& request, const EventField& field, std::function<bool(const Value&)> holds) {
    kinds = kinds - (EventKinds::all() - field.kinds);
    FieldMemo<bool> test(request, field, std::move(holds));
    if (field.dependsOn == DependsOn::Row) return rowTests.push_back(std::move(test));
    eventTests.emplace_back(std::move(test));
  }

  void findIn(TraceId id, const Lane& lane, std::span<const std::uint8_t> takenNames, EventBits& found,
              const Job& job) {
    const EventSlice events = lane.all();
    const bool limitsDurations = durations != EventFilter().durations;
    bool isRowTested = false;
    for (std::uint32_t i = 0; i < lane.size(); ++i) {
      job.poll(i);
      if (takenNames[indexOf(events[i].name())] == 0) continue;
      const EventRef event{id, idAt<EventId>(lane.offset() + i)};
      const auto holds = [event](auto& test) { return test(event); };
      if (!isRowTested && !std::ranges::all_of(rowTests, holds)) return;
      isRowTested = true;
      if (limitsDurations) {
        const Duration duration = events[i].duration();
        if (duration < durations.first || duration > durations.second) continue;
      }
      if (std::ranges::all_of(eventTests, holds)) found.insert(indexOf(event.event));
    }
  }

  [[nodiscard]] Matches apply(const TraceSet& traces, const Job& job) {
    std::vector<EventBits> found;
    for (const TraceId id : traces.ids()) {
      const Trace& trace = traces[id];
      std::vector<std::uint8_t> takenNames(trace.nameCount());
      for (std::size_t i = 0; i < takenNames.size(); ++i) {
        job.throwIfCanceled();
        takenNames[i] = kinds.contains(trace.kindOf(idAt<NameId>(i))) && takesName(id, idAt<NameId>(i)) ? 1 : 0;
      }
      found.emplace_back(trace.eventCount());
      const bool takesOnlyWork = !kinds.intersects(
          EventKinds::all() - EventKinds{EventKind::Kernel, EventKind::Copy, EventKind::Fill, EventKind::Graph});
      for (const Lane lane : trace.storedLanes()) {
        if (!takesOnlyWork || trace.row(lane.row()).kind == RowKind::Stream)
          findIn(id, lane, takenNames, found.back(), job);
      }
    }
    return {traces, std::move(found)};
  }
};

/// A condition on the duration that is one stretch needs no more than two comparisons for each event.
bool narrowDurations(const Condition& condition, std::pair<Duration, Duration>& durations) {
  if (condition.field->dependsOn != DependsOn::Duration || condition.takesPart ||
      (condition.takesLess && condition.takesGreater))
    return false;
  const Duration limit{condition.integer.value_or(0)};
  const Duration step{condition.takesEqual ? 0 : 1};
  if (!condition.takesLess) durations.first = std::max(durations.first, limit + step);
  if (!condition.takesGreater) durations.second = std::min(durations.second, limit - step);
  return true;
}

}  // namespace

Matches search(const ReportRequest& request, const SearchTerms& terms, const Job& job) {
  const TraceSet& traces = *request.traces;
  EventFilter filter{[&](TraceId id, NameId name) {
    return terms.matchesName(traces[id].fullName(name), traces[id].shortName(name));
  }};
  // A mirrored range would be found a second time, and a thread's time on a CPU is not an event to its author.
  const auto namesKind = [](const Condition& condition) {
    return condition.field->info.key == "kind" && condition.takesEqual;
  };
  if (std::ranges::none_of(terms.conditions(), namesKind))
    filter.kinds = filter.kinds - EventKinds{EventKind::MirroredRange, EventKind::Running};
  for (const Condition& condition : terms.conditions()) {
    if (!narrowDurations(condition, filter.durations))
      filter.add(request, *condition.field, [&condition](const Value& value) { return condition.holdsFor(value); });
  }
  return filter.apply(traces, job);
}

Matches findSimilar(const ReportRequest& request, const SimilarEvents& similar, const Job& job) {
  const TraceSet& traces = *request.traces;
  const FieldInput example(request, similar.example);
  const SharedName wanted = traces.nameOf(similar.example);
  EventFilter filter{
      .takesName = [&](TraceId id, NameId name) { return !similar.field.empty() || traces.shared(id, name) == wanted; },
      .kinds = {example.kind()}};
  if (similar.shortest.ns > 0 || similar.longest != SimilarEvents().longest)
    filter.durations = {similar.shortest, similar.longest};
  if (!similar.field.empty()) {
    const EventField& field = FieldCatalog::of(traces).require(similar.field, filter.kinds);
    filter.add(request, field, [same = field.value(example)](const Value& value) { return value == same; });
  } else if (similar.sameConfiguration && example.kind() == EventKind::Kernel) {
    filter.eventTests.emplace_back([&traces, launch = example.launch()](EventRef event) {
      return isSameConfiguration(traces[event.trace].launchOf({.detail = traces[event.trace].detailOf(event.event)}),
                                 launch);
    });
  } else if (similar.sameConfiguration && isTransfer(example.kind())) {
    filter.eventTests.emplace_back([&traces, same = example.transfer()](EventRef event) {
      const Transfer& transfer = traces[event.trace].transferOf(traces.event(event));
      return transfer.source == same.source && transfer.target == same.target;
    });
  }
  return filter.apply(traces, job);
}

}  // namespace warpline
