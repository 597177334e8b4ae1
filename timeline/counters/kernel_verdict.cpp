#include "timeline/counters/kernel_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "timeline/base/ids.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/counters/sampled_causes.h"

namespace warpline {
namespace {

using Reason = KernelVerdict::Reason;

constexpr double kNearLimitPercent = 80;
constexpr double kLimitingPercent = 60;
/// A unit that is used less than this is not what the kernel waits for.
constexpr double kMatteringPercent = 30;
/// An empty kernel takes about half of this, in nanoseconds.
constexpr double kTooShort = 5'000;

/// A kernel may take this much longer under the counters, which lowers its shares of every peak.
constexpr double kMostAddedByMeasuring = 4'000;

std::string roundPercent(double percent) { return formatPercent(percent < 20 ? percent : std::round(percent)); }

class KernelJudge {
 public:
  KernelJudge(const KernelCounters& counters, const KernelShape& shape, const SampleProfile* samples)
      : c_(counters),
        shape_(shape),
        samples_(samples),
        compute_(counters.compute.value_or(Throughput())),
        memory_(counters.memory.value_or(Throughput())),
        highest_(std::max(compute_.percent, memory_.percent)),
        bound_(findBound()) {}

  [[nodiscard]] KernelVerdict judge() const {
    KernelVerdict verdict{bound_};
    if (samples_ != nullptr) verdict.reasons = sampledCausesOf(*samples_, c_, shape_);
    // Threads that idle at a barrier have also left their warp, and finish early.
    const bool idles = std::ranges::count(verdict.reasons, SlowCause::Barrier, &Reason::cause) > 0;
    for (const std::optional<Reason>& reason : {uncoalesced(), bankConflicts(), idles ? std::nullopt : divergence(),
                                                imbalance(), localMemory(), noReuse(), smallGrid(), lowOccupancy()}) {
      if (reason) verdict.reasons.push_back(*reason);
    }
    constexpr double kLeastGain = 0.9;
    std::erase_if(verdict.reasons, [](const Reason& reason) { return reason.factor.value_or(0) > kLeastGain; });
    std::ranges::stable_sort(verdict.reasons, {}, [](const Reason& reason) { return reason.factor.value_or(1); });
    verdict.text = describe(verdict.reasons);
    return verdict;
  }

 private:
  [[nodiscard]] KernelBound findBound() const {
    const bool isComplete = compute_.isComplete && memory_.isComplete;
    if (highest_ < (isComplete ? kLimitingPercent : kNearLimitPercent))
      return isComplete && !isTooShortToTell() ? KernelBound::Latency : KernelBound::Unknown;
    // The load and store units count for both, so a tie goes to memory.
    return compute_.percent > memory_.percent + 1 ? KernelBound::Compute : KernelBound::Memory;
  }

  [[nodiscard]] bool isShort() const { return c_.nanoseconds && *c_.nanoseconds < kTooShort; }
  [[nodiscard]] bool isTooShortToTell() const {
    const double time = c_.nanoseconds.value_or(0);
    return time >= kTooShort && highest_ < kLimitingPercent &&
           highest_ * time / (time - kMostAddedByMeasuring) >= kLimitingPercent;
  }

  [[nodiscard]] bool waitsForMemory() const {
    return bound_ != KernelBound::Compute && !isShort() &&
           memory_.percent >= std::max(kMatteringPercent, compute_.percent - 1);
  }

  [[nodiscard]] StackFrame placeOf(InstructionKind kind) const {
    return samples_ == nullptr ? StackFrame() : samples_->of(kind).place;
  }

  /// With that share of the memory traffic, until instructions are the limit.
  [[nodiscard]] double withTraffic(double percent) const {
    return std::max(percent / 100, c_.issuePercent.value_or(0) / std::max(highest_, 1.0));
  }

  [[nodiscard]] std::optional<Reason> uncoalesced() const {
    // A gather of 16-byte elements uses half of each sector, and the load of its indices all.
    constexpr double kMostUsedPercent = 65;
    constexpr double kFewestSectors = 4;
    const auto wasteOf = [&](const std::optional<SectorUse>& use) {
      const bool isScattered =
          use && use->percent <= kMostUsedPercent &&
          (use->sectorsPerRequest ? *use->sectorsPerRequest > kFewestSectors : bound_ == KernelBound::Memory);
      return isScattered ? use->sectors * (100 - use->percent) : 0;
    };
    const double loads = wasteOf(c_.loads);
    const double stores = wasteOf(c_.stores);
    if (!waitsForMemory() || loads + stores == 0 || c_.localPercent > 50) return std::nullopt;
    const SectorUse in = c_.loads.value_or(SectorUse());
    const SectorUse out = c_.stores.value_or(SectorUse());
    const double used = 100 - (loads + stores) / (in.sectors + out.sectors);
    // A scattered sector is a request of its own to the L2, where neighboring ones share one.
    constexpr double kSectorsInLine = 4;
    return Reason{SlowCause::Uncoalesced,
                  fmt::format("only {} of the bytes {} are used", roundPercent((loads >= stores ? in : out).percent),
                              loads >= stores ? "loaded" : "stored"),
                  withTraffic(used / (memory_.unit == kL2Bandwidth ? kSectorsInLine : 1)),
                  placeOf(loads >= stores ? InstructionKind::GlobalLoad : InstructionKind::GlobalStore)};
  }

  [[nodiscard]] std::optional<Reason> bankConflicts() const {
    const double percent = std::min(c_.conflictPercent.value_or(0), 100.0);
    if (!waitsForMemory() || percent < kMatteringPercent || c_.l1Percent < 0.8 * memory_.percent) return std::nullopt;
    return Reason{
        SlowCause::BankConflicts,
        fmt::format("{} of its passes through shared memory are repeats for bank conflicts", roundPercent(percent)),
        std::max(withTraffic(100 - percent), c_.dramPercent.value_or(0) / highest_),
        placeOf(InstructionKind::SharedAccess)};
  }

  [[nodiscard]] std::optional<Reason> divergence() const {
    constexpr double kWarp = 32;
    // A block that does not fill its warps has idle threads without any branch.
    const auto threads = static_cast<double>(shape_.threads);
    const double most = threads > 0 ? threads / std::ceil(threads / kWarp) : kWarp;
    const double active = c_.activeThreads.value_or(most);
    if (bound_ == KernelBound::Memory || isShort() || compute_.percent < kMatteringPercent || active <= 0 ||
        active > 0.65 * most)
      return std::nullopt;
    return Reason{SlowCause::Divergence,
                  fmt::format("on average only {} of a warp's 32 threads {} active",
                              formatNumber(std::round(active * 10) / 10), std::round(active * 10) == 10 ? "is" : "are"),
                  std::max(active / most, memory_.percent / highest_),
                  samples_ == nullptr ? StackFrame() : samples_->lines.front().place};
  }

  [[nodiscard]] std::optional<Reason> imbalance() const {
    // Blocks that end sooner than this cannot be started fast enough to fill an SM, however even they are.
    constexpr double kShortestWave = 10'000;
    if (bound_ != KernelBound::Latency || !shape_.waves ||
        c_.nanoseconds.value_or(0) / std::max(std::ceil(*shape_.waves), 1.0) < kShortestWave)
      return std::nullopt;
    const double least = highest_ / 100;
    if (const double possible = shape_.possibleOccupancy.value_or(0),
        achieved = c_.achievedOccupancy.value_or(possible);
        achieved < possible / 2)
      return Reason{SlowCause::Imbalance,
                    fmt::format("it achieves {} of a possible {} occupancy, so some warps end long before the others",
                                roundPercent(achieved), roundPercent(possible)),
                    std::max(achieved / possible, least)};
    if (const double active = c_.activeSmPercent.value_or(100);
        shape_.blocks >= shape_.sms && active < kLimitingPercent)
      return Reason{SlowCause::Imbalance,
                    fmt::format("an SM is busy for only {} of its time, so some blocks end long before the others",
                                roundPercent(active)),
                    std::max(active / 100, least)};
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Reason> localMemory() const {
    const double percent = c_.localPercent.value_or(0);
    if (!waitsForMemory() || percent < kMatteringPercent) return std::nullopt;
    return Reason{SlowCause::LocalMemory,
                  fmt::format("{} of its traffic is to local memory, for spilled registers or indexed arrays",
                              roundPercent(percent)),
                  withTraffic(100 - percent), placeOf(InstructionKind::LocalAccess)};
  }

  [[nodiscard]] std::optional<Reason> noReuse() const {
    // A kernel with tiles in shared memory loads each byte a few dozen times too, but does not wait for that.
    const bool isSampled = samples_ != nullptr && samples_->hasCode();
    const double fewestTimes = isSampled ? 8 : 100;
    // Tiles made a matrix product four times as fast.
    constexpr double kWithTiles = 0.25;
    const double times = c_.loadsPerDramByte.value_or(0);
    if (bound_ != KernelBound::Memory || times < fewestTimes || c_.l1Percent < 0.8 * memory_.percent || uncoalesced() ||
        (isSampled && samples_->of(InstructionKind::GlobalLoad).percent < 50))
      return std::nullopt;
    constexpr double kMostTimes = 1000;
    return Reason{SlowCause::NoReuse,
                  times < kMostTimes
                      ? fmt::format("it loads each byte that comes from DRAM {} times", formatNumber(std::round(times)))
                      : "it loads the same bytes again and again",
                  std::max(kWithTiles, c_.dramPercent.value_or(0) / highest_), placeOf(InstructionKind::GlobalLoad)};
  }

  [[nodiscard]] std::optional<Reason> smallGrid() const {
    if (bound_ != KernelBound::Latency || shape_.blocks == 0) return std::nullopt;
    if (shape_.blocks < shape_.sms)
      return Reason{SlowCause::SmallGrid,
                    fmt::format("it has {} for {} SMs", formatCount(shape_.blocks, "block"), shape_.sms)};
    if (const double waves = shape_.waves.value_or(1); waves <= 0.5)
      return Reason{SlowCause::SmallGrid, fmt::format("its grid has only {} of the blocks that the GPU could hold",
                                                      roundPercent(100 * waves))};
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Reason> lowOccupancy() const {
    constexpr double kLowPercent = 25;
    const double theoretical = shape_.theoreticalOccupancy.value_or(100);
    if (bound_ != KernelBound::Latency || isShort() || shape_.isOfLibrary || shape_.waves.value_or(0) < 1 ||
        theoretical > kLowPercent)
      return std::nullopt;
    return Reason{SlowCause::LowOccupancy,
                  fmt::format("its occupancy of {} leaves few warps to hide the waiting", roundPercent(theoretical))};
  }

  [[nodiscard]] std::string describeBound() const {
    if (bound_ == KernelBound::Unknown) {
      if (!c_.compute && !c_.memory && samples_ != nullptr)
        return "It has samples, but no counters to tell what bounds it";
      if (!c_.compute || !c_.memory)
        return fmt::format("The counters cannot tell what bounds it, since its {} throughput was not measured",
                           c_.compute  ? "memory"
                           : c_.memory ? "compute"
                                       : "compute and memory");
      if (compute_.isComplete && memory_.isComplete)
        return fmt::format(
            "The counters cannot tell what bounds it. They show {} of compute and {} of memory throughput, but "
            "measuring adds a few microseconds to its time, which lowers both",
            roundPercent(compute_.percent), roundPercent(memory_.percent));
      return fmt::format(
          "The counters cannot tell what bounds it: those that were measured show at least {} of compute and {} of "
          "memory throughput",
          roundPercent(compute_.percent), roundPercent(memory_.percent));
    }
    if (bound_ == KernelBound::Latency)
      return fmt::format("Latency-bound, at only {} of compute and {} of memory throughput",
                         roundPercent(compute_.percent), roundPercent(memory_.percent));
    const bool isCompute = bound_ == KernelBound::Compute;
    const Throughput& busiest = isCompute ? compute_ : memory_;
    return fmt::format("{}-bound at {} of {}", isCompute ? "Compute" : "Memory", roundPercent(busiest.percent),
                       busiest.unit);
  }

  /// The causes that were looked for, as far as the figures allow.
  [[nodiscard]] std::string describeChecks() const {
    std::vector<std::string_view> checks;
    if (c_.loads) checks.emplace_back("scattered accesses");
    if (c_.conflictPercent) checks.emplace_back("bank conflicts");
    if (c_.activeThreads) checks.emplace_back("divergence");
    const bool hasCode = samples_ != nullptr && samples_->hasCode();
    if (c_.localPercent || hasCode) checks.emplace_back("local memory");
    if (hasCode)
      checks.insert(checks.end(), {"atomics", "doubles", "narrow accesses", "barriers", "slow instructions"});
    return checks.empty() ? "" : " These were checked, and none stands out: " + joined(checks, ", ") + ".";
  }

  /// Where no cause was found.
  [[nodiscard]] std::string remark() const {
    const std::vector<StallShare>& stalls = samples_ != nullptr ? samples_->reasons : c_.stalls;
    if (bound_ == KernelBound::Unknown && samples_ == nullptr) return {};
    if (isShort()) return " It is too short to fill the GPU.";
    if (bound_ == KernelBound::Latency || bound_ == KernelBound::Unknown) {
      if (stalls.empty() || stalls.front().percent < kMatteringPercent) return describeChecks();
      return fmt::format(" The largest part of its warps' time, {}, is “{}”.{}", roundPercent(stalls.front().percent),
                         stalls.front().title, describeChecks());
    }
    if (bound_ == KernelBound::Memory && !c_.loads) return " How well its accesses coalesce was not measured.";
    if (bound_ == KernelBound::Compute && !c_.activeThreads) return " Whether its threads diverge was not measured.";
    if (highest_ < kNearLimitPercent) return describeChecks();
    return bound_ == KernelBound::Memory ? " To be faster, it must move fewer bytes."
                                         : " To be faster, it must do less work, or use cheaper instructions.";
  }

  [[nodiscard]] std::string describe(const std::vector<Reason>& reasons) const {
    if (reasons.empty()) return describeBound() + "." + remark();
    std::vector<std::string_view> clauses(reasons.size());
    std::ranges::transform(reasons, clauses.begin(), &Reason::evidence);
    const Reason& first = reasons.front();
    const bool isAtLimit = bound_ == KernelBound::Compute || bound_ == KernelBound::Memory;
    std::string text = fmt::format("{}{} {}", describeBound(), isAtLimit ? ", but" : ":", joined(clauses, ", and "));
    // Where the bound is unknown, the cause is all that there is to say.
    if (bound_ == KernelBound::Unknown) text = "By its samples, " + joined(clauses, ", and ");
    if (bound_ == KernelBound::Unknown && samples_ == nullptr)
      text = describeBound() + ": " + joined(clauses, ", and ");
    text += first.place.line > 0 ? fmt::format(" ({}).", oneLine(first.place.place(), 80)) : ".";
    if (shape_.isOfLibrary)
      return text + (first.cause == SlowCause::SmallGrid
                         ? " A library chose that for a small problem."
                         : " Its code is a library's, so only other inputs can change that.");
    return text + " " + std::string(kSlowCauses.at(indexOf(first.cause)).advice);
  }

  const KernelCounters& c_;
  const KernelShape& shape_;
  const SampleProfile* samples_;
  Throughput compute_;
  Throughput memory_;
  double highest_;
  KernelBound bound_;
};

}  // namespace

std::vector<std::string> KernelVerdict::causeKeys() const {
  std::vector<std::string> keys(reasons.size());
  std::ranges::transform(reasons, keys.begin(),
                         [](const Reason& reason) { return kSlowCauses.at(indexOf(reason.cause)).key; });
  return keys;
}

KernelVerdict judgeKernel(const KernelCounters& counters, const KernelShape& shape, const SampleProfile* samples) {
  return KernelJudge(counters, shape, samples).judge();
}

std::string describeSpeedup(double factor) {
  constexpr double kMost = 100;
  const double times = std::min(1 / std::max(factor, 1e-9), kMost);
  return formatNumber(times < 3 ? std::round(times * 10) / 10 : std::round(times)) + " times as fast";
}

}  // namespace warpline
