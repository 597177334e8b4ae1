#pragma once

#include <functional>

#include "timeline/analysis/steps/step.h"
#include "timeline/query/range_ownership.h"
#include "timeline/query/seeker.h"

namespace warpline {

/// Finds the kernels and whole graphs of steps: those launched in a step's range, or, where there is no range or no
/// call, those that start in its time.
class StepWork {
 public:
  explicit StepWork(const Trace& trace) : trace_(trace), ownership_(RangeOwnership::of(trace)), seeker_(trace) {}

  void forEach(const Step& step, const std::function<void(const Event&)>& visit);

 private:
  const Trace& trace_;
  const RangeOwnership& ownership_;
  Seeker seeker_;
};

}  // namespace warpline
