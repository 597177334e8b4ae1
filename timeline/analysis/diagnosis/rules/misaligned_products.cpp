#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/analysis/operators/breakdown.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

constexpr std::string_view kPadAction = "Pad the sizes of the matrix product";

Fix fixByShapes(const RuleInput& in) {
  // The part of the peak that cuBLAS reaches on a large, aligned product.
  constexpr Estimate kOverPeak{1 / 0.8, 1 / 0.65, 1 / 0.5};
  FixedWork fixed(in);
  std::string message;
  Duration longest;
  for (const std::span<const Work> run : runsOf(in.streams, WorkRole::Product)) {
    const Trace& trace = in.traces[run.front().event.trace];
    const LaunchSites& sites = launchSitesOf(trace, in.job);
    for (const Work& work : run) {
      const LaunchSite& site = sites.of(work.event.event);
      const OperatorShape& shape = sites.shapes[site.shape];
      if (shape.cost.misaligned == 0) continue;
      const GpuId gpu = trace.launchOf(in.traces.event(work.event)).gpu;
      const std::optional<double> peak = sumsOf(sites, site, peaksOf(in.request, trace, gpu)).peakPercent();
      if (!peak || kOverPeak.most * *peak >= 100) continue;
      fixed.scale(work, kOverPeak * (*peak / 100));
      if (work.time() <= longest) continue;
      longest = work.time();
      message = fmt::format(
          "{} of {} reaches {} of the peak, and {} is no multiple of 8. An aligned product reaches 50 to 80%.",
          oneLine(shape.name), shape.shapes, formatPercent(std::round(*peak)), shape.cost.misaligned);
    }
  }
  return fixed.fix(std::string(kPadAction), message, "Each aligned product");
}

Fix fixByNames(const RuleInput& in) {
  // What an aligned product takes of the time of cuBLAS's fallbacks on Hopper. Older GPUs have less to lose.
  constexpr Estimate kFromOdd{0.15, 0.17, 0.25};
  constexpr Estimate kFromEven{0.32, 0.35, 0.45};
  const std::vector<bool> isOdd = in.kernelsWith({"_align1"});
  const std::vector<bool> isEven = in.kernelsWith({"_align2", "_align4"});
  FixedWork fixed(in);
  std::int64_t layoutChanges = 0;
  bool isOlder = false;
  for (const std::vector<Work>& stream : in.streams) {
    for (const Work& work : stream) {
      layoutChanges += work.role == WorkRole::LayoutChange ? 1 : 0;
      if (work.role != WorkRole::Product || !(isOdd[indexOf(work.name)] || isEven[indexOf(work.name)])) continue;
      const std::string_view name = in.traces.fullName(work.name);
      if (!contains(name, "f16") || contains(name, "_align16")) continue;
      fixed.scale(work, isOdd[indexOf(work.name)] ? kFromOdd : kFromEven);
      isOlder = isOlder || in.gpuOf(work).major < 9;
    }
  }
  const Evidence products = fixed.evidence();
  // With channels first, cuDNN runs some convolutions as products whose size is the picture's, which nobody can pad.
  if (in.graph.window.scaledUp(layoutChanges) > products.count) return {};
  Fix fix =
      fixed.fix(std::string(kPadAction),
                fmt::format("Products ran for {} in kernels such as {}, which cuBLAS falls back to when a size is no "
                            "multiple of 8.",
                            formatDuration(products.time), quotedName(products.subject)),
                "Each aligned product");
  fix.isBestCase = isOlder;
  return fix;
}

Fixes misalignedProducts(const RuleInput& in) { return {hasShapes(in.traces) ? fixByShapes(in) : fixByNames(in)}; }

}  // namespace

Rule misalignedProductsRule() {
  return {
      .code = "misaligned_products",
      .bound = Bound::Kernels,
      .cites =
          "A 16-bit product with an operand's contiguous size that is no multiple of 8, or without shapes one named "
          "`…_align1`, `2` or `4`",
      .replay = "At 50 to 80 % of the peak; or without shapes, in 0.15 to 0.45 of the time",
      .findFixes = misalignedProducts,
      .advice = {
          "Pad that dimension, such as a vocabulary, to a multiple of 64, and ignore the results for the padding."}};
}

}  // namespace warpline
