#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/event_stacks.h"

namespace warpline {
namespace {

/// How often the program allocated or freed between one launch and the next.
std::int64_t allocationsBetweenLaunches(const RuleInput& in) {
  std::int64_t count = 0;
  for (const auto& entry : in.graph.threads) {
    bool hasAllocated = false;
    for (const CallNodes& call : entry.second) {
      if (call.launches && hasAllocated) ++count;
      hasAllocated =
          !call.launches && (hasAllocated || in.traitsOf(in.graph[call.start].event).call == CallKind::Allocation);
    }
  }
  return count;
}

/// Whether Thrust made the call for its own scratch memory, within an algorithm.
bool isForScratch(EventStacks& stacks, EventId call) {
  return std::ranges::any_of(stacks.of(call).frames, [](const StackFrame& frame) {
    return containsAny(frame.function, {"temporary_allocator", "temporary_buffer", "temporary_array"});
  });
}

Fixes allocationInLoop(const RuleInput& in) {
  // Every program allocates a few times as it moves from phase to phase.
  constexpr std::int64_t kFewestTimes = 5;
  if (allocationsBetweenLaunches(in) < kFewestTimes) return {};
  Evidence calls = in.onPath([&](const PathSegment& segment) {
    return segment.kind == PathKind::Allocation && in.traces.event(segment.event).duration <= kSetUpCall;
  });
  const std::vector<SharedName> names = namesWhere(in.traces, [](const Trace& trace, NameId name) {
    return trace.kindOf(name) == EventKind::Call && trace.traitsOf(name).call == CallKind::Allocation;
  });
  const bool usesPool = contains(calls.subject, "Async") || contains(calls.subject, "FromPool");
  std::string_view advice;
  if (usesPool)
    advice =
        "The pool has to ask the driver for memory. By default it gives memory back at each synchronization, so raise "
        "its cudaMemPoolAttrReleaseThreshold; other processes then cannot have that memory.";
  if (calls.count > 0) {
    // The program's own buffers are the easier to keep, so they give the fix its place if it has any.
    EventStacks stacks(in.traces[calls.example.trace], in.job);
    std::vector<Evidence::Instance> own = calls.instances;
    std::erase_if(own, [&](const Evidence::Instance& call) {
      return call.event.trace == calls.example.trace && isForScratch(stacks, call.event.event);
    });
    if (own.size() < calls.instances.size())
      advice =
          "Allocate your vectors once and reuse them. Thrust's algorithms allocate scratch memory too: pass them a "
          "caching allocator with thrust::cuda::par(allocator).";
    if (!own.empty()) calls.instances = std::move(own);
  }
  return {
      {.action = "Reuse memory instead of allocating and freeing it",
       .message = fmt::format("Allocating and freeing takes {} of the critical path, in {} such as {}.",
                              formatDuration(calls.time), formatCount(calls.count, "call"), quotedName(calls.subject)),
       .evidence = calls,
       .changes = {{.kind = ChangeKind::Drop, .names = names, .subject = "Allocation", .longest = kSetUpCall}},
       .advice = advice}};
}

}  // namespace

Rule allocationInLoopRule() {
  return {
      .code = "allocation_in_loop",
      .bound = Bound::Allocation,
      .cites = "Allocations and frees on the path, where 5 launches follow one",
      .replay = "Those of up to 20 ms are dropped",
      .findFixes = allocationInLoop,
      .advice = {
          "Allocate once and reuse the memory, or take it from a pool (cudaMallocAsync).",
          "The caching allocator had no block to reuse: keep shapes the same between steps, and avoid empty_cache()."}};
}

}  // namespace warpline
