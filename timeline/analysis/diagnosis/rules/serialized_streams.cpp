#include <fmt/format.h>

#include <map>
#include <set>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// The threads that launch kernels, and that are at times in a CUDA call while another such thread is too. The others
/// take turns, as PyTorch's forward and backward threads do, so their work depends on each other's.
std::set<RowRef> threadsSideBySide(const RuleInput& in) {
  std::vector<std::pair<TimeRange, RowRef>> calls;
  for (const auto& [thread, own] : in.graph.threads) {
    if (in.traces[thread.trace].row(thread.row).kernels == 0) continue;
    for (const CallNodes& call : own) calls.push_back({{in.graph[call.start].time, in.graph[call.end].time}, thread});
  }
  std::ranges::sort(calls, {}, [](const auto& call) { return std::pair(call.second.trace, call.first.start); });
  std::set<RowRef> threads;
  const std::pair<TimeRange, RowRef>* latest = nullptr;
  for (const auto& call : calls) {
    const bool isSameTrace = latest != nullptr && latest->second.trace == call.second.trace;
    if (isSameTrace && call.first.start < latest->first.end && call.second != latest->second)
      threads.insert({call.second, latest->second});
    if (!isSameTrace || call.first.end > latest->first.end) latest = &call;
  }
  return threads;
}

/// How long work that was queued in one stream would take with a stream for each thread. It is bound by the longest
/// thread, by the SMs that the kernels need, and by the copies of each direction.
Duration timeInOwnStreams(const RuleInput& in, std::span<const Work> burst, const std::set<RowRef>& sideBySide) {
  std::map<RowRef, Duration> threads;
  Duration inTurn;
  Duration uploads;
  Duration downloads;
  double kernels = 0;
  for (const Work& work : burst) {
    const RowRef thread{work.event.trace, in.graph[work.call].row};
    (sideBySide.contains(thread) ? threads[thread] : inTurn) += work.time();
    const Trace& trace = in.traces[work.event.trace];
    if (work.role == WorkRole::Upload) {
      uploads += work.time();
    } else if (work.role == WorkRole::Download) {
      downloads += work.time();
    } else {
      const bool isKernel = in.traces.kindOf(work.name) == EventKind::Kernel;
      kernels += work.time().real() * (isKernel ? smShareOf(trace, trace.launchOf(in.traces.event(work.event))) : 1);
    }
  }
  Duration longest;
  for (const auto& [thread, time] : threads) longest = std::max(longest, time);
  return std::max({inTurn + longest, uploads, downloads, Duration{static_cast<std::int64_t>(kernels)}});
}

Fix streamForEachThread(const RuleInput& in) {
  if (in.graph.threads.size() < 2) return {};
  const std::set<RowRef> sideBySide = threadsSideBySide(in);
  FixedWork fixed(in);
  for (const std::span<const Work> stream : in.streams) {
    // In a burst, each piece of work was launched before the one ahead of it had ended.
    for (std::size_t first = 0, last = 1; first < stream.size(); first = last++) {
      if (stream[first].call == NodeId::None) continue;
      while (last < stream.size() && stream[last].call != NodeId::None &&
             in.graph[stream[last].call].time < stream[last - 1].span.end)
        ++last;
      const std::span<const Work> burst = stream.subspan(first, last - first);
      const Duration time = timeInOwnStreams(in, burst, sideBySide);
      if (time < timeOf(burst)) fixed.replace(burst, Estimate::exactly(time.real()), burst.size());
    }
  }
  Fix fix =
      fixed.fix("Give each thread its own stream",
                fmt::format("Threads that run side by side put their work into one stream, where it takes turns for "
                            "{}, although it leaves most of the GPU free.",
                            formatDuration(fixed.evidence().time)),
                "The threads' work, side by side,");
  fix.condition = "their work is independent";
  return fix;
}

Fix awayFromDefaultStream(const RuleInput& in) {
  const auto kindOf = [&](EventRef work) {
    const Trace& trace = in.traces[work.trace];
    return trace.row(trace.rowOf(work.event)).streamKind;
  };
  const auto isBlocking = [&](const std::vector<Work>& stream) {
    return kindOf(stream.front().event) == StreamKind::Blocking;
  };
  const std::int64_t streams = std::ranges::count_if(in.streams, isBlocking);
  if (streams < 2) return {};
  const Evidence work = in.onPath([&](const PathSegment& segment) {
    return segment.event.event != EventId::None && isGpuWork(in.traces.kindOf(segment.event)) &&
           kindOf(segment.event) == StreamKind::Legacy;
  });
  return {.action = "Use another stream than the default one for the work",
          .message =
              fmt::format("The program has {}, but they all wait for work in the default stream {}, and that for them.",
                          formatCount(streams, "stream"), formatCount(work.count, "time")),
          .evidence = work,
          .changes = {{ChangeKind::Streams}},
          .advice =
              "Launch it into the stream whose data it works on, with the Async form of a copy or fill. Streams that "
              "are made with cudaStreamNonBlocking never wait for the default one, but then need events for what must "
              "be in order.",
          .condition = "the other streams do not depend on it"};
}

Fixes serializedStreams(const RuleInput& in) { return {streamForEachThread(in), awayFromDefaultStream(in)}; }

}  // namespace

Rule serializedStreamsRule() {
  return {
      .code = "serialized_streams",
      .bound = Bound::Kernels,
      .cites =
          "Work of threads that run side by side, queued in one stream; or work in the default stream that holds up "
          "two or more others",
      .replay = "As long as the longest thread's work, or as all takes with the SMs full; or without those waits",
      .findFixes = serializedStreams,
      .advice = {
          "Create a stream for each thread and pass it to its launches, or compile with --default-stream "
          "per-thread. Work that shares data then needs events.",
          "Run each thread's work under torch.cuda.stream() with a stream of its own, or batch the threads' "
          "inputs. Work that shares tensors then needs wait_stream().",
          "",
          "Run each thread's work in a “with cupy.cuda.Stream(non_blocking=True)” block. Work that shares arrays "
          "then needs events."}};
}

}  // namespace warpline
