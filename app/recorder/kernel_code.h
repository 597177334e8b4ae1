#pragma once

#include "app/recorder/cubin_lines.h"
#include "timeline/names/instruction_kind.h"

namespace warpline {

inline constexpr std::size_t kInstructionBytes = 16;

/// One instruction of a kernel.
struct Instruction {
  CubinLines::Line line;
  InstructionKind kind = InstructionKind::Unknown;
  /// A slow instruction sets a scoreboard, which it releases when it has read its operands or written its result. Each
  /// has a bit here, for those that this instruction sets and those that it waits for.
  std::uint8_t sets = 0;
  std::uint8_t awaits = 0;
  bool isBarrier = false;
  /// It changes global memory.
  bool writes = false;
  /// It loads through the L1, so a wait for it counts as one for memory.
  bool isOfMemory = false;
  /// The positions of the instructions that may run just before it.
  std::vector<std::uint32_t> predecessors;
  /// In a subroutine of the compiler's, such as a division: the positions of the calls to that.
  std::vector<std::uint32_t> callers;
};

/// The instructions of the kernel with that mangled name, or none. They have only lines unless the cubin is for compute
/// capability 7.5, 8.0, 8.6, 8.9, 9.0, 10.0 or 12, whose encoding is known from their cubins.
[[nodiscard]] std::vector<Instruction> kernelCodeOf(const ElfView& cubin, const CubinLines& lines,
                                                    std::string_view name);

}  // namespace warpline
