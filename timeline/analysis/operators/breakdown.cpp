#include "timeline/analysis/operators/breakdown.h"

#include <cmath>
#include <map>
#include <tuple>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/query/operator_names.h"
#include "timeline/query/range_families.h"
#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

double givenPeak(const ReportRequest& request, std::string_view option) {
  const std::string_view text = request.option(option);
  const std::int64_t thousandths = text.empty() ? 0 : parseScaled(text, 3).value_or(0);
  if (!text.empty() && thousandths <= 0)
    throw InputError("--" + std::string(option) + ": '" + std::string(text) + "' is not a rate above 0.");
  return static_cast<double>(thousandths) / 1000;
}

KernelSums kernelSums(const Trace& trace, const LaunchSites& sites, const Event& kernel, const GpuPeaks& peaks) {
  const LaunchSite& site = sites.of(kernel.id);
  KernelSums sums = sumsOf(sites, site, peaks);
  const double each = 1 / static_cast<double>(std::max<std::int64_t>(site.kernels, 1));
  const double share = site.kernelTime.ns > 0 ? kernel.duration.real() / site.kernelTime.real() : each;
  for (double* figure : {&sums.flops, &sums.bytes, &sums.computeTime, &sums.memoryTime}) *figure *= share;
  const KernelClass kind = trace.traitsOf(kernel.name).kernelClass;
  const OperatorShape& shape = sites.shapes[site.shape];
  if (sums.flops == 0 && shape.cost.flops == 0 && hasFlops(kind)) sums.flops = sums.computeTime = kUnknownFigure;
  if (kind == KernelClass::Other && !isAtenOperator(shape.name)) sums.opaqueTime = kernel.duration;
  sums.kernels = 1;
  sums.calls *= each;
  sums.time = sums.longestTime = kernel.duration;
  return sums;
}

Breakdown breakDown(const ReportRequest& request, RangeSplit split, const Job& job) {
  Breakdown breakdown;
  auto partOf = std::make_shared<EventGroup::Partition>();
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job)) {
    const Trace& trace = events.trace();
    const LaunchSites& sites = launchSitesOf(*request.traces, events.id(), job);
    std::vector<std::uint32_t>& own = partOf->emplace_back(trace.launchedCount(), EventGroup::kNoPart);
    std::vector<GpuPeaks> peaks(trace.gpus().size());
    for (std::size_t i = 0; i < peaks.size(); ++i) peaks[i] = peaksOf(request, trace, idAt<GpuId>(i));
    // By launch first, which leaves few to search.
    using PartKey = std::tuple<std::uint32_t, std::uint32_t, std::string_view>;
    std::vector<std::map<PartKey, std::uint32_t>> parts(trace.launches().size());
    events.forEach(RowKind::Stream, job, [&](RowId /*stream*/, const Event& kernel) {
      if (trace.kindOf(kernel.name) != EventKind::Kernel) return;
      const LaunchSite& site = sites.of(kernel.id);
      const GpuId gpu = trace.launchOf(kernel).gpu;
      std::string_view range;
      if (split == RangeSplit::With)
        range = RangeFamilies::of(trace).title(RangeOwnership::of(trace).launchingRangeOf(kernel.id));
      const auto [entry, isNew] =
          parts[kernel.detail].try_emplace({site.shape, site.modules, range}, breakdown.parts.size());
      if (isNew)
        breakdown.parts.push_back({events.id(), gpu, kernel.name, &sites.shapes[site.shape],
                                   &sites.modules[site.modules], site.precision, range});
      KernelSums sums = kernelSums(trace, sites, kernel, peaks[indexOf(gpu)]);
      sums.longest = {events.id(), kernel.id};
      breakdown.parts[own[indexOf(kernel.id)] = entry->second].sums.add(sums);
    });
  }
  breakdown.partOf = std::move(partOf);
  return breakdown;
}

}  // namespace

GpuPeaks peaksOf(const ReportRequest& request, const Trace& trace, GpuId gpu) {
  const Gpu& described = trace.gpus()[indexOf(gpu)];
  GpuPeaks peaks = peaksOf(trace.fullName(trace.row(described.row).label), described.smCount);
  if (const double given = givenPeak(request, kPeakTeraflopsOption); given > 0)
    peaks.teraflops[indexOf(Precision::Fp16)] = peaks.teraflops[indexOf(Precision::Bf16)] = given;
  if (const double given = givenPeak(request, kPeakBandwidthOption); given > 0) peaks.gigabytesPerSecond = given;
  return peaks;
}

void KernelSums::add(const KernelSums& more) {
  kernels += more.kernels;
  time = addSaturating(time, more.time);
  opaqueTime = addSaturating(opaqueTime, more.opaqueTime);
  calls += more.calls;
  flops += more.flops;
  bytes += more.bytes;
  computeTime += more.computeTime;
  memoryTime += more.memoryTime;
  if (more.longestTime > longestTime) std::tie(longest, longestTime) = std::pair(more.longest, more.longestTime);
}

bool KernelSums::mayHideFlops() const {
  constexpr double kMostOpaque = 0.05;
  return opaqueTime.real() > kMostOpaque * time.real();
}

std::optional<double> KernelSums::peakPercent() const {
  const double percent = 100 * std::fmax(computeTime, memoryTime) / time.real();
  return !std::isnan(computeTime) && percent > 0 && percent <= 100 ? std::optional(percent) : std::nullopt;
}

KernelSums sumsOf(const LaunchSites& sites, const LaunchSite& site, const GpuPeaks& peaks) {
  const OperatorCost cost = site.delegates ? OperatorCost() : sites.shapes[site.shape].cost;
  const auto timeAt = [](double amount, double perNanosecond) {
    return amount == 0 ? 0 : perNanosecond > 0 ? amount / perNanosecond : kUnknownFigure;
  };
  KernelSums sums{site.kernels,
                  site.kernelTime,
                  site.shape == 0 ? 0.0 : 1.0,
                  cost.flops,
                  cost.bytes,
                  timeAt(cost.flops, site.precision ? 1000 * peaks.teraflops.at(indexOf(*site.precision)) : 0),
                  timeAt(cost.bytes, peaks.gigabytesPerSecond)};
  // More than the GPU can compute in that time shows that padding was counted.
  if (cost.mayCountPadding && sums.computeTime > sums.time.real())
    sums.flops = sums.bytes = sums.computeTime = sums.memoryTime = kUnknownFigure;
  return sums;
}

bool hasShapes(const TraceSet& traces) {
  return std::ranges::any_of(traces.ids(), [&](TraceId id) { return keyNamed(traces[id], "Input Dims").has_value(); });
}

std::shared_ptr<const Breakdown> breakdownOf(const ReportRequest& request, const Job& job, RangeSplit split) {
  const std::tuple key(request.scope, givenPeak(request, kPeakTeraflopsOption),
                       givenPeak(request, kPeakBandwidthOption), split);
  return request.traces->derived().get<Breakdown>(
      "breakdown", key, job, [&] { return breakDown(request, split, job); },
      [](const Breakdown& breakdown) {
        std::size_t bytes = bytesIn(breakdown.parts);
        for (const std::vector<std::uint32_t>& parts : *breakdown.partOf) bytes += bytesIn(parts);
        return bytes;
      });
}

}  // namespace warpline
