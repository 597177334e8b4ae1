#include "app/recorder/injected/python_frames.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "timeline/base/text.h"

namespace warpline::injected {

/// Offsets into the structs of one version on a 64-bit system, or -1 where it has no such member.
struct PythonFrames::Layout {
  std::string_view version;
  /// In the thread's state; and in the C frame that lies there, where the version has one.
  int frame;
  int frameInCFrame;
  // In a frame.
  int previous;
  int code;
  int instruction;
  int owner;
  // In a code object.
  int file;
  int function;
  /// With this, a frame points to its instruction. Without it, the frame counts in `instructionBytes`.
  int bytecode;
  int instructionBytes;
};

namespace {

constexpr auto kPythonLayouts = std::to_array<PythonFrames::Layout>({
    {"3.9.", 24, -1, 24, 32, 104, -1, 104, 112, -1, 1},
    {"3.10.", 24, -1, 24, 32, 96, -1, 104, 112, -1, 2},
    {"3.11.", 56, 8, 48, 32, 56, 69, 112, 128, 184, 0},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 128, 192, 0},
    {"3.13.", 72, -1, 8, 0, 56, 70, 112, 128, 200, 0},
    {"3.14.", 72, -1, 8, 0, 56, 74, 112, 128, 208, 0},
});

template <typename Value = const std::byte*>
Value memberAt(const std::byte* object, int offset) {
  Value value{};
  std::memcpy(&value, object + offset, sizeof value);
  return value;
}

}  // namespace

PythonFrames::PythonFrames() {
  const auto find = [](auto& target, const char* name) {
    target = reinterpret_cast<std::remove_reference_t<decltype(target)>>(::dlsym(RTLD_DEFAULT, name));
    return target != nullptr;
  };
  const char* (*versionOf)() = nullptr;
  if (!find(versionOf, "Py_GetVersion")) return;
  const std::string version = versionOf();
  const std::string number = version.substr(0, version.find(' '));
  const auto* layout =
      std::ranges::find_if(kPythonLayouts, [&](const Layout& one) { return number.starts_with(one.version); });
  // Layouts change until a release, and with these builds.
  const bool isUsual = number.find_first_not_of("0123456789.") == std::string::npos &&
                       !contains(version, "free-threading") && ::dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount") == nullptr;
  if (layout != kPythonLayouts.end() && isUsual && find(threadState_, "PyGILState_GetThisThreadState") &&
      find(lineOf_, "PyCode_Addr2Line") && find(lengthOf_, "PyUnicode_GetLength") &&
      find(characterOf_, "PyUnicode_ReadChar") && find(codeType_, "PyCode_Type")) {
    layout_ = layout;
  } else {
    unknownVersion_ = oneLine(version.substr(0, version.find(" (")), 60);
  }
}

std::span<const PythonFrames::Frame> PythonFrames::take(std::span<Frame> room) const {
  // From this owner on, a frame only marks where C has called Python.
  constexpr char kOwnedByC = 3;
  constexpr int kTypeOffset = 8;
  // From 3.14, the low bits of a reference are flags.
  constexpr std::uintptr_t kFlags = 3;

  std::size_t count = 0;
  const std::byte* state = layout_ == nullptr ? nullptr : threadState_();
  if (state == nullptr) return {};
  const Layout& at = *layout_;
  const std::byte* frame = memberAt(state, at.frame);
  if (frame != nullptr && at.frameInCFrame >= 0) frame = memberAt(frame, at.frameInCFrame);
  for (; frame != nullptr && count < room.size(); frame = memberAt(frame, at.previous)) {
    if (at.owner >= 0 && memberAt<char>(frame, at.owner) >= kOwnedByC) continue;
    const std::byte* code = memberAt(frame, at.code) - (memberAt<std::uintptr_t>(frame, at.code) & kFlags);
    if (code == nullptr || memberAt(code, kTypeOffset) != codeType_) continue;
    const std::int64_t instruction = at.bytecode >= 0 ? memberAt(frame, at.instruction) - (code + at.bytecode)
                                                      : memberAt<int>(frame, at.instruction) * at.instructionBytes;
    room[count++] = {code, memberAt(code, at.file), memberAt(code, at.function), instruction};
  }
  return room.first(count);
}

PythonFrames::Place PythonFrames::placeOf(const Frame& frame) const {
  return {textOf(frame.file), textOf(frame.function),
          std::max(lineOf_(frame.code, static_cast<int>(frame.instruction)), 0)};
}

std::string PythonFrames::textOf(const void* string) const {
  std::string text;
  for (std::ptrdiff_t i = 0, length = lengthOf_(string); i < length; ++i) appendUtf8(text, characterOf_(string, i));
  return text;
}

}  // namespace warpline::injected
