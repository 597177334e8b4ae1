#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "timeline/analysis/findings/rules.h"
#include "timeline/analysis/operators/breakdown.h"
#include "timeline/analysis/ranks/collective_stats.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// Time that a fix would take off kernels, which becomes a change for each of their names.
class KernelSavings {
 public:
  explicit KernelSavings(const RuleInput& in) : in_(in) {}

  void add(NameId kernel, Duration saving) { savings_[in_.trace.shortName(kernel)] += saving; }

  [[nodiscard]] Observations observe(std::string message, const Cost& evidence) const {
    std::map<std::string_view, Duration> running;
    for (std::size_t i = 0; i < in_.profile.running.size(); ++i)
      running[in_.trace.shortName(in_.trace.launches()[i].name)] += in_.profile.running[i];
    Observation seen{std::move(message), {}, evidence};
    for (const auto& [name, saving] : savings_) {
      seen.cost += std::min(saving, running[name]);
      seen.changes.push_back(
          {ChangeKind::Kernel, std::string(name), std::max(1 - percentOf(saving, running[name]) / 100, 0.0)});
    }
    return {seen};
  }

 private:
  const RuleInput& in_;
  std::map<std::string_view, Duration> savings_;
};

GpuId gpuOf(const RuleInput& in) { return in.trace.row(in.profile.gpu.row).gpu; }

Duration shareOfTime(Duration time, double share) { return {std::llround(time.real() * share)}; }

Observations fp32Products(const RuleInput& in) {
  const GpuPeaks peaks = peaksOf(in.request, in.trace, gpuOf(in));
  const double ratio = peaks.teraflops[indexOf(Precision::Fp32)] / peaks.teraflops[indexOf(Precision::Tf32)];
  if (!std::isfinite(ratio) || ratio >= 1) return {};
  KernelSavings savings(in);
  Cost products;
  for (std::size_t i = 0; i < in.profile.running.size(); ++i) {
    const NameId name = in.trace.launches()[i].name;
    const NameTraits traits = in.trace.traitsOf(name);
    const Cost& alone = in.profile.alone[i];
    // A product with a vector is bound by memory, and a short one by its latency.
    const bool isProduct =
        (traits.kernelClass == KernelClass::MatrixProduct || traits.kernelClass == KernelClass::Convolution) &&
        !contains(in.trace.fullName(name), "gemv");
    const Duration time = in.profile.running[i] - kShortKernel * alone.count;
    if (!isProduct || !traits.isLibraryKernel || time.ns <= 0 ||
        floatPrecisionOf(in.trace.fullName(name)) != Precision::Fp32)
      continue;
    savings.add(name, shareOfTime(time, 1 - ratio));
    products.add({in.profile.running[i], alone.count, alone.longest, alone.example});
  }
  if (products.example == EventId::None) return {};
  return savings.observe(
      fmt::format(
          "Products such as {} ran for {} in FP32, without tensor cores. In TF32 this GPU's peak is {} times as high.",
          nameInMessage(in.trace, products.example), formatDuration(products.total),
          formatNumber(std::round(10 / ratio) / 10)),
      products);
}

Observations misalignedProducts(const RuleInput& in) {
  constexpr double kUsualShareOfPeak = 0.6;
  if (std::ranges::none_of(in.trace.rows(), [](const Row& row) { return row.kind == RowKind::Operators; }) ||
      !keyNamed(in.trace, "Input Dims"))
    return {};
  KernelSavings savings(in);
  const Breakdown::Part* worst = nullptr;
  const std::shared_ptr<const Breakdown> breakdown = breakdownOf(in.request, in.job);
  for (const Breakdown::Part& part : breakdown->parts) {
    const KernelSums& sums = part.sums;
    if (part.trace != in.profile.gpu.trace || part.gpu != gpuOf(in) || part.shape->cost.misaligned == 0 ||
        !sums.peakPercent())
      continue;
    const Duration saving =
        shareOfTime(sums.time, 1 - *sums.peakPercent() / 100 / kUsualShareOfPeak) - kShortKernel * sums.kernels;
    if (saving.ns <= 0) continue;
    savings.add(part.kernel, saving);
    if (worst == nullptr || sums.time > worst->sums.time) worst = &part;
  }
  if (worst == nullptr) return {};
  return savings.observe(
      fmt::format(
          "{} of {} reaches {} of the peak, and {} is no multiple of 8. An aligned product usually reaches 60%.",
          oneLine(worst->shape->name), worst->shape->shapes, formatPercent(std::round(*worst->sums.peakPercent())),
          worst->shape->cost.misaligned),
      {.example = worst->sums.longest.event});
}

Observations elementwiseChains(const RuleInput& in) {
  constexpr std::int64_t kShortestChain = 3;
  const Trace& trace = in.trace;
  std::vector<bool> canFuse(trace.nameCount());
  for (const KernelRecord& kernel : trace.kernels())
    canFuse[indexOf(kernel.name)] = trace.traitsOf(kernel.name).kernelClass == KernelClass::Elementwise &&
                                    contains(trace.fullName(kernel.name), "at::native") &&
                                    contains(trace.fullName(kernel.name), "elementwise_kernel");
  if (std::ranges::count(canFuse, true) == 0) return {};
  Cost chains;
  Cost chain;
  Duration saving;
  std::int64_t kernels = 0;
  Dim3 grid;
  const auto close = [&] {
    if (const Cost done = std::exchange(chain, {}); done.count >= kShortestChain) {
      chains.add({done.total, 1, done.longest, done.example});
      saving += done.total - done.longest.length();
      kernels += done.count;
    }
  };
  const ScopedEvents events = resolveScope(*in.request.traces, in.request.scope, in.job)[indexOf(in.profile.gpu.trace)];
  RowId last = RowId::None;
  events.forEach(RowKind::Stream, in.job, [&](RowId stream, const Event& work) {
    const bool isLink = canFuse[indexOf(work.name)] && trace.row(stream).gpu == gpuOf(in);
    // Kernels with another grid work on tensors of another size.
    const Dim3 before = std::exchange(grid, isLink ? trace.launchOf(work).grid : Dim3());
    if (std::exchange(last, stream) != stream || !isLink || before != grid) close();
    if (isLink) chain.add(work.span(), work.id);
  });
  close();
  Duration all;
  for (std::size_t i = 0; i < in.profile.running.size(); ++i)
    all += trace.traitsOf(trace.launches()[i].name).kernelClass == KernelClass::Elementwise ? in.profile.running[i]
                                                                                            : Duration();
  if (chains.count == 0) return {};
  return {{fmt::format("{} of one size ran back to back, in {}, for {}. If each feeds the next, a chain could take as "
                       "long as its longest kernel.",
                       formatCount(kernels, "elementwise kernel"), formatCount(chains.count, "chain"),
                       formatDuration(chains.total)),
           saving,
           chains,
           {},
           {},
           {{ChangeKind::Kernel, "elementwise", std::max(1 - percentOf(saving, all) / 100, 0.0)}}}};
}

Observations recompilation(const RuleInput& in) {
  if (in.steady.start == in.kernels.start && findSteps(in.request, in.job).all.empty()) return {};
  constexpr std::array kMarks{"_compile.compile_inner", "entire_frame_compile", "backend_compile"};
  const Trace& trace = in.trace;
  std::vector<bool> compiles(trace.nameCount());
  for (std::size_t i = 0; i < compiles.size(); ++i)
    compiles[i] =
        std::ranges::any_of(kMarks, [&](const char* mark) { return contains(trace.fullName(idAt<NameId>(i)), mark); });
  if (std::ranges::count(compiles, true) == 0) return {};
  std::map<NameId, Cost> found;
  for (const Lane lane : trace.storedLanes()) {
    const RowKind kind = trace.row(lane.row()).kind;
    const IndexRange steady = kind == RowKind::Ranges || kind == RowKind::Operators || kind == RowKind::Python
                                  ? lane.startingIn(in.request.traces->clock(in.profile.gpu.trace).toLocal(in.steady))
                                  : IndexRange();
    for (std::uint32_t i = steady.first; i < steady.last; ++i) {
      if (compiles[indexOf(lane.name(i))]) found[lane.name(i)].add(lane.span(i), lane.eventAt(i));
    }
  }
  if (found.empty()) return {};
  // They nest, so the one with the most time holds the others.
  const auto& [name, cost] = *std::ranges::max_element(found, {}, [](const auto& entry) { return entry.second.total; });
  return {{fmt::format("The program compiled {} after its warm-up, for {}.", formatCount(cost.count, "time"),
                       formatDuration(cost.total)),
           cost.total,
           cost,
           {},
           {},
           {{.kind = ChangeKind::Host, .name = std::string(trace.fullName(name)), .during = in.steady}}}};
}

Observations tinyCollectives(const RuleInput& in) {
  constexpr std::int64_t kTinyBytes = 256 << 10;
  constexpr std::int64_t kFewest = 50;
  constexpr std::int64_t kFewestInStep = 10;
  if (in.profile.communication.example == EventId::None || !keyNamed(in.trace, "In msg nelems")) return {};
  ReportRequest own = in.request;
  own.scope.rows = {in.profile.gpu};
  KernelSavings savings(in);
  Cost tiny;
  for (const CollectiveGroup& group : collectiveGroupsOf(own, in.job)) {
    if (group.bytes < 0 || group.bytes >= kTinyBytes) continue;
    const Event longest = in.trace.event(group.target.event->event);
    tiny.add({group.total, group.count, longest.span(), longest.id});
    // Ten in one would take about as long as one does, but would wait for other ranks as before.
    savings.add(longest.name, shareOfTime(group.transfer.value_or(group.shortest * group.count), 0.9));
  }
  if (tiny.count < std::max(kFewest, kFewestInStep * std::ssize(findSteps(in.request, in.job).all))) return {};
  return savings.observe(fmt::format("{} of under 256 KiB took {}. At that size their time is latency.",
                                     formatCount(tiny.count, "collective"), formatDuration(tiny.total)),
                         tiny);
}

}  // namespace

std::vector<Rule> modelRules() {
  return {
      {"fp32_products",
       fp32Products,
       {"If the precision allows, use TF32 (CUBLAS_TF32_TENSOR_OP_MATH) or 16-bit types.",
        "If the precision allows, use torch.set_float32_matmul_precision('high'), or autocast to BF16.",
        "If the precision allows, lower jax_default_matmul_precision, or use bfloat16."}},
      {"misaligned_products", misalignedProducts, {"Pad that dimension, such as a vocabulary, to a multiple of 64."}},
      {"elementwise_chains", elementwiseChains, {"Fuse them, as torch.compile does."}},
      {"recompilation",
       recompilation,
       {"Keep shapes the same between steps, or pad them to a few sizes.",
        "Find the cause with TORCH_LOGS=recompiles. Keep shapes the same between steps, or mark them as dynamic."}},
      {"tiny_collectives",
       tinyCollectives,
       {"Where they do not depend on each other, send them together in larger buckets."}},
  };
}

}  // namespace warpline
