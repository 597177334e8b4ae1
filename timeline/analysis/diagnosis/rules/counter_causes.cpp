#include <fmt/format.h>

#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/table/counter_fields.h"

namespace warpline {
namespace {

template <SlowCause Cause>
Fixes measuredCause(const RuleInput& in) {
  const MeasuredKernels& measured = MeasuredKernels::of(in.traces);
  if (measured.all().empty()) return {};
  return fixesOfLaunches(
      in, kSlowCauses.at(indexOf(Cause)).action,
      [&](TraceId id, const Trace& trace, const Launch& launch) -> std::optional<LaunchSaving> {
        const MeasuredKernel* own = measured.find(id, static_cast<std::uint32_t>(&launch - trace.launches().data()));
        if (own == nullptr) return std::nullopt;
        for (const KernelVerdict::Reason& reason : judge(*own, trace, launch, in.request.assumedGpu).verdict.reasons) {
          if (reason.cause == Cause && reason.factor)
            return LaunchSaving{1 - *reason.factor,
                                fmt::format("could be up to {}: {}", describeSpeedup(*reason.factor), reason.evidence),
                                reason.place};
        }
        return std::nullopt;
      });
}

template <SlowCause Cause>
Rule ruleOfCause() {
  const SlowCauseInfo& info = kSlowCauses.at(indexOf(Cause));
  return {.code = info.key,
          .bound = Bound::Kernels,
          .cites = "[That cause in a kernel's counters or samples](counters.md#bounds-and-causes)",
          .replay = "Faster by the estimated gain",
          .findFixes = measuredCause<Cause>,
          .advice = {info.advice}};
}

}  // namespace

std::vector<Rule> counterRules() {
  using enum SlowCause;
  return {ruleOfCause<Uncoalesced>(), ruleOfCause<BankConflicts>(),   ruleOfCause<Divergence>(),
          ruleOfCause<Imbalance>(),   ruleOfCause<LocalMemory>(),     ruleOfCause<Atomics>(),
          ruleOfCause<Fp64>(),        ruleOfCause<NarrowAccess>(),    ruleOfCause<NoReuse>(),
          ruleOfCause<Barrier>(),     ruleOfCause<SlowInstructions>()};
}

}  // namespace warpline
