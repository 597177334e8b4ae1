#pragma once

#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/model/idle_cause.h"

namespace warpline {

/// One run of a comparison.
struct Run {
  /// With the run's side in its scope.
  ReportRequest request;
  Duration kernelTime;
  /// The steps after the warm-up, on all threads that have them; 0 where there are none.
  std::int64_t steps = 0;
  Duration kernelTimeInSteps;
  /// How long those steps took.
  Duration timeInSteps;
};

/// One kernel in one run.
struct KernelInRun {
  KernelRow figures;
  /// The standard deviation of its launches about the mean of their own configuration.
  double spread = 0;
  Duration timeInSteps;
};

enum class Verdict : std::uint8_t { Same, Noise, Slower, Faster, New, Gone };

/// A kernel of both runs, or of one.
struct KernelChange {
  std::optional<KernelInRun> before;
  std::optional<KernelInRun> after;
  /// In nanoseconds: of the time for each step where the runs differ in length, and else of the total.
  double change = 0;
  std::optional<double> changePercent;
  Verdict verdict = Verdict::Same;
  RowTarget target;
};

/// What changed between two runs.
struct Comparison {
  Run before;
  Run after;
  /// The largest change first.
  std::vector<KernelChange> kernels;

  [[nodiscard]] bool haveSteps() const { return before.steps > 0 && after.steps > 0; }
  [[nodiscard]] bool differInLength() const { return haveSteps() && before.steps != after.steps; }
  /// All kernels' time: for each step where both runs have steps, and else in all.
  [[nodiscard]] double kernelTimeOf(const Run& run) const {
    return haveSteps() ? run.kernelTimeInSteps.real() / static_cast<double>(run.steps) : run.kernelTime.real();
  }
  /// Of kernelTimeOf(). Infinite where there was none before.
  [[nodiscard]] double growthPercent() const;
};

enum class WarmUp : std::uint8_t { Included, LeftOut };

/// Compares the two sides of `request` within its scope. Each run has a warm-up of its own to leave out.
[[nodiscard]] Comparison compareRuns(const ReportRequest& request, WarmUp warmUp, const Job& job);

/// The idle time of the two runs.
struct IdleChange {
  std::array<double, kIdleCauses.size()> before{};
  std::array<double, kIdleCauses.size()> after{};
};

/// In nanoseconds: for each step after the warm-up where both runs have steps, and else in all.
[[nodiscard]] IdleChange compareIdle(const Comparison& runs, const Job& job);

}  // namespace warpline
