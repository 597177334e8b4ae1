#include <fmt/format.h>

#include <set>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

// A framework that runs operators one by one leaves long runs of passes over tensors. A run that repeats itself for
// tensors of several sizes is a loop over a model's parameters. In the others, each kernel is taken to feed the next.

using Passes = std::span<const Work>;

struct TensorLoop {
  Passes kernels;
  /// The kernels for one tensor.
  std::size_t period = 0;
};

struct SplitPasses {
  std::vector<TensorLoop> loops;
  std::vector<Passes> chains;
};

/// The stretch at the start of `run` that repeats a few kernels many times, or an empty one.
TensorLoop repeatsAtStart(Passes run) {
  constexpr std::size_t kLongestPeriod = 24;
  constexpr std::size_t kFewestRepeats = 12;
  for (std::size_t period = 1; period <= kLongestPeriod && period * kFewestRepeats <= run.size(); ++period) {
    std::size_t length = period;
    while (length < run.size() && run[length].name == run[length - period].name) ++length;
    if (length >= period * kFewestRepeats) return {run.first(length - length % period), period};
  }
  return {};
}

bool hasSeveralSizes(const RuleInput& in, const TensorLoop& loop) {
  const auto gridOf = [&](const Work& work) {
    return in.traces[work.event.trace].launchOf(in.traces.event(work.event)).grid;
  };
  for (std::size_t i = loop.period; i < loop.kernels.size(); ++i) {
    if (gridOf(loop.kernels[i]) != gridOf(loop.kernels[i - loop.period])) return true;
  }
  return false;
}

SplitPasses splitPasses(const RuleInput& in) {
  SplitPasses split;
  for (const Passes run : runsOf(in.streams, WorkRole::Pass)) {
    std::size_t chainStart = 0;
    for (std::size_t i = 0; i < run.size();) {
      in.job.poll(i);
      const TensorLoop loop = repeatsAtStart(run.subspan(i));
      if (!loop.kernels.empty() && hasSeveralSizes(in, loop)) {
        split.chains.push_back(run.subspan(chainStart, i - chainStart));
        split.loops.push_back(loop);
        chainStart = i + loop.kernels.size();
      }
      i += std::max<std::size_t>(loop.kernels.size(), 1);
    }
    split.chains.push_back(run.subspan(chainStart));
  }
  std::erase_if(split.chains, [](Passes chain) { return chain.empty(); });
  return split;
}

/// Adam and its kin divide by a running mean, which little else does.
bool hasStepOfAdam(const RuleInput& in, Passes kernels) {
  return std::ranges::any_of(kernels, [&](const Work& work) {
    const std::string_view name = in.traces.fullName(work.name);
    return contains(name, "addcdiv") || (contains(name, "PointwiseOpScalar") && contains(name, "divides"));
  });
}

Fixes unfusedOptimizer(const RuleInput& in) {
  // What a fused optimizer takes of the time of its separate kernels.
  constexpr Estimate kFusedAdam{0.25, 0.38, 0.45};
  constexpr Estimate kFusedOther{0.4, 0.7, 1};
  // A fused optimizer still visits each tensor on the host, for about an eighth of what its launches took.
  constexpr std::size_t kLaunchesForOne = 8;
  if (in.framework() != Framework::PyTorch) return {};
  FixedWork looped(in);
  bool isAdam = false;
  for (const TensorLoop& loop : splitPasses(in).loops) {
    const bool hasAdam = hasStepOfAdam(in, loop.kernels.first(loop.period));
    looped.replace(loop.kernels, (hasAdam ? kFusedAdam : kFusedOther) * timeOf(loop.kernels).real(),
                   loop.kernels.size() / kLaunchesForOne);
    isAdam = isAdam || hasAdam;
  }
  FixedWork listed(in);
  for (const Passes run : runsOf(in.streams, WorkRole::ListPass)) {
    if (hasStepOfAdam(in, run))
      listed.replace(run, kFusedAdam * timeOf(run).real(), (run.size() + kLaunchesForOne - 1) / kLaunchesForOne);
  }
  return {
      looped.fix(isAdam ? "Use a fused optimizer" : "Update all the tensors at once instead of one by one",
                 fmt::format("A loop runs the same few operators for one tensor after another, in {} that take {}.",
                             formatCount(looped.evidence().count, "kernel"), formatDuration(looped.evidence().time)),
                 "The fused update"),
      listed.fix("Use a fused optimizer",
                 fmt::format("The optimizer passes over all parameters once for each of its operators, for {}.",
                             formatDuration(listed.evidence().time)),
                 "The fused update")};
}

/// A backward pass casts and sums unrelated tensors one after another. Only a formula has three large operators that
/// differ and that are not casts or copies.
bool isFormula(const RuleInput& in, Passes chain, Duration longest) {
  constexpr std::size_t kFewestOperators = 3;
  std::set<SharedName> names;
  for (const Work& work : chain) {
    if (work.time() >= longest / 8) names.insert(work.name);
  }
  std::erase_if(names, [&](SharedName name) { return containsAny(in.traces.fullName(name), {"copy", "Fill"}); });
  return names.size() >= kFewestOperators;
}

/// Few formulas have more than two dozen operators. A longer chain is the rounds of a loop, which are fused one by one.
std::vector<Passes> formulasOf(Passes chain) {
  constexpr std::size_t kMostOperators = 24;
  const std::size_t period = repeatsAtStart(chain).period;
  const std::size_t length = period > 0 ? period : kMostOperators;
  std::vector<Passes> formulas;
  for (std::size_t i = 0; i < chain.size(); i += length)
    formulas.push_back(chain.subspan(i, std::min(length, chain.size() - i)));
  return formulas;
}

Fixes elementwiseChains(const RuleInput& in) {
  // A fused kernel moves about the bytes of the chain's longest, and adds this part of the others for their arithmetic.
  constexpr double kArithmetic = 0.04;
  FixedWork fixed(in);
  std::int64_t count = 0;
  for (const Passes whole : splitPasses(in).chains) {
    for (const Passes chain : formulasOf(whole)) {
      const Duration longest = std::ranges::max(chain, {}, &Work::time).time();
      if (!isFormula(in, chain, longest)) continue;
      const double rest = (timeOf(chain) - longest).real();
      // At worst it has as many inputs and outputs again.
      const Estimate added{0, kArithmetic * rest, std::min(rest, longest.real() + kArithmetic * rest)};
      fixed.replace(chain, Estimate::exactly(longest.real()) + added);
      ++count;
    }
  }
  const Evidence kernels = fixed.evidence();
  Fix fix = fixed.fix("Fuse the elementwise operators",
                      fmt::format("{} ran back to back, in {}, for {}. If each feeds the next, a chain needs to pass "
                                  "over memory only once.",
                                  formatCount(kernels.count, "elementwise kernel"),
                                  formatCount(in.graph.window.scaledUp(count), "chain"), formatDuration(kernels.time)),
                      "Each fused chain");
  if (std::ranges::count(in.kernelsWith({"triton_poi_fused", "triton_red_fused"}), true) > 0)
    fix.advice =
        "They lie outside what torch.compile has compiled. Take them in, or find the graph break before them "
        "with TORCH_LOGS=graph_breaks.";
  return {fix};
}

}  // namespace

Rule unfusedOptimizerRule() {
  return {
      .code = "unfused_optimizer",
      .bound = Bound::Launches,
      .cites =
          "PyTorch's elementwise kernels, repeated for 12 or more tensors of several sizes; or Adam's foreach kernels",
      .replay = "An eighth of the launches, with 0.25 to 0.45 of the time for Adam, and else 0.4 to 1",
      .findFixes = unfusedOptimizer,
      .advice = {"Give the optimizer fused=True, or foreach=True where it lacks that. In a loop of your own, use the "
                 "torch._foreach_ functions. Results may differ in the last digits."}};
}

Rule elementwiseChainsRule() {
  return {
      .code = "elementwise_chains",
      .bound = Bound::Kernels,
      .cites =
          "Elementwise kernels and reductions of PyTorch, CuPy, JAX or Thrust in a row, with three different large "
          "ones",
      .replay = "For every 24, one kernel of one to two times the longest, plus up to 4 % of the others",
      .findFixes = elementwiseChains,
      .advice = {"Do the whole formula in one kernel: one thrust::transform over a zip_iterator, or transform_reduce.",
                 "Put them in a function under torch.compile. Its first call compiles, and so does each new shape.",
                 "Put them in a function under jax.jit. Its first call compiles, and so does each new shape.",
                 "Put them in a function under cupy.fuse, or write one cupy.ElementwiseKernel."}};
}

}  // namespace warpline
