#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace warpline::injected {

/// Reads the calling thread's Python frames from CPython's memory. It does not take the GIL, which could deadlock, and
/// calls nothing that allocates: a thread's frames cannot change while it is here. Python 3.9 to 3.14 with the GIL are
/// known, and any other gives no frames.
class PythonFrames {
 public:
  static constexpr std::size_t kMostFrames = 128;

  struct Frame {
    const std::byte* code;
    /// These tell a code object from an earlier one at its address.
    const void* file;
    const void* function;
    /// In bytes.
    std::int64_t instruction;
  };

  struct Place {
    std::string file;
    std::string function;
    int line = 0;
  };

  /// Looks for an interpreter in this process.
  PythonFrames();

  /// What the interpreter calls its version, if there is one and its frames cannot be read. Otherwise empty.
  [[nodiscard]] const std::string& unknownVersion() const { return unknownVersion_; }
  /// Innermost first, as many as fit.
  [[nodiscard]] std::span<const Frame> take(std::span<Frame> room) const;
  /// For a frame that the calling thread is still in.
  [[nodiscard]] Place placeOf(const Frame& frame) const;

  struct Layout;

 private:
  [[nodiscard]] std::string textOf(const void* string) const;

  const Layout* layout_ = nullptr;
  std::string unknownVersion_;
  const std::byte* (*threadState_)() = nullptr;
  int (*lineOf_)(const void*, int) = nullptr;
  std::ptrdiff_t (*lengthOf_)(const void*) = nullptr;
  std::uint32_t (*characterOf_)(const void*, std::ptrdiff_t) = nullptr;
  const void* codeType_ = nullptr;
};

}  // namespace warpline::injected
