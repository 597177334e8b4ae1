#include "timeline/analysis/steps/step_work.h"

namespace warpline {

void StepWork::forEach(const Step& step, const std::function<void(const Event&)>& visit) {
  const auto offer = [&](EventId id) {
    if (const EventKind kind = trace_.kindOf(id); kind == EventKind::Kernel || kind == EventKind::Graph)
      visit(trace_.event(id));
  };
  const Totals& totals = trace_.facts().totals;
  if (step.range != EventId::None && (totals.linkedKernels > 0 || totals.kernels == 0)) {
    return ownership_.forEachCalls(trace_.event(step.range), trace_.rowOf(step.range), seeker_,
                                   [&](IndexRange calls) { std::ranges::for_each(seeker_.launchedBy(calls), offer); });
  }
  if (step.graph != EventId::None) offer(step.graph);
  const Column<EventId>& kernels = trace_.kernelsByStart();
  const auto firstFrom = [&](Time time) {
    return kernels.partitionPoint([&](EventId id) { return trace_.event(id).start < time; });
  };
  for (const EventId id : kernels.slice({firstFrom(step.span.start), firstFrom(step.span.end)})) {
    if (step.gpu == GpuId::None || trace_.launches()[trace_.detailOf(id)].gpu == step.gpu) offer(id);
  }
}

}  // namespace warpline
