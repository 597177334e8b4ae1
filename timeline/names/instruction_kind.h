#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace warpline {

/// What an instruction of a kernel does, as far as the causes of a slow kernel depend on that.
enum class InstructionKind : std::uint8_t {
  /// Its code was not recorded, or is for an architecture whose encoding Warpline does not know.
  Unknown,
  Other,
  GlobalLoad,
  GlobalStore,
  /// A global load or store of one or two bytes.
  NarrowAccess,
  LocalAccess,
  SharedAccess,
  GlobalAtomic,
  SharedAtomic,
  Fp64,
  /// Between floats and doubles.
  Fp64Conversion,
  /// Part of a division, or of a function such as sinf() in full precision.
  SlowMath,
};

/// Recordings hold these.
inline constexpr auto kInstructionKeys = std::to_array<std::string_view>(
    {"", "other", "global_load", "global_store", "narrow_access", "local_access", "shared_access", "global_atomic",
     "shared_atomic", "fp64", "fp64_conversion", "slow_math"});

[[nodiscard]] constexpr InstructionKind instructionKindOf(std::string_view key) {
  const auto* found = std::find(kInstructionKeys.begin(), kInstructionKeys.end(), key);
  return found == kInstructionKeys.end() ? InstructionKind::Unknown
                                         : static_cast<InstructionKind>(found - kInstructionKeys.begin());
}

}  // namespace warpline
