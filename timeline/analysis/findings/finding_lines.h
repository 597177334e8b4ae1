#pragma once

#include <optional>
#include <string>

#include "timeline/analysis/findings/rules.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

/// Where in the user's code the evidence of a finding lies.
struct FindingLine {
  StackFrame frame;
  /// "It is launched at train.py:88, in step."
  std::string sentence;
};

/// Nothing where the trace has no stack for it.
[[nodiscard]] std::optional<FindingLine> lineOfEvidence(const ReportRequest& request, TraceId id, const Cost& evidence,
                                                        const Job& job);

}  // namespace warpline
