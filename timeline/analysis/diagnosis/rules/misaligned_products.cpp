#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/analysis/operators/breakdown.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes misalignedProducts(const RuleInput& in) {
  // What cuBLAS usually reaches on a large, aligned product.
  constexpr double kUsualPeakPercent = 60;
  if (!hasShapes(in.traces)) return {};
  KernelSavings savings(in);
  std::string message;
  const std::shared_ptr<const Breakdown> breakdown = breakdownOf(in.request, in.job);
  for (const Breakdown::Part& part : breakdown->parts) {
    const KernelSums& sums = part.sums;
    const std::optional<double> peak = sums.peakPercent();
    if (part.shape->cost.misaligned == 0 || !peak) continue;
    const Duration saving =
        Duration{std::llround(sums.time.real() * (1 - *peak / kUsualPeakPercent))} - kShortKernel * sums.kernels;
    if (saving.ns <= 0) continue;
    savings.add(part.trace, {.total = sums.time, .count = sums.kernels, .example = sums.longest.event}, saving);
    if (savings.evidence().example != sums.longest) continue;
    message = fmt::format(
        "{} of {} reaches {} of the peak, and {} is no multiple of 8. An aligned product usually reaches {}.",
        oneLine(part.shape->name), part.shape->shapes, formatPercent(std::round(*peak)), part.shape->cost.misaligned,
        formatPercent(kUsualPeakPercent));
  }
  return {savings.fix("Pad the sizes of the matrix product", message)};
}

}  // namespace

Rule misalignedProductsRule() {
  return {.code = "misaligned_products",
          .bound = Bound::Kernels,
          .cites = "A 16-bit product with an operand's contiguous size that is no multiple of 8",
          .replay = "At 60 % of the peak, plus 20 µs each",
          .findFixes = misalignedProducts,
          .advice = {"Pad that dimension, such as a vocabulary, to a multiple of 64."}};
}

}  // namespace warpline
