#include "app/recorder/injected/python_frames.h"

#include <algorithm>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/python_lines.h"
#include "timeline/base/text.h"

namespace warpline::injected {
namespace {

constexpr int kTypeOffset = 8;
constexpr int kLengthOffset = 16;

/// The items of a bytes or str object, which start at `data`.
template <typename Memory>
std::string itemsOf(Memory& memory, Address object, int data, std::size_t itemBytes, std::size_t mostItems) {
  std::string bytes(std::min(valueAt<std::size_t>(memory, object + kLengthOffset), mostItems) * itemBytes, '\0');
  memory.copy(object + data, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

template <typename Memory>
std::string textOfString(Memory& memory, Address string, int minor) {
  constexpr int kFormOffset = 32;
  constexpr std::size_t kMostCharacters = 4096;
  const auto form = valueAt<std::uint8_t>(memory, string + kFormOffset);
  const std::size_t width = form >> 2 & 7;
  const bool isInline = (form & 32) != 0;
  const bool isAscii = (form & 64) != 0;
  if (!isInline || (width != 1 && width != 2 && width != 4)) return {};
  const int data = minor <= 11 ? (isAscii ? 48 : 72) : (isAscii ? 40 : 56);
  const std::string characters = itemsOf(memory, string, data, width, kMostCharacters);
  std::string text;
  for (std::size_t i = 0; i < characters.size(); i += width) {
    std::uint32_t character = 0;
    std::memcpy(&character, &characters[i], width);
    appendUtf8(text, character);
  }
  return text;
}

}  // namespace

PythonFrames::PythonFrames(const PythonLayout& layout)
    : layout_(layout),
      ownState_(findFunction<const void*()>(RTLD_DEFAULT, "PyGILState_GetThisThreadState")),
      codeType_(addressOf(::dlsym(RTLD_DEFAULT, "PyCode_Type"))) {}

template <typename Memory>
std::optional<std::span<const PythonFrames::Frame>> PythonFrames::take(Memory& memory, Address state,
                                                                       std::span<Frame> room) const {
  // From this owner on, a frame only marks where C has called Python.
  constexpr char kOwnedByC = 3;
  // From 3.14, the low bits of a reference are flags.
  constexpr Address kFlags = 3;

  const PythonLayout& at = layout_;
  Address frame = state == 0 ? 0 : valueAt(memory, state + at.frame);
  if (frame != 0 && at.frameInCFrame >= 0) frame = valueAt(memory, frame + at.frameInCFrame);
  std::size_t count = 0;
  for (std::size_t steps = 0; frame != 0 && count < room.size(); frame = valueAt(memory, frame + at.previous)) {
    // Frames that were read while they changed may form a circle.
    if (++steps > 2 * room.size() + 1) return std::nullopt;
    if (at.owner >= 0 && valueAt<char>(memory, frame + at.owner) >= kOwnedByC) continue;
    const Address code = valueAt(memory, frame + at.code) & ~kFlags;
    if (code == 0 || valueAt(memory, code + kTypeOffset) != codeType_) return std::nullopt;
    const std::int64_t instruction =
        at.bytecode >= 0 ? static_cast<std::int64_t>(valueAt(memory, frame + at.instruction) - code - at.bytecode)
                         : std::int64_t{valueAt<int>(memory, frame + at.instruction)} * at.instructionBytes;
    room[count++] = {code, valueAt(memory, code + at.file), valueAt(memory, code + at.function), instruction};
  }
  if (memory.hasFailed()) return std::nullopt;
  return room.first(count);
}

template <typename Memory>
PythonFrames::Place PythonFrames::placeOf(Memory& memory, const Frame& frame) const {
  constexpr int kBytesOffset = 32;
  constexpr std::size_t kLongestTable = std::size_t{1} << 20;
  const std::string table =
      itemsOf(memory, valueAt(memory, frame.code + layout_.lineTable), kBytesOffset, 1, kLongestTable);
  const int line =
      valueAt<int>(memory, frame.code + layout_.firstLine) + linesIntoFunction(table, layout_.minor, frame.instruction);
  return {textOfString(memory, frame.file, layout_.minor), textOfString(memory, frame.function, layout_.minor),
          std::max(line, 0)};
}

template std::optional<std::span<const PythonFrames::Frame>> PythonFrames::take(StableMemory&, Address,
                                                                                std::span<Frame>) const;
template std::optional<std::span<const PythonFrames::Frame>> PythonFrames::take(CopiedMemory&, Address,
                                                                                std::span<Frame>) const;
template PythonFrames::Place PythonFrames::placeOf(StableMemory&, const Frame&) const;
template PythonFrames::Place PythonFrames::placeOf(CopiedMemory&, const Frame&) const;

}  // namespace warpline::injected
