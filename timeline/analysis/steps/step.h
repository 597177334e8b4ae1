#pragma once

#include <algorithm>
#include <array>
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
};

enum class StepSource : std::uint8_t { Ranges, GraphLaunches, Kernels };

/// The repeating step of a run. docs/idle.md says how it is found.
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

  /// Some step must have that phase.
  [[nodiscard]] const Step& typical(StepPhase phase) const {
    return *std::ranges::find_if(
        all, [phase](const Step& step) { return step.kind == StepKind::Typical && step.phase == phase; });
  }
  [[nodiscard]] const Step& typical() const { return typical(mainPhase); }
  /// Those after the warm-up.
  [[nodiscard]] std::span<const Step> steady() const {
    return {std::ranges::partition_point(all, [](const Step& step) { return step.kind == StepKind::WarmUp; }),
            all.end()};
  }
};

}  // namespace warpline
