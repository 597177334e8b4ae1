#pragma once

#include <span>

#include "app/recorder/kernel_code.h"

namespace warpline {

/// By an instruction's position in its kernel, and CUPTI's name for why a warp waited there.
using InstructionCounts = std::map<std::pair<std::size_t, std::string_view>, double>;

/// Samples with the line that caused them.
struct BlamedLine {
  CubinLines::Line cause;
  InstructionKind instruction = InstructionKind::Unknown;
  /// Where the warps were.
  CubinLines::Line waiting;
  std::string_view reason;

  friend auto operator<=>(const BlamedLine&, const BlamedLine&) = default;
};

/// Moves each wait to its cause. A wait for a result goes to the instruction that makes it, a wait at a barrier to what
/// the block's other warps did meanwhile, and all of a subroutine of the compiler's to its calls.
[[nodiscard]] std::map<BlamedLine, double> blame(std::span<const Instruction> code, const InstructionCounts& counts);

}  // namespace warpline
