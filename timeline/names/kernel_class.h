#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpline {

/// What a kernel does, as far as its name tells.
enum class KernelClass : std::uint8_t {
  Other,
  MatrixProduct,
  Attention,
  Convolution,
  Communication,
  Normalization,
  Reduction,
  Elementwise
};

inline constexpr auto kKernelClassKeys =
    std::to_array<std::string_view>({"other", "matrix_product", "attention", "convolution", "communication",
                                     "normalization", "reduction", "elementwise"});

[[nodiscard]] KernelClass kernelClassOf(std::string_view fullName);

/// Whether a library or a compiler chose its grid, blocks and registers, so that its user cannot.
[[nodiscard]] bool isLibraryKernel(std::string_view fullName);

enum class CollectiveKind : std::uint8_t {
  Unknown,
  AllReduce,
  AllGather,
  ReduceScatter,
  AllToAll,
  Broadcast,
  Reduce,
  PointToPoint
};

/// Of a communication kernel's function, or of what PyTorch calls the operation.
[[nodiscard]] CollectiveKind collectiveKindOf(std::string_view name);

/// Whether no rank can finish it before all have begun.
[[nodiscard]] constexpr bool needsAllRanks(CollectiveKind kind) { return kind <= CollectiveKind::AllToAll; }

}  // namespace warpline
