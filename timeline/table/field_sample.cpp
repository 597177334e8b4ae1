#include "timeline/table/field_sample.h"

namespace warpline {

std::vector<WeightedValue> sampleKernels(const ReportRequest& request, const EventField& field) {
  constexpr std::size_t kRun = 256;
  constexpr std::size_t kMostRuns = 32;
  const TraceSet& traces = *request.traces;
  std::vector<WeightedValue> sample;
  for (const TraceId id : traces.ids()) {
    const auto add = [&](EventId kernel, std::size_t standsFor) {
      const FieldInput input(request, {id, kernel});
      if (Value value = field.of(input); value != Value())
        sample.push_back({std::move(value), input.event.duration * static_cast<std::int64_t>(standsFor)});
    };
    const Column<EventId>& kernels = traces[id].kernelsByStart();
    const std::size_t stride = kernels.size() / kRun / std::max<std::size_t>(kMostRuns / traces.size(), 1) + 1;
    for (std::size_t first = 0; first < kernels.size(); first += kRun * stride) {
      for (const EventId kernel : kernels.slice(first, std::min(kRun, kernels.size() - first))) add(kernel, stride);
    }
    for (const KernelRecord& kernel : traces[id].kernels()) add(kernel.medianEvent, 0);
  }
  return sample;
}

}  // namespace warpline
