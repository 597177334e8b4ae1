#include "timeline/analysis/diagnosis/stream_work.h"

#include <map>
#include <unordered_map>

#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

bool isOnePass(std::string_view name, std::string_view shortName) {
  if (contains(name, "at::native::"))
    return containsAny(name, {"elementwise_kernel", "reduce_kernel<", "CatArrayBatchedCopy"}) &&
           !containsAny(name, {"index_", "scatter_gather"});
  if (contains(name, "cub::"))
    return containsAny(name, {"for_each::", "transform_kernel", "DeviceReduceKernel", "DeviceReduceSingleTile"});
  // XLA wraps an operator that it could fuse with nothing, and PyTorch compiles rare operators as they are needed.
  return shortName.starts_with("wrapped_") ||
         (name.starts_with("cupy_") && !containsAny(name, {"take", "scatter", "scan", "sort"})) ||
         (name.ends_with("_kernel") && contains(name, "_kernel_"));
}

WorkRole roleOfKernel(const TraceSet& traces, SharedName id) {
  const std::string_view name = traces.fullName(id);
  const NameTraits traits = traces.traitsOf(id);
  if (containsAny(name, {"nchwToNhwc", "nhwcToNchw"})) return WorkRole::LayoutChange;
  if (traits.kernelClass == KernelClass::Convolution) return WorkRole::Convolution;
  if (traits.kernelClass == KernelClass::MatrixProduct && traits.isLibraryKernel) return WorkRole::Product;
  if (contains(name, "multi_tensor_apply")) return contains(name, "Fused") ? WorkRole::Other : WorkRole::ListPass;
  if (isOnePass(name, traces.shortName(id))) return WorkRole::Pass;
  const std::string lower = lowerCase(name);
  // The first flag of PyTorch's warp kernels says whether they take the logarithm, as a loss does.
  if (!contains(lower, "softmax") || containsAny(lower, {"logsoftmax", "log_softmax", ", true, false>"}))
    return WorkRole::Other;
  return contains(lower, "backward") ? WorkRole::SoftmaxBackward : WorkRole::Softmax;
}

}  // namespace

StreamWork streamWorkOf(const TraceSet& traces, const DependencyGraph& graph, std::span<const TimeRange> stretches,
                        const Job& job) {
  std::map<RowRef, std::vector<Work>> streams;
  std::unordered_map<SharedName, WorkRole> roles;
  NodeId lastCall = NodeId::None;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    job.poll(i);
    const Node& node = graph.nodes[i];
    if (node.kind == NodeKind::CallStart) lastCall = idAt<NodeId>(i);
    if (node.kind != NodeKind::WorkEnd) continue;
    const Trace& trace = traces[node.event.trace];
    Work work{node.event, traces.spanOf(node.event).clippedTo(graph.span()), traces.nameOf(node.event)};
    if (overlapOf(stretches, work.span).ns == 0) continue;
    if (traces.traitsOf(work.name).route == CopyRoute::HostAndDevice) {
      const MemoryKind target = trace.transferOf(traces.event(node.event)).target;
      work.role =
          target == MemoryKind::Pageable || target == MemoryKind::Pinned ? WorkRole::Download : WorkRole::Upload;
    } else if (traces.kindOf(work.name) == EventKind::Kernel) {
      const auto [role, isNew] = roles.try_emplace(work.name);
      if (isNew) role->second = roleOfKernel(traces, work.name);
      work.role = role->second;
    } else if (traces.kindOf(work.name) != EventKind::Graph) {
      continue;
    }
    if (lastCall != NodeId::None && graph[lastCall].event == EventRef{node.event.trace, trace.callOf(node.event.event)})
      work.call = lastCall;
    streams[{node.event.trace, node.row}].push_back(work);
  }
  StreamWork all;
  all.reserve(streams.size());
  for (auto& [stream, work] : streams) all.push_back(std::move(work));
  return all;
}

Duration timeOf(std::span<const Work> work) {
  Duration total;
  for (const Work& one : work) total = addSaturating(total, one.time());
  return total;
}

std::vector<std::span<const Work>> runsOf(const StreamWork& streams, WorkRole role) {
  std::vector<std::span<const Work>> runs;
  for (const std::vector<Work>& stream : streams) {
    auto first = std::ranges::find(stream, role, &Work::role);
    while (first != stream.end()) {
      const auto last = std::find_if(first, stream.end(), [role](const Work& work) { return work.role != role; });
      runs.emplace_back(first, last);
      first = std::ranges::find(last, stream.end(), role, &Work::role);
    }
  }
  return runs;
}

double smShareOf(const Trace& trace, const Launch& launch) {
  const GridNeeds grid = gridNeedsOf(trace, launch);
  return grid.blocks > 0 && grid.blocks < grid.smCount ? static_cast<double>(grid.blocks) / grid.smCount : 1;
}

}  // namespace warpline
