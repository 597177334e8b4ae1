#pragma once

#include "timeline/analysis/diagnosis/diagnosis.h"

namespace warpline {

struct RunVerdict {
  Bound bound = Bound::Unknown;
  std::string text;
};

/// Puts the first finding into words: its fix, its place and its gain. Where no finding is large enough, it says what
/// fills the time, or why the trace cannot tell.
[[nodiscard]] RunVerdict verdictOf(const RuleInput& in, const Diagnosis& diagnosis);

}  // namespace warpline
