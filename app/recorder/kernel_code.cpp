#include "app/recorder/kernel_code.h"

#include <algorithm>
#include <span>

#include "timeline/base/text.h"

namespace warpline {
namespace {

/// The low nine bits of an instruction. The three above them say where its operands are.
enum class Opcode : std::uint16_t {
  DoubleMultiply = 0x28,
  DoubleAdd = 0x29,
  DoubleCompare = 0x2A,
  DoubleFma = 0x2B,
  FloatToInteger = 0x105,
  SpecialFunction = 0x108,
  ConvertDouble = 0x110,
  Barrier = 0x11D,
  Call = 0x144,
  Branch = 0x147,
  Exit = 0x14D,
  Return = 0x150,
  FirstTexture = 0x160,
  LastTexture = 0x17F,
  GenericLoad = 0x180,
  GlobalLoad = 0x181,
  LocalLoad = 0x183,
  SharedLoad = 0x184,
  GenericStore = 0x185,
  GlobalStore = 0x186,
  LocalStore = 0x187,
  SharedStore = 0x188,
  SharedAtomic = 0x18C,
  SharedSwap = 0x18D,
  Reduction = 0x18E,
  FloatReduction = 0x1A6,
  GlobalAtomic = 0x1A8,
  GlobalSwap = 0x1A9,
};

/// The 128 bits of an instruction. NVIDIA does not document them.
struct Encoding {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  /// The field must not span both halves.
  [[nodiscard]] std::uint64_t bits(unsigned first, unsigned count) const {
    return (first < 64 ? low >> first : high >> (first - 64)) & ((std::uint64_t{1} << count) - 1);
  }
  [[nodiscard]] Opcode opcode() const { return static_cast<Opcode>(bits(0, 9)); }
  /// It has neither a guard nor a condition of its own.
  [[nodiscard]] bool alwaysRuns() const { return bits(12, 4) == 7 && bits(87, 4) == 7 && bits(9, 3) == 4; }
  /// In instructions, from the one after a branch or call.
  [[nodiscard]] std::int64_t jump(int architecture) const {
    constexpr int kHopper = 90;
    const std::int64_t wide = static_cast<std::int64_t>((bits(64, 18) << 30 | bits(34, 30)) << 16) >> 16;
    return (architecture < kHopper ? wide : wide * 256 + static_cast<std::int64_t>(bits(16, 8))) / 4;
  }
};

InstructionKind kindOfInstruction(const Encoding& encoding) {
  using enum Opcode;
  constexpr std::uint64_t kFourBytes = 4;
  const Opcode opcode = encoding.opcode();
  const bool isLoad = opcode == GlobalLoad || opcode == GenericLoad;
  if (isLoad || opcode == GlobalStore || opcode == GenericStore) {
    if (encoding.bits(73, 3) < kFourBytes) return InstructionKind::NarrowAccess;
    return isLoad ? InstructionKind::GlobalLoad : InstructionKind::GlobalStore;
  }
  if (opcode >= FirstTexture && opcode <= LastTexture) return InstructionKind::GlobalLoad;
  if (opcode == LocalLoad || opcode == LocalStore) return InstructionKind::LocalAccess;
  if (opcode == SharedLoad || opcode == SharedStore) return InstructionKind::SharedAccess;
  if (opcode == SharedAtomic || opcode == SharedSwap) return InstructionKind::SharedAtomic;
  if (opcode == Reduction || opcode == FloatReduction || opcode == GlobalAtomic || opcode == GlobalSwap)
    return InstructionKind::GlobalAtomic;
  if (opcode >= DoubleMultiply && opcode <= DoubleFma) return InstructionKind::Fp64;
  return opcode == ConvertDouble ? InstructionKind::Fp64Conversion : InstructionKind::Other;
}

Instruction decoded(const Encoding& encoding) {
  constexpr std::uint64_t kScoreboards = 6;
  using enum InstructionKind;
  Instruction instruction{.kind = kindOfInstruction(encoding),
                          .awaits = static_cast<std::uint8_t>(encoding.bits(116, kScoreboards)),
                          .isBarrier = encoding.opcode() == Opcode::Barrier};
  for (const std::uint64_t scoreboard : {encoding.bits(110, 3), encoding.bits(113, 3)}) {
    if (scoreboard < kScoreboards) instruction.sets |= static_cast<std::uint8_t>(1U << scoreboard);
  }
  const InstructionKind kind = instruction.kind;
  instruction.writes =
      kind == GlobalAtomic || encoding.opcode() == Opcode::GlobalStore || encoding.opcode() == Opcode::GenericStore;
  instruction.isOfMemory =
      kind == GlobalLoad || kind == GlobalStore || kind == NarrowAccess || kind == LocalAccess || kind == GlobalAtomic;
  return instruction;
}

/// Such as 90 for compute capability 9.0.
int architectureOf(const ElfView& cubin) {
  // The number moved with version 8 of CUDA's ABI.
  const Elf64_Ehdr header = cubin.header();
  return static_cast<int>(header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xFF);
}

/// Links each instruction to those before it, and returns the calls by their target.
std::multimap<std::size_t, std::uint32_t> link(std::vector<Instruction>& code, std::span<const Encoding> encodings,
                                               int architecture) {
  std::multimap<std::size_t, std::uint32_t> calls;
  for (std::uint32_t i = 0; i < code.size(); ++i) {
    const Opcode opcode = encodings[i].opcode();
    const bool leaves = opcode == Opcode::Branch || opcode == Opcode::Exit || opcode == Opcode::Return;
    if (i + 1 < code.size() && !(leaves && encodings[i].alwaysRuns())) code[i + 1].predecessors.push_back(i);
    if (opcode != Opcode::Branch && opcode != Opcode::Call) continue;
    const auto target = static_cast<std::size_t>(i + 1 + encodings[i].jump(architecture));
    if (target >= code.size()) continue;
    code[target].predecessors.push_back(i);
    if (opcode == Opcode::Call) calls.emplace(target, i);
  }
  return calls;
}

/// Where the compiler adds a faster way around a division, it loses the line, and the call seems to be of the line
/// before. Such a call has no line of its own in its block, and gets that of the last call to its subroutine that has.
void restoreLinesOfCalls(std::vector<Instruction>& code, std::span<const Encoding> encodings,
                         const std::vector<bool>& startsLine, const std::multimap<std::size_t, std::uint32_t>& calls) {
  std::map<std::size_t, CubinLines::Line> stated;
  for (const auto& [target, call] : calls) {
    std::size_t first = call;
    while (!startsLine[first] && first > 0 && code[first].predecessors.size() == 1 &&
           encodings[first - 1].opcode() != Opcode::Branch)
      --first;
    if (startsLine[first]) {
      stated[target] = code[call].line;
    } else if (const auto known = stated.find(target); known != stated.end()) {
      for (std::size_t i = first; i <= call; ++i) code[i].line = known->second;
    }
  }
}

/// A division or a function in full precision is mostly ordinary arithmetic. It shows as a call of the compiler's, or
/// as a line with many instructions around each use of the special function unit.
void markSlowMath(std::vector<Instruction>& code, std::span<const Encoding> encodings) {
  constexpr int kFewestAround = 6;
  struct Counts {
    int ordinary = 0;
    int special = 0;
    bool calls = false;
  };
  std::map<CubinLines::Line, Counts> lines;
  for (std::size_t i = 0; i < code.size(); ++i) {
    for (const std::uint32_t caller : code[i].callers) lines[code[caller].line].calls = true;
    if (code[i].kind != InstructionKind::Other || !code[i].callers.empty()) continue;
    const Opcode opcode = encodings[i].opcode();
    ++(opcode == Opcode::SpecialFunction || opcode == Opcode::FloatToInteger ? lines[code[i].line].special
                                                                             : lines[code[i].line].ordinary);
  }
  for (Instruction& instruction : code) {
    const Counts& line = lines[instruction.line];
    const bool isSlowLine = instruction.line.number > 0 &&
                            (line.calls || (line.special > 0 && line.ordinary >= kFewestAround * line.special));
    if (instruction.kind == InstructionKind::Other && (isSlowLine || !instruction.callers.empty()))
      instruction.kind = InstructionKind::SlowMath;
  }
}

}  // namespace

std::vector<Instruction> kernelCodeOf(const ElfView& cubin, const CubinLines& lines, std::string_view name) {
  const auto kernel = std::ranges::find_if(cubin.symbols(), [&](const Elf64_Sym& symbol) {
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && cubin.nameOf(symbol) == name;
  });
  if (kernel == cubin.symbols().end()) return {};
  static_assert(sizeof(Encoding) == kInstructionBytes);
  const auto encodings =
      ElfView::structsIn<Encoding>(ElfView::partOf(cubin.bytesOf(kernel->st_shndx), kernel->st_value));
  const int architecture = architectureOf(cubin);
  const bool isKnown = std::ranges::count(std::array{75, 80, 86, 89, 90, 100, 120, 121}, architecture) > 0;
  std::vector<Instruction> code(encodings.size());
  std::vector<bool> startsLine(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (isKnown) code[i] = decoded(encodings[i]);
    startsLine[i] = lines.startsAt(kernel->st_shndx, kernel->st_value + i * kInstructionBytes);
    code[i].line = lines.at(kernel->st_shndx, kernel->st_value + i * kInstructionBytes);
  }
  if (!isKnown) return code;
  const std::multimap<std::size_t, std::uint32_t> calls = link(code, encodings, architecture);
  for (const Elf64_Sym& symbol : cubin.symbols()) {
    if (symbol.st_shndx != kernel->st_shndx || !contains(cubin.nameOf(symbol), "$__internal")) continue;
    const std::size_t first = (symbol.st_value - kernel->st_value) / kInstructionBytes;
    for (std::size_t i = first; i < code.size() && i - first < symbol.st_size / kInstructionBytes; ++i) {
      for (auto [call, end] = calls.equal_range(first); call != end; ++call) code[i].callers.push_back(call->second);
    }
  }
  restoreLinesOfCalls(code, encodings, startsLine, calls);
  markSlowMath(code, encodings);
  return code;
}

}  // namespace warpline
