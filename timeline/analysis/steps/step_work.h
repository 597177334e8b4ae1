#pragma once

#include "timeline/analysis/steps/steps.h"
#include "timeline/query/range_ownership.h"

namespace warpline {

/// Finds the kernels of steps: those launched in a step's range, or, where there is no range or no call, those that
/// start in its time.
class StepWork {
 public:
  explicit StepWork(const Trace& trace) : trace_(trace), ownership_(RangeOwnership::of(trace)), seeker_(trace) {}

  void forEachKernel(const Step& step, const std::function<void(const Event&)>& visit);

 private:
  const Trace& trace_;
  const RangeOwnership& ownership_;
  Seeker seeker_;
};

}  // namespace warpline
