#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

/// The lines of code that allocated the blocks of one trace, with each distinct stack parsed once. It looks into the
/// trace.
class BlockLines {
 public:
  struct Line {
    /// "train.py:88", or why there is no line.
    std::string title;
    StackFrame frame;
  };

  /// O(allocations) the first time; it is then kept with the trace.
  [[nodiscard]] static const BlockLines& of(const Trace& trace, const Job& job);
  BlockLines(const Trace& trace, const Job& job);

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  /// A position in lines(): the innermost frame of the user's own code.
  [[nodiscard]] std::uint32_t lineOf(const Allocation& block) const { return stacks_.at(block.stack).line; }
  /// A number for the frames outside any module, backward pass, optimizer or constructor, so that a whole forward pass
  /// has one site, however many layers it has. Nothing where the block has no frames.
  [[nodiscard]] std::optional<std::uint32_t> siteOf(const Allocation& block) const {
    return stacks_.at(block.stack).site;
  }

 private:
  struct Stack {
    std::uint32_t line = 0;
    std::optional<std::uint32_t> site;
  };

  std::vector<Line> lines_;
  std::unordered_map<NameId, Stack> stacks_;
};

/// The innermost frame of the user's own code, or else of a library, or else of all. Its line is 0 if there is none.
[[nodiscard]] StackFrame allocatingFrameOf(std::span<const StackFrame> frames);

}  // namespace warpline
