#pragma once

#include <deque>
#include <vector>

#include "timeline/counters/kernel_counters.h"
#include "timeline/counters/sample_profile.h"
#include "timeline/model/trace_set.h"

namespace warpline {

/// The measured launches of one kernel and configuration, taken together.
struct MeasuredKernel {
  /// One of the open traces, or of their counter files.
  const Trace* source = nullptr;
  const Launch* launch = nullptr;
  /// Nothing for one from a counter file.
  std::optional<EventRef> example;
  /// The open trace that it belongs to.
  TraceId trace{};
  std::int64_t launches = 0;
  KernelCounters counters;
  /// Of all the kernel's configurations. A kernel may have these and no measured launch.
  std::shared_ptr<const SampleProfile> samples;
};

/// The counters that some traces have, and which of their launches each stand for.
///
/// A trace's own stand for its launches with the same kernel, GPU, grid, block and shared memory. Those of a counter
/// file stand for the other launches of its run that have the same name, grid, block and registers, as far as the file
/// gives these. Where that leaves a choice of kernels, they stand for none.
class MeasuredKernels {
 public:
  /// O(launches) the first time; they are then kept with the traces.
  [[nodiscard]] static const MeasuredKernels& of(const TraceSet& traces);

  [[nodiscard]] const std::deque<MeasuredKernel>& all() const { return all_; }
  /// By a position in Trace::launches(). Null if it was not measured.
  [[nodiscard]] const MeasuredKernel* find(TraceId trace, std::uint32_t launch) const {
    return ofLaunch_[indexOf(trace)].empty() ? nullptr : ofLaunch_[indexOf(trace)][launch];
  }

 private:
  explicit MeasuredKernels(const TraceSet& traces);
  /// Returns, for each of the source's launches, what it has added for it.
  std::vector<const MeasuredKernel*> read(const Trace& source, TraceId owner, bool isOpen);

  void addSamples(const Trace& trace, TraceId id);

  std::deque<MeasuredKernel> all_;
  std::vector<std::vector<const MeasuredKernel*>> ofLaunch_;
};

}  // namespace warpline
