#pragma once

#include <cupti.h>
#include <cupti_range_profiler.h>

#include <cstdint>
#include <string>
#include <vector>

#include "app/recorder/injected/metric_lists.h"

namespace warpline::injected {

/// The name of a GPU's chip, such as GH100. Throws a std::runtime_error for the user if its counters cannot be read.
[[nodiscard]] std::string measurableChip(const CuptiLibrary& cupti, CUdevice device);

/// A context's hold on the counters of its GPU. All of it throws a std::runtime_error whose text is for the user.
///
/// Between start() and stop(), one kernel must be launched and nothing else. That launch returns only when the kernel
/// has ended, and of a graph that was launched, only the first node would run.
class RangeProfiler {
 public:
  /// CUPTI keeps to the first list that a profiler is given. It must outlive this.
  RangeProfiler(const CuptiLibrary& cupti, CUcontext context, const MetricList& list);
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;
  ~RangeProfiler();

  [[nodiscard]] CUcontext context() const { return context_; }
  [[nodiscard]] const MetricList& list() const { return list_; }
  void start();
  /// In the order of the list's names. Empty if no kernel ran.
  [[nodiscard]] std::vector<double> stop();

 private:
  const CuptiLibrary& cupti_;
  CUcontext context_;
  const MetricList& list_;
  CUpti_RangeProfiler_Object* object_ = nullptr;
  std::vector<std::uint8_t> counterData_;
};

}  // namespace warpline::injected
