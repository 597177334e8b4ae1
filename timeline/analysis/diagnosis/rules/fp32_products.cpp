#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/analysis/operators/breakdown.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// How a library's product or convolution multiplies floats. One with a vector is bound by memory, and does not count.
std::optional<Precision> precisionOfProduct(const RuleInput& in, const Work& work) {
  if (work.role != WorkRole::Product && work.role != WorkRole::Convolution) return std::nullopt;
  const std::string_view name = in.traces.fullName(work.name);
  if (!in.traces.traitsOf(work.name).isLibraryKernel || containsAny(name, {"gemv", "double"})) return std::nullopt;
  return floatPrecisionOf(name);
}

Fix withTensorCores(const RuleInput& in) {
  // Tensor cores stay further from their peak, so their time is so many times what the peaks would make it.
  constexpr Estimate kBeyondPeaks{1.1, 1.25, 1.75};
  FixedWork fixed(in);
  double speedup = 1;
  for (const std::vector<Work>& stream : in.streams) {
    const Trace& trace = in.traces[stream.front().event.trace];
    const GpuPeaks peaks = peaksOf(in.request, trace, trace.row(trace.rowOf(stream.front().event.event)).gpu);
    const double ratio = peaks.teraflops[indexOf(Precision::Fp32)] / peaks.teraflops[indexOf(Precision::Tf32)];
    if (!std::isfinite(ratio) || ratio * kBeyondPeaks.most >= 1) continue;
    for (const Work& work : stream) {
      if (work.time() <= kShortKernel || precisionOfProduct(in, work) != Precision::Fp32) continue;
      fixed.scale(work, kBeyondPeaks * ratio);
      speedup = 1 / ratio;
    }
  }
  const Evidence products = fixed.evidence();
  return fixed.fix(
      "Run the FP32 matrix products on tensor cores",
      fmt::format(
          "Products such as {} ran for {} in FP32, without tensor cores. In TF32 this GPU's peak is {} times as high.",
          quotedName(products.subject), formatDuration(products.time), formatNumber(std::round(10 * speedup) / 10)),
      "Each product in TF32");
}

/// For a model whose products are mostly in TF32 already.
Fix withSixteenBits(const RuleInput& in) {
  constexpr Estimate kProducts{0.39, 0.43, 0.5};
  // Other kernels move half the bytes, but some stay in FP32, and casts are added.
  constexpr Estimate kOthers{0.55, 0.8, 1};
  FixedWork fixed(in);
  Duration all;
  Duration inTf32;
  for (const std::vector<Work>& stream : in.streams) {
    for (const Work& work : stream) {
      if (work.role == WorkRole::Product || work.role == WorkRole::Convolution) all += work.time();
      if (precisionOfProduct(in, work) == Precision::Tf32) {
        fixed.scale(work, kProducts);
        inTf32 += work.time();
      } else if (work.role == WorkRole::Pass || work.role == WorkRole::LayoutChange ||
                 in.traces.traitsOf(work.name).kernelClass == KernelClass::Normalization) {
        fixed.scale(work, kOthers);
      }
    }
  }
  if (inTf32 <= all / 2) return {};
  Fix fix =
      fixed.fix("Use mixed precision",
                fmt::format("Products ran for {} in TF32, on tensors of 32 bits. With 16 bits, tensor cores are twice "
                            "as fast, and there are half as many bytes to move.",
                            formatDuration(in.graph.window.scaledUp(inTf32))),
                "Each kernel in 16 bits");
  fix.condition = "the results bear 16-bit rounding";
  fix.advice =
      Advice{"Keep the operands in BF16 or FP16, and add up in FP32. Check the results' accuracy.",
             "Run the forward pass under torch.autocast(\"cuda\", torch.bfloat16), and check the model's accuracy.",
             "Compute in jnp.bfloat16 and keep the parameters in float32. Check the model's accuracy."}
          .of(in.framework());
  return fix;
}

Fixes fp32Products(const RuleInput& in) { return {withTensorCores(in), withSixteenBits(in)}; }

}  // namespace

Rule fp32ProductsRule() {
  return {
      .code = "fp32_products",
      .bound = Bound::Kernels,
      .cites =
          "A library's products or convolutions without tensor cores, on a GPU that has TF32; or most of them in TF32",
      .replay =
          "Their time beyond 20 µs each shrinks by 1.1 to 1.75 times the ratio of the peaks. From TF32 it shrinks "
          "to 0.39 to 0.5, and that of elementwise kernels and normalization to 0.55 to 1",
      .findFixes = fp32Products,
      .advice = {"Use TF32 (CUBLAS_TF32_TENSOR_OP_MATH) or 16-bit types. TF32 rounds the operands to three digits.",
                 "Call torch.set_float32_matmul_precision('high'), which rounds the operands to three digits, or "
                 "autocast to BF16.",
                 "Lower jax_default_matmul_precision, which rounds the operands to three digits, or use bfloat16.",
                 "Set CUPY_TF32=1 in the environment, which rounds the operands to three digits, or use float16."},
      .hasPlace = false};
}

}  // namespace warpline
