#include "timeline/store/plausibility.h"

#include <algorithm>

namespace warpline {
namespace {

TimeRange hullOfCalls(const Trace& draft) {
  TimeRange hull{kAllTime.end, kAllTime.start};
  for (const Lane lane : draft.storedLanes()) {
    if (draft.row(lane.row()).kind == RowKind::Calls && lane.size() > 0)
      hull = hull.joinedWith({lane.start(0), lane.end(lane.size() - 1)});
  }
  return hull;
}

/// A graph's branches share a stream's id, and a kernel may let the next one start shortly before it ends.
bool isOvertaken(const Trace& draft, const Event& kernel) {
  constexpr std::uint32_t kFewestLater = 2;
  const EventId call = draft.callOf(kernel.id);
  if (call != EventId::None && draft.traitsOf(draft.nameOf(call)).call == CallKind::GraphLaunch) return false;
  std::uint32_t later = 0;
  for (const Lane lane : draft.lanesOf(draft.rowOf(kernel.id)))
    later += lane.startingIn({kernel.start + Duration{1}, kernel.end() - kernel.duration / 10}).size();
  return later >= kFewestLater;
}

}  // namespace

bool hasClockOffset(const Trace& draft) {
  TimeRange work{kAllTime.end, kAllTime.start};
  std::size_t launches = 0;
  for (const EventId id : draft.launchedByCall().all()) {
    const Event event = draft.event(id);
    if (!isGpuWork(draft.kindOf(event.name))) continue;
    if (std::abs((event.start - draft.event(draft.callOf(id)).start).ns) <= kSecond.ns) return false;
    work = work.joinedWith(event.span());
    ++launches;
  }
  // A few launches may wait that long for a module to load, but not until after the program's last call.
  constexpr std::size_t kFewLaunches = 20;
  return launches > kFewLaunches || (launches > 0 && work.clippedTo(hullOfCalls(draft)).empty());
}

std::vector<EventId> overlongKernels(const Trace& draft) {
  constexpr Duration kLongAfter = kSecond * 120;
  std::vector<EventId> found;
  std::optional<TimeRange> calls;
  for (const KernelRecord& record : draft.kernels()) {
    if (record.durations.longest < kSecond) continue;
    if (!calls) calls = hullOfCalls(draft);
    const Time lastStart = draft.event(draft.kernelsByStart()[draft.kernelsByStart().size() - 1]).start;
    for (const EventId id : draft.launchesOf(record.name).all()) {
      const Event kernel = draft.event(id);
      if (kernel.duration < kSecond) continue;
      // The recorder learns of a kernel's end only while the program lives, and a program waits for it in a call.
      const bool outlastsAll = !calls->empty() && kernel.start < calls->end + kSecond &&
                               kernel.end() > std::max(calls->end, lastStart) + kLongAfter;
      if (outlastsAll || isOvertaken(draft, kernel)) found.push_back(id);
    }
  }
  return found;
}

}  // namespace warpline
