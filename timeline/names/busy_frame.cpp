#include "timeline/names/busy_frame.h"

#include <algorithm>

namespace warpline {

bool isComprehension(const StackFrame& frame) {
  const std::string_view name = frame.shortFunction();
  return name == "<genexpr>" || name == "<listcomp>" || name == "<dictcomp>" || name == "<setcomp>";
}

std::optional<std::size_t> busyFrameOf(std::vector<StackFrame> frames) {
  std::ranges::reverse(frames);
  markKernelStubs(frames);
  for (StackFrame& frame : frames) {
    if (isComprehension(frame)) frame.owner = FrameOwner::Framework;
  }
  const StackFrame* own = innermostOwn(frames);
  return own == nullptr ? std::nullopt : std::optional<std::size_t>(&frames.back() - own);
}

}  // namespace warpline
