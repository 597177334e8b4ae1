#pragma once

#include "timeline/analysis/steps/step.h"
#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

/// The steps that the program has marked with ranges, not yet classified.
[[nodiscard]] Steps stepsOfRanges(const Trace& trace, const Job& job);

/// Each range or operator of that name or family, in the lane that has the most of them.
[[nodiscard]] Steps stepsOfRangesNamed(const Trace& trace, std::string_view name, const Job& job);

/// Whether ranges or Python frames mark about that many different layers of a model.
[[nodiscard]] bool marksLayers(const Trace& trace, std::size_t count, const Job& job);

/// The steps of a family of ranges in one lane, at the GPU's pace.
[[nodiscard]] std::vector<Step> stepsIn(const Trace& trace, const Lane& lane, std::string_view family, const Job& job);

}  // namespace warpline
