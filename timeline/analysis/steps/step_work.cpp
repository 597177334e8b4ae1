#include "timeline/analysis/steps/step_work.h"

namespace warpline {

void StepWork::forEachKernel(const Step& step, const std::function<void(const Event&)>& visit) {
  const auto offer = [&](EventId id) {
    if (trace_.kindOf(id) == EventKind::Kernel) visit(trace_.event(id));
  };
  if (step.range != EventId::None && trace_.facts().totals.linkedKernels > 0) {
    return ownership_.forEachCalls(trace_.event(step.range), trace_.rowOf(step.range), seeker_,
                                   [&](IndexRange calls) { std::ranges::for_each(seeker_.launchedBy(calls), offer); });
  }
  const Column<EventId>& kernels = trace_.kernelsByStart();
  const auto firstFrom = [&](Time time) {
    return kernels.partitionPoint([&](EventId id) { return trace_.event(id).start < time; });
  };
  for (const EventId id : kernels.slice({firstFrom(step.span.start), firstFrom(step.span.end)})) {
    if (step.gpu == GpuId::None || trace_.launches()[trace_.detailOf(id)].gpu == step.gpu) offer(id);
  }
}

}  // namespace warpline
