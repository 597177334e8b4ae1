#pragma once

#include <span>
#include <vector>

#include "timeline/analysis/replay/dependency_graph.h"

namespace warpline {

/// What a kernel does, as far as the rules that read the order of kernels care. It follows from the kernel's name.
enum class WorkRole : std::uint8_t {
  Other,
  Upload,
  Download,
  /// A library's matrix product.
  Product,
  Convolution,
  /// One operator of a framework that passes over its tensors once: arithmetic, a cast, a copy or a reduction.
  Pass,
  /// One such operator for a whole list of tensors, as PyTorch's foreach functions launch.
  ListPass,
  Softmax,
  SoftmaxBackward,
  /// It turns a tensor from channels first to channels last, or back.
  LayoutChange,
};

/// A kernel, or a copy between host and GPU.
struct Work {
  EventRef event;
  /// On the shared clock.
  TimeRange span;
  SharedName name = SharedName::None;
  WorkRole role = WorkRole::Other;
  /// The start of the call that launched it, if that is in the graph.
  NodeId call = NodeId::None;

  [[nodiscard]] Duration time() const { return span.length(); }
};

/// For each stream, in its order.
using StreamWork = std::vector<std::vector<Work>>;

/// The work of the graph that lies in those stretches of the shared clock.
[[nodiscard]] StreamWork streamWorkOf(const TraceSet& traces, const DependencyGraph& graph,
                                      std::span<const TimeRange> stretches, const Job& job);

[[nodiscard]] Duration timeOf(std::span<const Work> work);

/// The longest stretches of neighbors that all have one role.
[[nodiscard]] std::vector<std::span<const Work>> runsOf(const StreamWork& streams, WorkRole role);

/// The part of the GPU's SMs that a launch has blocks for.
[[nodiscard]] double smShareOf(const Trace& trace, const Launch& launch);

}  // namespace warpline
