#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

enum class FrameOwner : std::uint8_t {
  User,
  /// An installed package or a library, which may be all the code there is.
  Library,
  /// CUDA, nvcc's stubs, PyTorch, JAX, Python and the system.
  Framework,
  /// Stripped code of the program, or text of another form.
  Unknown,
};

/// One line of a stack. It looks into that text, which is "FILE(LINE): FUNCTION" as PyTorch writes it; or for code
/// without lines "MODULE(0xOFFSET): FUNCTION", where the function may be missing.
struct StackFrame {
  /// Empty without a line.
  std::string_view file;
  int line = 0;
  /// With its offset, where there is no file.
  std::string_view module;
  std::string_view function;
  FrameOwner owner = FrameOwner::Unknown;
  /// It is the host function that nvcc writes for a kernel, so its line is the kernel's definition.
  bool isKernelStub = false;

  /// "train.py:88", or "libapp.so+0x1a2b".
  [[nodiscard]] std::string place() const;
  /// The function, without those that it is defined in; or the module of code that has no name.
  [[nodiscard]] std::string_view shortFunction() const;
  /// "step (train.py:88)", or the function alone where there is no line.
  [[nodiscard]] std::string title() const;
  [[nodiscard]] bool isPython() const;
};

[[nodiscard]] StackFrame parseFrame(std::string_view text);
/// Sets StackFrame::isKernelStub, which goes by the frame within. The frames come innermost first.
void markKernelStubs(std::span<StackFrame> frames);
/// A frame on each line, innermost first. Analyses use the FrameTable of their trace instead.
[[nodiscard]] std::vector<StackFrame> parseStack(std::string_view text);
/// The innermost frame of the user's own code, or else of a library that has lines. Null if there is neither. Where
/// Python has called C++, that is a binding, whose lines do not count unless they are in a CUDA file.
[[nodiscard]] const StackFrame* innermostOwn(std::span<const StackFrame> frames);
/// The innermost frame of a library that has lines, by the same rule, or null.
[[nodiscard]] const StackFrame* innermostOfLibrary(std::span<const StackFrame> frames);

/// Both have no semicolon or line end, so that they can be joined into a stack.
[[nodiscard]] std::string sourceFrameText(std::string_view file, std::int64_t line, std::string_view function);
[[nodiscard]] std::string moduleFrameText(std::string_view module, std::uint64_t offset, std::string_view function);

}  // namespace warpline
