#pragma once

#include <string>

#include "timeline/table/report_request.h"

namespace warpline {

enum class StepKind : std::uint8_t { Ordinary, Typical, WarmUp, Outlier };

inline constexpr auto kStepKindKeys = std::to_array<std::string_view>({"ordinary", "typical", "warm_up", "outlier"});
inline constexpr auto kStepKindTitles = std::to_array<std::string_view>({"", "typical", "warm-up", "outlier"});

struct Step {
  /// On the trace's clock.
  TimeRange span;
  /// EventId::None for a step that was found in the sequence of kernels.
  EventId range = EventId::None;
  /// For such a step, whose kernels they were.
  GpuId gpu = GpuId::None;
  StepKind kind = StepKind::Ordinary;
};

/// The repeating step of a run. docs/idle.md says how it is found.
struct Steps {
  TraceId trace{};
  /// The row of the ranges, or the stream whose kernels repeat.
  RowId row = RowId::None;
  /// The family of the ranges' names, or empty.
  std::string name;
  /// By time. Empty where nothing repeats; otherwise exactly one is typical.
  std::vector<Step> all;

  [[nodiscard]] const Step& typical() const { return *std::ranges::find(all, StepKind::Typical, &Step::kind); }
  /// Those after the warm-up.
  [[nodiscard]] std::span<const Step> steady() const {
    return {std::ranges::partition_point(all, [](const Step& step) { return step.kind == StepKind::WarmUp; }),
            all.end()};
  }
};

/// O(events) the first time; the result is then kept with the trace.
[[nodiscard]] Steps findSteps(const Trace& trace, TraceId id, const Job& job);
/// Of the first trace that has any, among those of the scope's side. The rest of the scope is ignored.
[[nodiscard]] Steps findSteps(const ReportRequest& request, const Job& job);

inline constexpr const char* kNoWarmUp = "No step repeats in this trace, so it has no warm-up to leave out.";

/// When the first step after the warm-up starts, on the shared clock. Nothing where there are no steps.
[[nodiscard]] std::optional<Time> warmUpEnd(const ReportRequest& request, const Job& job);
/// The scope's time from then on. Throws an InputError where there are no steps.
[[nodiscard]] TimeRange withoutWarmUp(const ReportRequest& request, const Job& job);

}  // namespace warpline
