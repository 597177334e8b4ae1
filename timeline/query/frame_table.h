#pragma once

#include <unordered_map>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

/// The distinct frames of one trace, each parsed once, and its recorded stacks as lists of those. It looks into the
/// trace.
class FrameTable {
 public:
  /// O(names + attributes) the first time; it is then kept with the trace.
  [[nodiscard]] static const FrameTable& of(const Trace& trace, const Job& job);
  FrameTable(const Trace& trace, const Job& job);

  /// For the name of a Python frame or a sampled frame.
  [[nodiscard]] const StackFrame& frameNamed(NameId name) const { return frames_[ofName_.at(name)]; }
  /// For an attribute that is a stack. Innermost first.
  [[nodiscard]] std::vector<StackFrame> stack(AttributeId id) const;

 private:
  std::vector<StackFrame> frames_;
  std::unordered_map<NameId, std::uint32_t> ofName_;
  std::unordered_map<AttributeId, std::vector<std::uint32_t>> stacks_;
};

}  // namespace warpline
