#include "timeline/analysis/replay/host_waits.h"

#include <algorithm>

#include "timeline/analysis/thresholds.h"

namespace warpline {
namespace {

/// Work may be recorded as ending a little after the call that waited for it.
constexpr Duration kReturnTolerance = kMicrosecond * 3;

}  // namespace

HostWaits::HostWaits(const ScopedEvents& scope, TimeRange window, GraphDraft& draft, StreamGraph& streams)
    : id_(scope.id()), trace_(scope.trace()), draft_(draft), streams_(streams) {
  for (const Lane lane : trace_.storedLanes()) {
    const Row& row = trace_.row(lane.row());
    if (row.kind != RowKind::Waits) continue;
    const IndexRange waits = lane.touching(window);
    for (std::uint32_t i = waits.first; i < waits.last; ++i) {
      const Wait& wait = trace_.waitOf(trace_.event(lane.eventAt(i)));
      if (wait.record != kUnknown && wait.awaitedStream != kUnknown)
        records_[{row.process, wait.record}] = {&streams.find(lane.row(), wait.awaitedStream)};
    }
  }
}

std::span<const DraftEdge> HostWaits::add(const Call& call) {
  causes_.clear();
  if (call.launched.empty() && call.blocking == Blocking::None) {
    const auto record = records_.find({call.process, call.event.detail});
    if (record != records_.end() && record->second.stream != nullptr)
      record->second.done = streams_.recordEvent(*record->second.stream, call.span.start);
  }
  const bool pollsStream =
      call.polls && call.wait != EventId::None && trace_.waitOf(trace_.event(call.wait)).event == kUnknown;
  if (call.blocking == Blocking::Stream || pollsStream) {
    awaitStream(call);
  } else if (call.blocking == Blocking::Event || call.polls) {
    awaitEvent(call);
  }
  if (call.blocking == Blocking::Device || call.blocking == Blocking::Free) awaitDevice(call);
  if (call.blocking == Blocking::StreamForEvent) holdStream(call);
  if (call.blocking == Blocking::Stream || call.blocking == Blocking::Event || call.blocking == Blocking::Device)
    awaitWhatEndedLast(call);
  if (!call.launched.empty()) awaitOwnWork(call);
  return causes_;
}

bool HostWaits::await(const Call& call, NodeId work, bool isInferred) {
  if (work == NodeId::None || draft_.timeOf(work) > call.span.end + kReturnTolerance) return false;
  causes_.push_back({work, EdgeKind::Wait, {}, isInferred});
  return true;
}

NodeId HostWaits::lastEndDuring(const Call& call) {
  streams_.catchUp(call.process, call.span.end);
  return streams_.lastEndIn(call.process, {call.span.start, call.span.end + Duration{1}});
}

const NodeId* HostWaits::recordOf(const Call& call) const {
  if (call.wait == EventId::None) return nullptr;
  const auto record = records_.find({call.process, trace_.waitOf(trace_.event(call.wait)).record});
  return record == records_.end() ? nullptr : &record->second.done;
}

void HostWaits::awaitStream(const Call& call) {
  const std::int64_t number = call.wait == EventId::None ? kUnknown : trace_.waitOf(trace_.event(call.wait)).stream;
  if (number != kUnknown) {
    Stream& stream = streams_.find(trace_.rowOf(call.wait), number);
    streams_.catchUp(stream, call.span.end);
    for (const NodeId tail : streams_.tailsBefore(stream, call.span.start)) await(call, tail, false);
    if (stream.tail == NodeId::None || draft_.timeOf(stream.tail) <= call.span.end + kReturnTolerance) return;
  }
  ++draft_.graph().gaps.bareWaits;
  if (!await(call, lastEndDuring(call), true) && call.usualStream != nullptr) await(call, call.usualStream->tail, true);
}

void HostWaits::awaitEvent(const Call& call) {
  if (const NodeId* record = recordOf(call); record != nullptr && await(call, *record, false)) return;
  draft_.graph().gaps.bareWaits += call.polls ? 0 : 1;
  await(call, lastEndDuring(call), true);
}

/// A call that returns long after all that it is known to wait for, and right after other work, has waited for that.
/// A trace may not say that its stream is the legacy one, for example.
void HostWaits::awaitWhatEndedLast(const Call& call) {
  Time released = call.span.start;
  for (const DraftEdge& cause : causes_) released = std::max(released, draft_.timeOf(cause.from));
  if (call.span.end - released <= kLongestHandOver * 2) return;
  const NodeId last = lastEndDuring(call);
  if (last != NodeId::None && call.span.end - draft_.timeOf(last) <= kLongestHandOver) await(call, last, true);
}

/// The call is about the GPU that was recorded. Without a record, it is that of the work that ended last during the
/// call, or else the one that its thread last used.
void HostWaits::awaitDevice(const Call& call) {
  const NodeId last = lastEndDuring(call);
  GpuId gpu = call.usualStream == nullptr ? GpuId::None : call.usualStream->row->gpu;
  if (last != NodeId::None) gpu = trace_.row(draft_.graph()[last].row).gpu;
  if (call.wait != EventId::None) gpu = trace_.row(trace_.rowOf(call.wait)).gpu;
  const bool frees = call.blocking == Blocking::Free;
  for (const NodeId tail : streams_.tailsOn(call.process, gpu, call.span.start)) {
    // Not every free waits, and one that left work running plainly did not.
    if (!await(call, tail, frees) && frees) return causes_.clear();
  }
}

void HostWaits::awaitOwnWork(const Call& call) {
  const StreamGraph::Launched& last = call.launched.back();
  const TimeRange work{draft_.timeOf(last.start), draft_.timeOf(last.end)};
  if (trace_.traitsOf(last.work.name).route == CopyRoute::HostAndDevice) {
    const Transfer& transfer = trace_.transferOf(last.work);
    const bool isSmallUpload = transfer.source == MemoryKind::Pageable && transfer.bytes < kLargeCopyBytes;
    // The driver stages a small upload at once. A synchronous call still waits until its stream has come to the copy.
    if (isSmallUpload && call.blocking == Blocking::Copy && work.start <= call.span.end + kLongestHandOver)
      return causes_.push_back({last.start, EdgeKind::Wait});
    const bool blocks = (call.blocking == Blocking::Copy || transfer.isPageable()) && !isSmallUpload;
    // A pageable upload returns once it is staged, which may be before its end.
    if (blocks && work.start <= call.span.end + kReturnTolerance) return causes_.push_back({last.end, EdgeKind::Wait});
  }

  if (call.span.length() < kLongestHandOver) return;
  // As under CUDA_LAUNCH_BLOCKING.
  if (work.length() * 2 > call.span.length() && await(call, last.end, true)) return;
  // The driver holds a launch back while another thread waits for the stream.
  if (call.wasOvertaken && call.span.length() > kLongestLaunchPause && await(call, lastEndDuring(call), true)) return;
  // A launch blocks while its stream's queue is full, until earlier work makes room.
  constexpr std::ptrdiff_t kFewestInFullQueue = 256;
  const std::vector<NodeId>& ends = last.stream->ends;
  const auto running =
      std::ranges::partition_point(ends, [&](NodeId end) { return draft_.timeOf(end) <= call.span.end; });
  const bool isGraph = trace_.traitsOf(call.event.name).call == CallKind::GraphLaunch;
  if (!isGraph && ends.end() - running >= kFewestInFullQueue && running != ends.begin() &&
      draft_.timeOf(*(running - 1)) > call.span.start)
    await(call, *(running - 1), true);
}

void HostWaits::holdStream(const Call& call) {
  const NodeId* record = recordOf(call);
  if (record == nullptr) {
    ++draft_.graph().gaps.bareWaits;
  } else if (const std::int64_t stream = trace_.waitOf(trace_.event(call.wait)).stream; stream != kUnknown) {
    streams_.waitFor(streams_.find(trace_.rowOf(call.wait), stream), *record, {id_, call.event.id});
  }
}

}  // namespace warpline
