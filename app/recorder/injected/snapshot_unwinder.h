#pragma once

#include <memory>
#include <span>

#include "app/recorder/injected/stack_snapshot.h"

namespace warpline::injected {

/// Finds the calls in a snapshot of another thread, with libunwind. A bad stack or a library that is being unloaded
/// cuts the result short, and does no other harm. One thread at a time.
class SnapshotUnwinder {
 public:
  /// Null if libunwind is not installed.
  [[nodiscard]] static std::unique_ptr<SnapshotUnwinder> load();
  virtual ~SnapshotUnwinder() = default;

  /// Innermost first. Each is one past an instruction of its frame, as a return address is.
  [[nodiscard]] virtual std::span<void* const> unwind(const StackSnapshot& snapshot, std::span<void*> room) = 0;
  /// Call this when libraries have been loaded or unloaded.
  virtual void forgetCode() = 0;
};

}  // namespace warpline::injected
