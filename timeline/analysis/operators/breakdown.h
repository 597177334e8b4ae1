#pragma once

#include <memory>
#include <vector>

#include "timeline/analysis/operators/launch_sites.h"
#include "timeline/query/event_group.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// The options of a request that give a GPU's peaks: for FP16 and BF16, and of its memory.
inline constexpr std::string_view kPeakTeraflopsOption = "peak-tflops";
inline constexpr std::string_view kPeakBandwidthOption = "peak-gbps";

/// What the request gives, or else what is known of the GPU. Throws an InputError for an option that is no rate.
[[nodiscard]] GpuPeaks peaksOf(const ReportRequest& request, const Trace& trace, GpuId gpu);

/// What some kernels add up to. An operator's figures are shared among its kernels by their time.
struct KernelSums {
  std::int64_t kernels = 0;
  Duration time;
  /// Of operators.
  double calls = 0;
  /// Each of these may be kUnknownFigure.
  double flops = 0;
  double bytes = 0;
  /// The nanoseconds that those would take at the GPU's peaks.
  double computeTime = 0;
  double memoryTime = 0;
  EventRef longest;
  Duration longestTime{-1};
  /// The time of kernels of which neither the name nor the operator says what they do.
  Duration opaqueTime;

  void add(const KernelSums& more);
  /// Whether so much of the time is opaque that `flops` may be far too low.
  [[nodiscard]] bool mayHideFlops() const;
  /// The higher of the two shares. Nothing where that is unknown, or above all of the peak.
  [[nodiscard]] std::optional<double> peakPercent() const;
};

/// For all kernels of a site.
[[nodiscard]] KernelSums sumsOf(const LaunchSites& sites, const LaunchSite& site, const GpuPeaks& peaks);

/// The kernels of a scope in parts, which are alike in all that they can be grouped by.
struct Breakdown {
  struct Part {
    TraceId trace{};
    GpuId gpu = GpuId::None;
    NameId kernel = NameId::None;
    const OperatorShape* shape = nullptr;
    const std::vector<std::string_view>* modules = nullptr;
    std::optional<Precision> precision;
    /// The title of the range that launched them. It is empty unless the breakdown is split by range.
    std::string_view range;
    KernelSums sums;
  };

  std::vector<Part> parts;
  std::shared_ptr<const EventGroup::Partition> partOf;
};

/// Whether the inputs of operators were recorded, without which no FLOPs or bytes are known.
[[nodiscard]] bool hasShapes(const TraceSet& traces);

/// Finding the range of each kernel takes longer than all the rest, so it is done only on request.
enum class RangeSplit : std::uint8_t { Without, With };

/// O(kernels). The breakdowns of recent scopes are kept with the traces.
[[nodiscard]] std::shared_ptr<const Breakdown> breakdownOf(const ReportRequest& request, const Job& job,
                                                           RangeSplit split = RangeSplit::Without);

}  // namespace warpline
