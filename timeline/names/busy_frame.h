#pragma once

#include <optional>
#include <vector>

#include "timeline/names/stack_frame.h"

namespace warpline {

/// Python gives these a frame, but their authors think of them as a part of the function around them.
[[nodiscard]] bool isComprehension(const StackFrame& frame);

/// The position of the frame that a thread's time goes to, among frames that come outermost first: the innermost
/// function of the user's own code, or else of a library.
[[nodiscard]] std::optional<std::size_t> busyFrameOf(std::vector<StackFrame> frames);

}  // namespace warpline
