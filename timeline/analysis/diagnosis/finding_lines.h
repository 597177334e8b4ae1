#pragma once

#include <optional>
#include <string>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

/// Where in the user's code the evidence of a finding lies.
struct FindingLine {
  StackFrame frame;
  /// "at train.py:88", or "before train.py:88" for host work.
  std::string place;
  /// "The most time is in work launched at train.py:88."
  std::string sentence;
  /// The longest instance at that line.
  Evidence::Instance example;
};

/// The line that has the most time of the evidence. Nothing where the trace has no stack for it.
[[nodiscard]] std::optional<FindingLine> lineOfEvidence(const ReportRequest& request, const Evidence& evidence,
                                                        const Job& job);

}  // namespace warpline
