#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

/// The line of the user's own code that each kernel, copy and fill of one trace comes from.
struct SourceLines {
  /// The first stands for none.
  std::vector<StackFrame> lines{1};
  /// By EventId. Empty for a trace without stacks.
  std::vector<std::uint32_t> lineOfWork;
  /// See EventStack::hasFirstLines.
  bool hasFirstLines = false;
  /// A line that has nearly all the GPU's time says nothing, so the lines of the package that it calls stand for it.
  std::optional<StackFrame> opened;

  /// The frame that stands for a stack, whose frames come innermost first; or null.
  [[nodiscard]] const StackFrame* choose(std::span<const StackFrame> frames) const;

  [[nodiscard]] std::uint32_t positionOf(EventId work) const {
    return lineOfWork.empty() ? 0 : lineOfWork[indexOf(work)];
  }
  [[nodiscard]] const StackFrame& of(EventId work) const { return lines[positionOf(work)]; }
};

/// O(events) the first time, for a trace with stacks; they are then kept with the trace.
[[nodiscard]] const SourceLines& sourceLinesOf(const Trace& trace, const Job& job);

}  // namespace warpline
