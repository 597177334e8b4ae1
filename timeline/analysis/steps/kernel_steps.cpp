#include "timeline/analysis/steps/kernel_steps.h"

#include <map>

#include "timeline/analysis/steps/loop_finder.h"
#include "timeline/model/lane_merge.h"

namespace warpline {
namespace {

/// Loops are looked for in this many items, from the middle of a longer stream.
constexpr std::size_t kLargestSample = 400'000;

/// Whether a thread waited for the GPU between two of its calls.
bool waitsBetween(const Trace& trace, EventId earlier, EventId later) {
  // Calls that are further apart are those of different threads.
  constexpr std::uint32_t kMostCallsBetween = 64;
  if (earlier == EventId::None || later == EventId::None || indexOf(later) - indexOf(earlier) > kMostCallsBetween)
    return false;
  for (std::uint32_t id = indexOf(earlier) + 1; id < indexOf(later); ++id) {
    if (trace.traitsOf(trace.nameOf(idAt<EventId>(id))).call == CallKind::Synchronization) return true;
  }
  return false;
}

bool isSignOfStep(const Trace& trace, const Event& work) {
  if (trace.traitsOf(work.name).route == CopyRoute::HostAndDevice)
    return trace.transferOf(work).source == MemoryKind::Pageable || trace.transferOf(work).source == MemoryKind::Pinned;
  return trace.shortName(work.name).starts_with("multi_tensor_apply_kernel");
}

/// Calls `visit(position, StreamItem)` for the items of a stream, in order.
template <typename Visit>
void forEachItem(const Trace& trace, RowId stream, const Job& job, Visit visit) {
  std::vector<LanePart> parts;
  for (const Lane lane : trace.lanesOf(stream)) parts.push_back({lane, {0, lane.size()}});
  std::size_t position = 0;
  EventId lastCall = EventId::None;
  Time lastEnd;
  mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& work) {
    job.poll(position);
    // The driver migrates unified memory in pieces that differ from step to step.
    if (trace.traitsOf(work.name).route == CopyRoute::Unified) return;
    const EventId call = trace.callOf(work.id);
    if (waitsBetween(trace, lastCall, call)) visit(position++, StreamItem{.span = {lastEnd, lastEnd}});
    visit(position++,
          StreamItem{work.name, work.span(), !isTransfer(trace.kindOf(work.name)), isSignOfStep(trace, work)});
    lastCall = call;
    lastEnd = work.end();
  });
}

/// How many items, from the anchor on, belong to the same turn. The last turn of a loop shows where a turn ends.
std::size_t restOfTurn(std::span<const StreamItem> items, const Loop& loop) {
  const auto turn = items.subspan(loop.turn.first, loop.turn.size());
  const auto differs =
      std::ranges::mismatch(turn, items.subspan(loop.extent.last), {}, &StreamItem::name, &StreamItem::name);
  return static_cast<std::size_t>(differs.in1 - turn.begin());
}

/// The positions of the first item of each turn, and that of the item after the last turn.
std::vector<std::size_t> boundariesOf(std::vector<std::size_t> anchors, std::size_t length, std::size_t rest) {
  const auto isTurn = [length](std::size_t a, std::size_t b) {
    return isLikeTurn(std::max(a, b) - std::min(a, b), length);
  };
  anchors.erase(std::adjacent_find(anchors.rbegin(), anchors.rend(), isTurn).base(), anchors.end());
  anchors.erase(anchors.begin(), std::ranges::adjacent_find(anchors, isTurn));
  std::vector<std::size_t> boundaries;
  if (anchors.empty()) return boundaries;
  if (const std::size_t first = std::min(anchors.front() + rest, length); isLikeTurn(first, length))
    boundaries.push_back(anchors.front() + rest - first);
  for (const std::size_t anchor : anchors) boundaries.push_back(anchor + rest);
  return boundaries;
}

NameId heaviestIn(std::span<const StreamItem> items) {
  std::map<NameId, Duration> times;
  for (const StreamItem& item : items) times[item.name] += item.span.length();
  return std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace

Steps stepsOfKernels(const Trace& trace, const Job& job) {
  const std::span<const Row> rows = trace.rows();
  const auto busiest =
      std::ranges::max_element(rows, {}, [](const Row& row) { return row.kind == RowKind::Stream ? row.kernels : 0; });
  if (busiest->kind != RowKind::Stream) return {};
  Steps steps{.source = StepSource::Kernels, .row = idAt<RowId>(static_cast<std::size_t>(busiest - rows.begin()))};

  const std::size_t skipped = (std::max<std::size_t>(busiest->events, kLargestSample) - kLargestSample) / 2;
  std::vector<StreamItem> sample;
  forEachItem(trace, steps.row, job, [&](std::size_t position, const StreamItem& item) {
    if (position >= skipped && sample.size() < 2 * kLargestSample) sample.push_back(item);
  });
  const std::vector<Loop> loops = findLoops(sample);
  if (loops.empty()) return {};
  for (const Loop& other : std::span(loops).subspan(1))
    steps.otherLoops.push_back(
        {heaviestIn(std::span(sample).subspan(other.turn.first, other.turn.size())), other.time});

  const Loop& loop = loops.front();
  std::vector<std::size_t> anchors;
  RecentItems recent(loop.anchor.length);
  forEachItem(trace, steps.row, job, [&](std::size_t position, const StreamItem& item) {
    if (recent.add(item.name) != loop.anchor.hash) return;
    // A far shorter piece, such as a batch of a validation, is no turn, and becomes part of the next one.
    if (!anchors.empty() && 2 * (position - anchors.back()) < loop.turn.size()) {
      anchors.back() = position;
    } else {
      anchors.push_back(position);
    }
  });

  const std::vector<std::size_t> boundaries =
      boundariesOf(std::move(anchors), loop.turn.size(), restOfTurn(sample, loop));
  auto next = boundaries.begin();
  forEachItem(trace, steps.row, job, [&](std::size_t position, const StreamItem& item) {
    if (next != boundaries.end() && position == *next) {
      const Time start = steps.all.empty() ? item.span.start : steps.all.back().span.end;
      if (++next != boundaries.end()) steps.all.push_back({.span = {start, start}, .gpu = busiest->gpu});
    }
    if (next != boundaries.end() && !steps.all.empty())
      steps.all.back().span.end = std::max(steps.all.back().span.end, item.span.end);
  });
  return steps;
}

Steps stepsBetweenLaunches(const Trace& trace, std::string_view name, const Job& job) {
  Steps steps;
  const Column<EventId>& kernels = trace.kernelsByStart();
  for (std::uint32_t i = 0; i < kernels.size(); ++i) {
    job.poll(i);
    const Event kernel = trace.event(kernels[i]);
    if (trace.shortName(kernel.name) != name && trace.fullName(kernel.name) != name) continue;
    const GpuId gpu = trace.launchOf(kernel).gpu;
    if (steps.all.empty()) steps.row = trace.rowOf(kernel.id);
    if (!steps.all.empty() && steps.all.back().gpu != gpu) continue;
    if (!steps.all.empty()) steps.all.back().span.end = kernel.start;
    steps.all.push_back({.span = kernel.span(), .gpu = gpu});
  }
  // Nothing says where the step of the last launch ends.
  if (!steps.all.empty()) steps.all.pop_back();
  return steps;
}

}  // namespace warpline
