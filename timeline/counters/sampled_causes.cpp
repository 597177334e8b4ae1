#include "timeline/counters/sampled_causes.h"

#include <fmt/format.h>

#include <cmath>

#include "timeline/base/units.h"

namespace warpline {
namespace {

SampleProfile::Share bothOf(const SampleProfile::Share& one, const SampleProfile::Share& other) {
  return {one.percent + other.percent, one.percent >= other.percent ? one.place : other.place};
}

}  // namespace

std::vector<KernelVerdict::Reason> sampledCausesOf(const SampleProfile& samples, const KernelCounters& counters,
                                                   const KernelShape& shape) {
  using enum InstructionKind;
  // Every kernel has some of each, so a cause must have this much of its warps' time.
  constexpr double kLeastPercent = 30;
  // No kernel gets further than this towards the bandwidth of DRAM.
  constexpr double kMostDramPercent = 90;
  std::vector<KernelVerdict::Reason> reasons;
  // `left` is the part of the cause's time that its usual fix still takes.
  const auto add = [&](SlowCause cause, const SampleProfile::Share& share, std::string_view what, double left) {
    if (share.percent < kLeastPercent) return;
    const double factor =
        std::max(1 - (1 - left) * share.percent / 100, counters.dramPercent.value_or(0) / kMostDramPercent);
    reasons.push_back({cause,
                       fmt::format("{} of its warps' time goes to {}", formatPercent(std::round(share.percent)), what),
                       factor, share.place});
  };
  add(SlowCause::Atomics, bothOf(samples.of(GlobalAtomic), samples.of(SharedAtomic)), "atomics", 0.05);
  if (samples.of(Fp64Conversion).percent > 0 && !shape.takesDoubles)
    add(SlowCause::Fp64, bothOf(samples.of(Fp64Conversion), samples.of(Fp64)), "doubles that it makes of floats", 0.1);
  // Wider accesses gain nothing where they are scattered, or where arithmetic is the limit.
  if (counters.usedBytesPercent().value_or(100) > 50 && counters.compute.value_or(Throughput()).percent < 60)
    add(SlowCause::NarrowAccess, samples.of(NarrowAccess), "accesses of one or two bytes", 0.25);
  add(SlowCause::Barrier, samples.atBarriers, "idling at a barrier while a few of them work", 0.2);
  add(SlowCause::SlowInstructions, samples.of(SlowMath), "divisions and precise functions", 0.1);
  if (!counters.localPercent)
    add(SlowCause::LocalMemory, samples.of(LocalAccess), "local memory, for spilled registers or indexed arrays", 0);
  return reasons;
}

}  // namespace warpline
