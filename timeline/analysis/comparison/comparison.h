#pragma once

#include <numeric>

#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/steps/step.h"
#include "timeline/model/idle_cause.h"
#include "timeline/table/counter_fields.h"

namespace warpline {

/// A sum over the steps of each phase.
using ByPhase = std::array<double, kStepPhaseKeys.size()>;

/// One run of a comparison.
struct Run {
  /// With the run's side in its scope. The totals are about `request`, and all that is given per step about `steady`.
  ReportRequest request;
  ReportRequest steady;
  StepsPtr found;
  Duration kernelTime;
  /// From the first kernel of the scope to the last, unless both runs have steps.
  Duration wallTime;
  /// The steady steps, on all threads that have them; 0 where the runs are compared whole.
  std::int64_t steps = 0;
  ByPhase stepCounts{};
  ByPhase kernelTimeInSteps{};
  ByPhase stepTime{};
  /// What one step of each phase counts for in a mean, so that both runs have the same mix of phases.
  ByPhase weights{};

  [[nodiscard]] double perStep(const ByPhase& sums) const {
    return std::inner_product(sums.begin(), sums.end(), weights.begin(), 0.0);
  }
};

/// One kernel in one run, or several of a library that stand in for each other.
struct KernelInRun {
  /// Of several, the name and the target are those of one, and the quantiles are unknown.
  KernelRow figures;
  /// The standard deviation of its launches about the mean of their own configuration.
  double spread = 0;
  ByPhase timeInSteps{};
  ByPhase countInSteps{};
  std::int64_t kernels = 1;
  /// Of its heaviest configuration that has any.
  std::optional<JudgedKernel> counters;
  /// How many times as much local memory the driver had reserved for it as for any kernel of its run.
  double localPoolGrowth = 1;
};

enum class KernelTrend : std::uint8_t { Same, Noise, Slower, Faster, New, Gone };

/// A kernel of both runs, or of one.
struct KernelChange {
  std::optional<KernelInRun> before;
  std::optional<KernelInRun> after;
  /// In nanoseconds: of the time for each step where the runs differ in length, and else of the total.
  double change = 0;
  std::optional<double> changePercent;
  KernelTrend verdict = KernelTrend::Same;
  RowTarget target;
  /// A library has moved launches among the kernels of this row.
  bool isSwap = false;
  /// For a slower kernel: a key of kSlowCauses that is new to it, or empty.
  std::string_view likelyCause;
};

/// Infinite where there was nothing before.
[[nodiscard]] double growthPercentOf(double before, double after);

/// What changed between two runs.
struct Comparison {
  Run before;
  Run after;
  /// The largest change first.
  std::vector<KernelChange> kernels;
  /// Why the steps of the runs cannot be compared, so that the whole runs were; or empty.
  std::string mismatch;

  [[nodiscard]] bool haveSteps() const { return before.steps > 0 && after.steps > 0; }
  [[nodiscard]] bool differInLength() const { return haveSteps() && before.stepCounts != after.stepCounts; }
  /// All kernels' time: for each step where both runs have steps, and else in all.
  [[nodiscard]] double kernelTimeOf(const Run& run) const {
    return haveSteps() ? run.perStep(run.kernelTimeInSteps) : run.kernelTime.real();
  }
  [[nodiscard]] double growthPercent() const { return growthPercentOf(kernelTimeOf(before), kernelTimeOf(after)); }

  /// The phase whose step time grew the most.
  [[nodiscard]] StepPhase slowestPhase() const;
  /// The step time of that phase where both runs have steps, and else the whole run.
  [[nodiscard]] double stepTimeOf(const Run& run) const {
    return haveSteps() ? run.stepTime.at(indexOf(slowestPhase())) : run.wallTime.real();
  }
  [[nodiscard]] double stepGrowthPercent() const { return growthPercentOf(stepTimeOf(before), stepTimeOf(after)); }
};

/// Compares the two sides of `request` within its scope, which each run narrows for itself.
[[nodiscard]] Comparison compareRuns(const ReportRequest& request, const Job& job);

/// The idle time of the two runs.
struct IdleChange {
  std::array<double, kIdleCauses.size()> before{};
  std::array<double, kIdleCauses.size()> after{};
};

/// In nanoseconds: for each steady step where both runs have steps, and else in all.
[[nodiscard]] IdleChange compareIdle(const Comparison& runs, const Job& job);

}  // namespace warpline
