#include "timeline/analysis/replay/indirect_waits.h"

#include <algorithm>
#include <array>

#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/names/thread_activity.h"

namespace warpline {
namespace {

/// A sleeping Python thread needs this long at most to be woken and to get the interpreter's lock.
constexpr Duration kLongestWakeUp = kMillisecond;

bool isNameOfSleep(const Trace& trace, NameId name) {
  // Sleeps of a set length, and reads of files, end when they do whatever the GPU does.
  constexpr std::array kOsCalls{"cond_wait",    "cond_timedwait", "cond_clockwait", "futex",  "sem_",
                                "pthread_join", "mutex_lock",     "poll",           "WaitFor"};
  constexpr std::array kFrames{"acquire of _thread.lock", "block_until_ready", "BlockHostUntilReady",
                               "BlockUntilReady"};
  const auto isInName = [&](const char* part) { return contains(trace.fullName(name), part); };
  if (trace.kindOf(name) == EventKind::OsCall) return std::ranges::any_of(kOsCalls, isInName);
  return isHostSpan(trace.kindOf(name)) && std::ranges::any_of(kFrames, isInName);
}

}  // namespace

IndirectWaits::IndirectWaits(const Trace& trace, const ClockMap& clock, GraphDraft& draft, StreamGraph& streams)
    : trace_(trace), clock_(clock), draft_(draft), streams_(streams), isSleep_(trace.nameCount()) {
  for (std::size_t i = 0; i < isSleep_.size(); ++i) isSleep_[i] = isNameOfSleep(trace, idAt<NameId>(i));
}

void IndirectWaits::noteWait(RowId thread, NodeId start, NodeId end) {
  constexpr std::size_t kMostKept = 64;
  std::deque<Waited>& waits = waits_[trace_.row(thread).process];
  waits.push_back({thread, start, end});
  if (waits.size() > kMostKept) waits.pop_front();
}

void IndirectWaits::noteLaunch(RowId thread, Time called, Time workEnd) {
  std::vector<TimeRange>& launches = launches_[trace_.row(thread).process];
  const TimeRange last = launches.empty() ? TimeRange{called, workEnd} : launches.back();
  launches.push_back({std::max(called, last.start), std::max(workEnd, last.end)});
}

/// The threads of a parallel loop each wait for their own work, and then for each other. So a thread that pauses after
/// a wait, and goes on just as another's wait has left the GPU with nothing to do, was at a barrier.
std::optional<IndirectWaits::Found> IndirectWaits::barrierIn(RowId thread, TimeRange pause) {
  const RowId process = trace_.row(thread).process;
  const Waited* latest = nullptr;
  bool followsOwnWait = false;
  for (const Waited& wait : waits_[process]) {
    const Time end = draft_.timeOf(wait.end);
    if (wait.thread == thread) {
      followsOwnWait = end == pause.start;
    } else if (pause.contains(end) && (latest == nullptr || end > draft_.timeOf(latest->end))) {
      latest = &wait;
    }
  }
  if (!followsOwnWait || latest == nullptr) return std::nullopt;
  const Time released = draft_.timeOf(latest->end);
  if (pause.end - released > std::min(released - pause.start, kLongestWakeUp)) return std::nullopt;
  const std::vector<TimeRange>& launches = launches_[process];
  const auto later = std::ranges::lower_bound(launches, released, {}, &TimeRange::start);
  if (later == launches.begin() || std::prev(later)->end > released) return std::nullopt;
  return Found{latest->end, released - pause.start};
}

bool IndirectWaits::showsSleep(RowId thread) const {
  return std::ranges::any_of(trace_.children(thread), [&](RowId id) {
    const RowKind kind = trace_.row(id).kind;
    return kind == RowKind::Python || kind == RowKind::OsCalls || kind == RowKind::Running;
  });
}

std::optional<TimeRange> IndirectWaits::sleepAt(RowId thread, Time time) const {
  const Time local = clock_.toLocal(time);
  std::optional<TimeRange> offCpu;
  for (const RowId track : trace_.children(thread)) {
    const RowKind kind = trace_.row(track).kind;
    for (const Lane lane : trace_.lanesOf(track)) {
      const std::uint32_t next = lane.firstFrom(local);
      if (next == 0) continue;
      const TimeRange before = lane.span(next - 1);
      if (before.end >= local && isSleep_[indexOf(lane.name(next - 1))]) return clock_.toShared(before);
      if (kind == RowKind::Running && before.end < local && next < lane.size())
        offCpu = clock_.toShared(TimeRange{before.end, lane.start(next)});
    }
  }
  return offCpu;
}

bool IndirectWaits::isSampledAsleep(RowId thread, Time time) const {
  const Time local = clock_.toLocal(time);
  for (const RowId track : trace_.children(thread)) {
    if (trace_.row(track).kind != RowKind::Samples) continue;
    for (const Lane lane : trace_.lanesOf(track)) {
      const std::uint32_t next = lane.firstFrom(local);
      if (next > 0 && lane.end(next - 1) >= local &&
          activityOfFrame(trace_.fullName(lane.name(next - 1))) == ThreadActivity::Asleep)
        return true;
    }
  }
  return false;
}

std::optional<IndirectWaits::Found> IndirectWaits::wokenBy(NodeId node, RowId thread, TimeRange pause) const {
  const Time time = draft_.timeOf(node);
  if (!pause.contains(time)) return std::nullopt;
  const std::optional<TimeRange> sleep = sleepAt(thread, time);
  if (!sleep) {
    // Samples are too far apart to tell when a sleep ended, so the thread's next call has to.
    const Duration before = time - pause.start;
    const bool goesOn = pause.end - time <= std::min(before / 2, kLongestWakeUp);
    return goesOn && isSampledAsleep(thread, pause.start + before / 2) ? std::optional(Found{node, before})
                                                                       : std::nullopt;
  }
  const Duration waiting = time - std::max(sleep->start, pause.start);
  if (sleep->end - time > std::min(waiting, kLongestWakeUp)) return std::nullopt;
  return Found{node, waiting};
}

std::optional<IndirectWaits::Found> IndirectWaits::find(RowId thread, TimeRange pause) {
  if (pause.length() < kLongestHandOver * 2 || trace_.row(thread).work == 0) return std::nullopt;
  if (const std::optional<Found> found = barrierIn(thread, pause)) return found;
  const RowId process = trace_.row(thread).process;
  const std::deque<Waited>& waits = waits_[process];
  for (auto other = waits.rbegin(); other != waits.rend(); ++other) {
    const TimeRange wait{draft_.timeOf(other->start), draft_.timeOf(other->end)};
    if (other->thread == thread || !pause.contains(wait.end)) continue;
    if (const std::optional<Found> found = wokenBy(other->end, thread, pause)) return found;
    const bool wasHandedOver = trace_.row(other->thread).work == 0 && wait.start >= pause.start;
    if (wasHandedOver && !showsSleep(thread) && pause.end - wait.end < wait.length())
      return Found{other->end, wait.length()};
  }
  // On a busy GPU some kernel has always just ended, so only the end of all work says anything.
  const NodeId last = streams_.lastEndIn(process, {pause.start, kAllTime.end});
  return last == NodeId::None ? std::nullopt : wokenBy(last, thread, pause);
}

}  // namespace warpline
