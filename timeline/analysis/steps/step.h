#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "timeline/base/ids.h"
#include "timeline/base/time.h"
#include "timeline/names/range_family.h"

namespace warpline {

enum class StepKind : std::uint8_t { Ordinary, Typical, WarmUp, Outlier };
inline constexpr auto kStepKindKeys = std::to_array<std::string_view>({"ordinary", "typical", "warm_up", "outlier"});
inline constexpr auto kStepKindTitles = std::to_array<std::string_view>({"", "typical", "warm-up", "outlier"});
inline constexpr auto kStepPhaseKeys = std::to_array<std::string_view>({"", "prefill", "decode", "mixed"});

struct Step {
  /// On the trace's clock. It lasts until the GPU has done its work, and begins no sooner than the step before ends.
  TimeRange span;
  /// EventId::None for a step that was found in the GPU's work.
  EventId range = EventId::None;
  /// For such a step, whose work it was; and its graph, if that was recorded without kernels.
  GpuId gpu = GpuId::None;
  EventId graph = EventId::None;
  StepKind kind = StepKind::Ordinary;
  StepPhase phase = StepPhase::None;
  /// The recorder measured counters in it, so it did not take its usual time.
  bool isMeasured = false;
  /// The records of some of its kernels are missing.
  bool lacksKernels = false;
  /// Something happened in it, or in the pause after it, that no other step has, such as a checkpoint.
  bool isOneOff = false;
  /// From its start to that of the next step.
  Duration period;

  /// Whether it counts toward the step time.
  [[nodiscard]] bool isSteady() const { return kind != StepKind::WarmUp && !isMeasured && !lacksKernels && !isOneOff; }
  [[nodiscard]] Time middle() const { return span.start + span.length() / 2; }
};

enum class StepSource : std::uint8_t { User, Ranges, GraphLaunches, Kernels };
inline constexpr auto kStepSourceKeys = std::to_array<std::string_view>({"user", "ranges", "graphs", "kernels"});

/// A loop of a run other than the one whose steps were taken.
struct OtherLoop {
  /// The kernel or copy that takes the most time in it.
  NameId heaviest = NameId::None;
  Duration time;
};

/// The repeating step of a run. docs/diagnosis-reference.md says how it is found.
struct Steps {
  TraceId trace{};
  StepSource source = StepSource::Ranges;
  /// The row of the ranges, or the stream whose work repeats.
  RowId row = RowId::None;
  /// The family of the ranges' names, or empty.
  std::string name;
  /// By time. Empty where nothing repeats; otherwise exactly one of each phase is typical.
  std::vector<Step> all;
  /// The phase that has the most steps.
  StepPhase mainPhase = StepPhase::None;
  /// The longest first.
  std::vector<OtherLoop> otherLoops;
  /// The steps are what the run is about, and not one of several phases.
  bool areTheRun = false;

  /// The program did not mark them.
  [[nodiscard]] bool areInferred() const {
    return source == StepSource::GraphLaunches || source == StepSource::Kernels;
  }
  /// Some step must have that phase.
  [[nodiscard]] const Step& typical(StepPhase phase) const {
    return *std::ranges::find_if(
        all, [phase](const Step& step) { return step.kind == StepKind::Typical && step.phase == phase; });
  }
  [[nodiscard]] const Step& typical() const { return typical(mainPhase); }
  [[nodiscard]] std::span<const Step> afterWarmUp() const {
    return {std::ranges::partition_point(all, [](const Step& step) { return step.kind == StepKind::WarmUp; }),
            all.end()};
  }
};

using StepsPtr = std::shared_ptr<const Steps>;

/// The lower one, so that it is one of the values. There must be some.
template <typename T>
[[nodiscard]] T medianOf(std::vector<T> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace warpline
