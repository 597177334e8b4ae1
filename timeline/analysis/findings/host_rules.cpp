#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "timeline/analysis/findings/rules.h"
#include "timeline/analysis/replay/prediction.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

Observations frequentSync(const RuleInput& in) {
  constexpr std::int64_t kFewestWaits = 10;
  const Cost& waits = in.profile.waits;
  if (waits.count < kFewestWaits) return {};
  return {{fmt::format("The GPU was idle after {}, for {} in all, in calls such as {}.",
                       formatCount(waits.count, "synchronization"), formatDuration(waits.total),
                       nameInMessage(in.trace, waits.example)),
           waits.total,
           waits,
           {},
           {},
           withoutWaits()}};
}

Observations shortKernels(const RuleInput& in) {
  constexpr std::int64_t kFewestKernels = 100;
  const Cost& gaps = in.profile.launchBound;
  if (gaps.count < kFewestKernels) return {};
  return {{fmt::format("{} of up to {} each came after a pause, of {} on average.", formatCount(gaps.count, "kernel"),
                       formatDuration(kShortKernel), formatDuration(gaps.total / gaps.count)),
           gaps.total,
           gaps,
           {},
           {},
           {{ChangeKind::Graph, "*"}}}};
}

Observations allocationInLoop(const RuleInput& in) {
  constexpr std::int64_t kFewestGaps = 5;
  const Cost& calls = in.profile.allocations;
  if (calls.count < kFewestGaps) return {};
  Changes changes;
  for (const char* name : {"cu*alloc*", "cu*Alloc*", "cu*Free*"})
    changes.push_back({.kind = ChangeKind::Drop, .name = name, .during = in.steady, .longest = kOneOff});
  return {{fmt::format("The GPU waited {}, for {} in all, on calls such as {}.", formatCount(calls.count, "time"),
                       formatDuration(calls.total), nameInMessage(in.trace, calls.example)),
           calls.total,
           calls,
           {},
           {},
           changes}};
}

Observations slowSetUp(const RuleInput& in) {
  const Cost& calls = in.profile.setUp;
  if (calls.longest.length() < kOneOff) return {};
  return {{fmt::format("The GPU waited {} on loading code and on single slow calls, the longest {} in {}.",
                       formatDuration(calls.total), formatDuration(calls.longest.length()),
                       nameInMessage(in.trace, calls.example)),
           calls.total, calls}};
}

Observations hostBound(const RuleInput& in) {
  std::map<std::string_view, Cost> families;
  Duration total;
  Changes changes{{.kind = ChangeKind::Host, .name = "*", .during = in.kernels, .shortest = kBriefGap}};
  for (const auto& [name, cost] : in.profile.host) {
    if (name != NameId::None && in.trace.kindOf(name) == EventKind::Call && cost.total * 100 > in.profile.wall.total())
      changes.push_back({.kind = ChangeKind::Drop,
                         .name = std::string(in.trace.fullName(name)),
                         .during = in.kernels,
                         .shortest = kBriefGap});
    families[RangeFamilies::of(in.trace).title(name)].add(cost);
    total += cost.total;
  }
  if (families.empty()) return {};
  const auto& [name, most] =
      *std::ranges::max_element(families, {}, [](const auto& entry) { return entry.second.total; });
  std::string message =
      fmt::format("The GPU waited {} while the launching thread did other things", formatDuration(total));
  if (!name.empty())
    message +=
        fmt::format(", {} of it in “{}”", formatPercent(std::round(percentOf(most.total, total))), oneLine(name, 60));
  if (in.profile.hostInWarmUp * 2 > total) message += ". Most of that is start-up and warm-up";
  std::ranges::sort(std::span(changes).subspan(1), {}, &Change::name);
  return {{message + ".", total, most, {}, {}, changes}};
}

Observations hostCommunication(const RuleInput& in) {
  const Cost& calls = in.profile.hostCommunication;
  if (calls.count == 0) return {};
  return {{fmt::format("The GPU waited {} while the launching thread communicated, longest in {}.",
                       formatDuration(calls.total), nameInMessage(in.trace, calls.example)),
           calls.total, calls}};
}

Observations unknownIdle(const RuleInput& in) {
  const Duration unknown = in.profile.idle[IdleCause::Unknown];
  if (unknown * 10 <= in.profile.wall.total()) return {};
  const auto longest = std::ranges::max_element(in.profile.subjects, {}, [](const auto& entry) {
    return std::pair(entry.second.cause == IdleCause::Unknown, entry.second.cost.total);
  });
  return {{fmt::format("The trace cannot tell why the GPU was idle for {}: {}.", formatDuration(unknown),
                       in.trace.clocksAgree() ? "it lacks the calls that launched the next kernels"
                                              : "its calls are on another clock than its kernels"),
           {},
           longest->second.cost}};
}

}  // namespace

std::vector<Rule> hostRules() {
  return {
      {"frequent_sync",
       frequentSync,
       {"Wait less often: keep results on the GPU, and read them after the next work is queued.",
        "Wait less often: keep results on the GPU, and read them (.item(), .cpu()) after the next work is queued.",
        "Wait less often: keep results on the GPU, and read them (float(), block_until_ready()) after the next work is "
        "queued."}},
      {"short_kernels",
       shortKernels,
       {"Launching is the limit here: merge kernels, or replay them as a CUDA graph.",
        "Launching is the limit here: fuse kernels (torch.compile), or replay them as a CUDA graph.",
        "Launching is the limit here: put more of the work under one jax.jit."}},
      {"allocation_in_loop",
       allocationInLoop,
       {"Allocate once and reuse the memory, or take it from a pool (cudaMallocAsync).",
        "The caching allocator had no block to reuse: keep shapes the same between steps, and avoid empty_cache()."}},
      {"slow_set_up",
       slowSetUp,
       {"This is usually paid once, as libraries start: warm up before measuring, or leave it out of the scope."}},
      {"host_bound",
       hostBound,
       {"Make that host work faster, keep results that it asks for again, or move it to another thread while the GPU "
        "has work queued."}},
      {"host_communication",
       hostCommunication,
       {"Queue GPU work before communicating, or use calls that do not block. The time includes waiting for other "
        "ranks."}},
      {"unknown_idle",
       unknownIdle,
       {"Record again with CUDA calls, from before the first launch, as warpline record does."},
       true},
  };
}

}  // namespace warpline
