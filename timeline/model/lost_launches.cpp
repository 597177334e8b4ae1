#include "timeline/model/lost_launches.h"

#include <algorithm>
#include <map>

#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/model/measuring_spans.h"

namespace warpline {
namespace {

enum class CallRole : std::uint8_t { Other, KernelLaunch, GraphLaunch, CaptureStart, CaptureEnd };

CallRole roleOfCall(std::string_view name) {
  if (contains(name, "BeginCapture")) return CallRole::CaptureStart;
  if (contains(name, "EndCapture")) return CallRole::CaptureEnd;
  if (contains(name, "LaunchKernel")) return CallRole::KernelLaunch;
  return contains(name, "GraphLaunch") ? CallRole::GraphLaunch : CallRole::Other;
}

/// What the calls of one process say about its launches.
struct ProcessLaunches {
  std::vector<Event> withoutWork;
  /// When a launch is expected to have no kernel.
  std::vector<TimeRange> excused;
};

/// The first piece of work that `call` launched, if the trace has any.
std::optional<EventId> workOf(const Trace& trace, const LaneList& lanes, const Event& call) {
  std::span<const EventId> work = trace.launchedBy(call.id);
  // The work may have the id of a driver call within the runtime's.
  for (std::uint32_t depth = 1; work.empty() && depth < lanes.size(); ++depth) {
    const IndexRange inner = lanes[depth].startingIn(call.span());
    work = trace.launchedBy({lanes[depth].offset() + inner.first, lanes[depth].offset() + inner.last});
  }
  return work.empty() ? std::nullopt : std::optional(work.front());
}

/// The first and the last launch of one kind whose work the trace has.
struct RecordedLaunches {
  EventId first;
  EventId last;
};

/// The time in which a launch must have its work. Where a trace was cut, another stream's work may have run before the
/// first launch's did, or may still have been queued, for as long as the last launch's was, when the trace ended.
TimeRange timeCovered(const Trace& trace, const LaneList& lanes, const RecordedLaunches& launches) {
  const Event first = trace.event(launches.first);
  const Event last = trace.event(launches.last);
  const auto queuedFor = [&](const Event& call) {
    return std::max(trace.event(*workOf(trace, lanes, call)).start - call.end(), Duration{0});
  };
  return {first.start + queuedFor(first), last.end() - queuedFor(last)};
}

void readCalls(const Trace& trace, const LaneList& lanes, std::span<const CallRole> roles, ProcessLaunches& process) {
  const EventSlice calls = lanes[0].all();
  const std::uint32_t first = lanes[0].offset();
  const std::span<const EventId> work = trace.launchedBy({first, first + calls.size()});
  auto nextWork = work.begin();
  std::map<CallRole, RecordedLaunches> recorded;
  std::vector<Event> withoutWork;
  std::optional<Time> captureStart;
  Time lastCaptureEnd = kAllTime.start;
  for (std::uint32_t i = 0; i < calls.size(); ++i) {
    const CallRole role = roles[indexOf(calls[i].name())];
    if (role == CallRole::Other) continue;
    const TimeRange span = calls[i].span();
    if (role == CallRole::CaptureStart) {
      captureStart = captureStart.value_or(span.start);
    } else if (role == CallRole::CaptureEnd) {
      // A capture may have begun before the recording did, or around another capture.
      process.excused.push_back({captureStart.value_or(lastCaptureEnd), span.end});
      captureStart.reset();
      lastCaptureEnd = span.end;
    } else {
      const auto id = idAt<EventId>(first + i);
      while (nextWork != work.end() && trace.callOf(*nextWork) < id) ++nextWork;
      if ((nextWork != work.end() && trace.callOf(*nextWork) == id) || workOf(trace, lanes, trace.event(id))) {
        recorded.try_emplace(role, RecordedLaunches{id, id}).first->second.last = id;
      } else {
        withoutWork.push_back(trace.event(id));
      }
    }
  }
  if (captureStart) process.excused.push_back({*captureStart, kAllTime.end});
  for (const auto& [role, launches] : recorded) {
    const TimeRange covered = timeCovered(trace, lanes, launches);
    for (const Event& call : withoutWork) {
      if (roles[indexOf(call.name)] == role && covered.contains(call.start)) process.withoutWork.push_back(call);
    }
  }
}

}  // namespace

std::vector<Event> findLostLaunches(const Trace& trace) {
  std::vector<CallRole> roles(trace.nameCount());
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (trace.kindOf(idAt<NameId>(i)) == EventKind::Call) roles[i] = roleOfCall(trace.fullName(idAt<NameId>(i)));
  }
  std::map<RowId, ProcessLaunches> processes;
  for (std::size_t i = 0; i < trace.rows().size(); ++i) {
    const Row& row = trace.rows()[i];
    if (row.kind == RowKind::Calls && !row.lanes.empty())
      readCalls(trace, trace.lanesOf(idAt<RowId>(i)), roles, processes[row.process]);
  }
  const std::vector<TimeRange> measuring = measuringSpansOf(trace);
  std::vector<Event> lost;
  for (auto& [id, process] : processes) {
    std::ranges::copy(measuring, std::back_inserter(process.excused));
    const std::vector<TimeRange> excused = unionOf(std::move(process.excused));
    for (const Event& call : process.withoutWork) {
      const TimeRange around{call.start - Duration{1}, call.end() + Duration{1}};
      if (overlapOf(excused, around).ns == 0) lost.push_back(call);
    }
  }
  std::ranges::sort(lost, {}, &Event::start);
  return lost;
}

std::int64_t countLostLaunches(const Trace& trace, TimeRange time) {
  if (!trace.has(Problem::LostKernels)) return 0;
  const auto& lost =
      trace.derived().single<std::vector<Event>>("lost launches", Job(), [&] { return findLostLaunches(trace); });
  return std::ranges::lower_bound(lost, std::max(time.start, time.end), {}, &Event::start) -
         std::ranges::lower_bound(lost, time.start, {}, &Event::start);
}

}  // namespace warpline
