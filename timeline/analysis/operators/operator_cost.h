#pragma once

#include <limits>

#include "occupancy/gpu_peaks.h"
#include "timeline/analysis/operators/operator_inputs.h"
#include "timeline/names/kernel_class.h"

namespace warpline {

/// It stands for a figure that is unknown, and makes any sum with it so.
inline constexpr double kUnknownFigure = std::numeric_limits<double>::quiet_NaN();

/// What one call of an operator has to do at the least. docs/operators.md has the formulas.
struct OperatorCost {
  /// Of matrix products, convolutions and attention; 0 for other operators.
  double flops = 0;
  /// Each input and output once.
  double bytes = kUnknownFigure;
  /// Of the operands. Precision::Fp32 may have run as TF32.
  std::optional<Precision> precision;
  /// For a matrix product, a size along which an operand lies in memory and that is no multiple of 16 bytes; or 0.
  std::int64_t misaligned = 0;
  /// The groups of a grouped product may end before its rows do, and their offsets are not recorded.
  bool mayCountPadding = false;
};

[[nodiscard]] OperatorCost costOf(std::string_view operatorName, std::span<const OperatorInput> inputs);

/// Whether it is one of PyTorch's own. Any other may do anything.
[[nodiscard]] bool isAtenOperator(std::string_view operatorName);

/// The class of the kernel that does its main work, for the operators that have a cost. Else KernelClass::Other.
[[nodiscard]] KernelClass classOfOperator(std::string_view operatorName);

/// Whether kernels of this class do the work that OperatorCost::flops counts.
[[nodiscard]] constexpr bool hasFlops(KernelClass kind) {
  return kind == KernelClass::MatrixProduct || kind == KernelClass::Attention || kind == KernelClass::Convolution;
}

/// How a kernel multiplies floats, if its name tells: Precision::Fp32 or Precision::Tf32.
[[nodiscard]] std::optional<Precision> floatPrecisionOf(std::string_view kernelName);

}  // namespace warpline
