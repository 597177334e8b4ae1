#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "app/recorder/injected/process_memory.h"
#include "app/recorder/injected/python_layout.h"

namespace warpline::injected {

/// Reads Python frames from CPython's memory. It does not take the GIL, which could deadlock, and runs no code of the
/// interpreter. `Memory` is StableMemory for the calling thread's own frames, and CopiedMemory for those of another.
class PythonFrames {
 public:
  static constexpr std::size_t kMostFrames = 128;

  struct Frame {
    Address code;
    /// These tell a code object from an earlier one at its address.
    Address file;
    Address function;
    /// In bytes.
    std::int64_t instruction;
  };

  struct Place {
    std::string file;
    std::string function;
    int line = 0;

    friend auto operator<=>(const Place&, const Place&) = default;
  };

  explicit PythonFrames(const PythonLayout& layout);

  /// The state of the calling thread, or 0 if it has none.
  [[nodiscard]] Address ownState() const { return addressOf(ownState_()); }
  /// The frames of the thread with that state, innermost first, as many as fit. There are none if the thread has
  /// changed them during the walk.
  template <typename Memory>
  [[nodiscard]] std::optional<std::span<const Frame>> take(Memory& memory, Address state, std::span<Frame> room) const;
  template <typename Memory>
  [[nodiscard]] Place placeOf(Memory& memory, const Frame& frame) const;

 private:
  const PythonLayout& layout_;
  const void* (*ownState_)();
  Address codeType_;
};

}  // namespace warpline::injected
