#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/analysis/replay/launch_runs.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// Building a graph takes longer than launching fewer kernels than this.
constexpr std::int64_t kFewestLaunches = 50;

/// Into how many pieces waits cut a step, if those are too many or too small to be worth a graph each; or else 0.
/// A wait or a copy at the edge of a step leaves it in one piece.
std::int64_t tooManyPieces(const RuleInput& in) {
  constexpr std::int64_t kFewPieces = 2;
  constexpr std::int64_t kManyPieces = 8;
  std::int64_t pieces = 0;
  std::int64_t launches = 0;
  for (const auto& [thread, calls] : in.graph.threads) {
    const std::vector<std::span<const CallNodes>> runs = launchRunsOf(in.traces, in.graph, calls, OwnWork::IsCaptured);
    pieces = std::max<std::int64_t>(pieces, std::ssize(runs));
    launches = std::max<std::int64_t>(launches, std::ranges::count(calls, true, &CallNodes::launches));
  }
  const std::int64_t perStep =
      std::llround(static_cast<double>(pieces) / static_cast<double>(std::max<std::int64_t>(in.graph.window.steps, 1)));
  const bool areSmall = launches < pieces * kFewestLaunches;
  return (areSmall && perStep > kFewPieces) || (in.graph.window.steps > 0 && perStep >= kManyPieces) ? perStep : 0;
}

/// Outside jax.jit, JAX runs a program for each operator, and takes far longer for one than a launch does.
std::optional<Fix> underOneJit(const RuleInput& in) {
  constexpr std::int64_t kFewestInStep = 10;
  constexpr Duration kLongestDispatch = kMillisecond * 2;
  if (in.framework() != Framework::Jax) return std::nullopt;
  const std::vector<SharedName> names = namesWhere(in.traces, [](const Trace& trace, NameId name) {
    return isHostSpan(trace.kindOf(name)) &&
           containsAny(trace.fullName(name), {"XlaModule:", "PjRtStreamExecutorLoadedExecutable::Execute"});
  });
  std::int64_t programs = 0;
  for (const ScopedEvents& events : resolveScope(in.traces, in.request.scope, in.job)) {
    events.forEach(RowKind::Ranges, in.job, [&](RowId /*row*/, const Event& range) {
      programs += std::ranges::binary_search(names, in.traces.shared(events.id(), range.name)) ? 1 : 0;
    });
  }
  if (programs < std::max(kFewestLaunches, kFewestInStep * in.graph.window.allSteps) ||
      in.scopeTime / programs > kLongestDispatch)
    return std::nullopt;
  const Evidence host = in.onPath(
      [](const PathSegment& segment) { return segment.kind == PathKind::Host || segment.kind == PathKind::Launch; });
  return Fix{.action = "Put the whole step under one jax.jit",
             .message = fmt::format("JAX runs {} one by one, and the host takes {} for that.",
                                    formatCount(programs, "program"), in.describeShare(host.time)),
             .evidence = host,
             .changes = {{.kind = ChangeKind::Host}, {ChangeKind::Graph}},
             .advice =
                 "Decorate the function that does a step with jax.jit, and write its loops with lax.scan or vmap. It "
                 "then cannot branch on values in Python, and compiles for each new shape.",
             .isBestCase = true};
}

/// A library has one call for many products of one size.
Fix asOneBatch(const RuleInput& in) {
  constexpr std::size_t kFewestProducts = 16;
  // An SM runs several blocks of small products at once.
  constexpr Estimate kPacked{0.25, 0.5, 1};
  const auto launchOf = [&](const Work& work) {
    return &in.traces[work.event.trace].launchOf(in.traces.event(work.event));
  };
  // cuBLAS may split a product, and add up the parts in a second kernel.
  const std::vector<bool> isSum = in.kernelsWith({"splitKreduce"});
  FixedWork fixed(in);
  for (std::span<const Work> run : runsOf(in.streams, WorkRole::Product)) {
    while (!run.empty()) {
      const Launch* launch = launchOf(run.front());
      const std::span<const Work> same(run.begin(), std::ranges::find_if(run, [&](const Work& work) {
                                         return launchOf(work) != launch && !isSum[indexOf(work.name)];
                                       }));
      const double share = smShareOf(in.traces[run.front().event.trace], *launch);
      if (same.size() >= kFewestProducts && share <= 0.5) fixed.replace(same, kPacked * (share * timeOf(same).real()));
      run = run.subspan(same.size());
    }
  }
  Fix fix = fixed.fix("Make one batched call of the small matrix products",
                      fmt::format("{} of one size ran one after another, and each left most of the GPU empty.",
                                  formatCount(fixed.evidence().count, "product")),
                      "Each batch");
  fix.condition = "none needs another's result";
  fix.advice = Advice{"Call cublasSgemmStridedBatched or its kin, with the matrices at equal distances in memory.",
                      "Stack the matrices, and call torch.bmm or matmul once.", "Stack the matrices, and use jax.vmap.",
                      "Stack the matrices, and call cupy.matmul once."}
                   .of(in.framework());
  return fix;
}

Fix asGraph(const RuleInput& in) {
  Evidence launches = in.onPath([&](const PathSegment& segment) {
    return segment.kind == PathKind::Launch && in.traitsOf(segment.event).call == CallKind::Launch;
  });
  if (launches.count < kFewestLaunches) return {};
  launches.time = in.onPath([](const PathSegment& segment) {
                      const bool isHostTime = segment.kind == PathKind::Host || segment.kind == PathKind::Launch ||
                                              segment.kind == PathKind::Call;
                      return (isHostTime && !segment.isOwnWork) || segment.kind == PathKind::Queue;
                    }).time;
  Fix fix{.action = "Launch the kernels as a CUDA graph",
          .message = fmt::format("Launching {} one by one takes {} of the critical path.",
                                 formatCount(launches.count, "kernel"), formatDuration(launches.time)),
          .evidence = launches,
          .changes = {{ChangeKind::Graph}}};
  if (const std::int64_t pieces = tooManyPieces(in); pieces > 0) {
    fix.action = "Batch the work into fewer launches, or first remove the waits between them";
    fix.message += fmt::format(" Waits for the GPU cut {} into {}.", in.graph.window.steps > 0 ? "a step" : "the run",
                               formatCount(pieces, "piece"));
    fix.advice =
        "A CUDA graph cannot hold those waits. Work on many items in one launch, or keep the values that the host "
        "waits for on the GPU, and then capture the step.";
  }
  return fix;
}

Fixes shortKernels(const RuleInput& in) {
  if (std::optional<Fix> fix = underOneJit(in)) return {std::move(*fix)};
  return {asGraph(in), asOneBatch(in)};
}

}  // namespace

Rule shortKernelsRule() {
  return {
      .code = "short_kernels",
      .bound = Bound::Launches,
      .cites =
          "The cost of launching on the path, where that has 50 launches; 10 programs of JAX in a step, under 2 ms "
          "apart; or 16 equal products in a row that each fill at most half the SMs",
      .replay = "`--graph '*'`; for those of JAX, no host work either; the products as one launch that fills the SMs",
      .findFixes = shortKernels,
      .advice =
          {"Launching is the limit here: merge kernels, or replay them as a CUDA graph, whose sizes and addresses "
           "must stay the same.",
           "Launching is the limit here: fuse kernels (torch.compile), or replay them as a CUDA graph "
           "(mode=\"reduce-overhead\"), which needs fixed shapes and more memory.",
           "Launching is the limit here: put more of the work under one jax.jit, with lax.scan or vmap for loops.",
           "Launching is the limit here: work on whole arrays instead of looping, fuse operators (cupy.fuse), or "
           "capture the stream as a graph."},
      .hasPlace = false,
      .yieldsTo = {"unfused_optimizer", "small_copies"}};
}

}  // namespace warpline
