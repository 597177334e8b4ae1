#pragma once

#include <cupti.h>

#include <cstdint>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/kernel_images.h"
#include "app/recorder/injected/spool_writer.h"
#include "app/recorder/injected/stack_taker.h"

namespace warpline::injected {

/// Follows what the driver makes: it times CUDA's start and the creation of contexts, which hide in whatever call comes
/// first, hands on cubins, and records the nodes and edges of graphs. Thread-safe.
class ResourceTracer {
 public:
  /// `stacks` may be null.
  ResourceTracer(const CuptiLibrary& cupti, SpoolWriter& writer, KernelImages& images, StackTaker* stacks)
      : cupti_(cupti), writer_(writer), images_(images), stacks_(stacks) {}

  /// Call once, as CUDA starts.
  void listen(const Subscription& subscription, const spool::Settings& settings);
  void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource);

 private:
  void onGraphNode(CUpti_CallbackId id, const CUpti_GraphData& graph);

  const CuptiLibrary& cupti_;
  SpoolWriter& writer_;
  KernelImages& images_;
  StackTaker* stacks_;
  std::int64_t started_ = 0;
};

}  // namespace warpline::injected
