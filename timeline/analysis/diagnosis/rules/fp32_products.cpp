#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/analysis/operators/breakdown.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes fp32Products(const RuleInput& in) {
  KernelSavings savings(in);
  double speedup = 1;
  for (const GpuProfile& gpu : in.gpus) {
    const Trace& trace = in.traces[gpu.gpu.trace];
    const GpuPeaks peaks = peaksOf(in.request, trace, trace.row(gpu.gpu.row).gpu);
    const double ratio = peaks.teraflops[indexOf(Precision::Fp32)] / peaks.teraflops[indexOf(Precision::Tf32)];
    if (!std::isfinite(ratio) || ratio >= 1) continue;
    for (std::size_t i = 0; i < gpu.running.size(); ++i) {
      const NameId name = trace.launches()[i].name;
      const NameTraits traits = trace.traitsOf(name);
      const Cost& alone = gpu.alone[i];
      // A product with a vector is bound by memory, and a short one by its latency.
      const bool isProduct =
          (traits.kernelClass == KernelClass::MatrixProduct || traits.kernelClass == KernelClass::Convolution) &&
          !contains(trace.fullName(name), "gemv");
      const Duration time = gpu.running[i] - kShortKernel * alone.count;
      if (!isProduct || !traits.isLibraryKernel || time.ns <= 0 || alone.example == EventId::None ||
          floatPrecisionOf(trace.fullName(name)) != Precision::Fp32)
        continue;
      savings.add(gpu.gpu.trace, {gpu.running[i], alone.count, alone.longest, alone.example},
                  {std::llround(time.real() * (1 - ratio))});
      speedup = 1 / ratio;
    }
  }
  return {savings.fix(
      "Run the FP32 matrix products on tensor cores",
      fmt::format(
          "Products such as {} ran for {} in FP32, without tensor cores. In TF32 this GPU's peak is {} times as high.",
          quotedName(savings.evidence().subject), formatDuration(savings.evidence().time),
          formatNumber(std::round(10 * speedup) / 10)))};
}

}  // namespace

Rule fp32ProductsRule() {
  return {.code = "fp32_products",
          .bound = Bound::Kernels,
          .cites = "A library's products or convolutions without tensor cores, on a GPU that has TF32",
          .replay = "Their time beyond 20 µs each shrinks by the ratio of the peaks",
          .findFixes = fp32Products,
          .advice = {"If the precision allows, use TF32 (CUBLAS_TF32_TENSOR_OP_MATH) or 16-bit types.",
                     "If the precision allows, use torch.set_float32_matmul_precision('high'), or autocast to BF16.",
                     "If the precision allows, lower jax_default_matmul_precision, or use bfloat16."},
          .hasPlace = false};
}

}  // namespace warpline
