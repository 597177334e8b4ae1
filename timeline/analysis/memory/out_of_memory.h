#pragma once

#include <optional>
#include <string>

#include "timeline/model/trace.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

/// A request that PyTorch's allocator could not meet. It looks into the trace.
struct OutOfMemory {
  RowId gpu = RowId::None;
  /// On the trace's clock.
  Time time;
  StackFrame frame;
  /// These are in bytes. See kRequestedBytesKey.
  double requested = 0;
  double deviceFree = 0;
  double cached = 0;
  double largestCached = 0;
};

/// The last one in `during`, on one GPU's row or else on any. O(errors).
[[nodiscard]] std::optional<OutOfMemory> lastOutOfMemory(const Trace& trace, TimeRange during = kAllTime,
                                                         RowId gpu = RowId::None);

/// The error's line and its cause, with the figures that show the cause. `workingBytes` is the memory that was
/// allocated during the history and still alive at the error.
[[nodiscard]] std::string describeOutOfMemory(const OutOfMemory& error, double workingBytes);

}  // namespace warpline
