#include "app/recorder/injected/resource_tracer.h"

#include <utility>

#include "app/recorder/injected/clock.h"
#include "app/recorder/injected/thread_names.h"

namespace warpline::injected {
namespace {

/// When the thread entered a call that may create a context, or 0.
thread_local std::int64_t retainedAt = 0;

}  // namespace

void ResourceTracer::listen(const Subscription& subscription, const spool::Settings& settings) {
  const auto listenTo = [&](CUpti_CallbackIdResource id) { subscription.listenTo(CUPTI_CB_DOMAIN_RESOURCE, id); };
  if ((settings.traced & spool::kCalls) != 0 && settings.capture == spool::Capture::Always && settings.delay == 0) {
    started_ = now();
    listenTo(CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
    subscription.listenTo(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRetain);
  }
  if ((settings.traced & spool::kKernels) == 0) return;
  listenTo(CUPTI_CBID_RESOURCE_MODULE_LOADED);
  if ((settings.traced & spool::kWholeGraphs) != 0) return;
  for (const auto id : {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
                        CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED})
    listenTo(id);
}

void ResourceTracer::onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (id == CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRetain)
    retainedAt = call.callbackSite == CUPTI_API_ENTER ? now() : 0;
}

void ResourceTracer::onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  switch (id) {
    case CUPTI_CBID_RESOURCE_CU_INIT_FINISHED:
      if (started_ != 0) writer_.addOverhead("CUDA initialization", std::exchange(started_, 0));
      return;
    case CUPTI_CBID_RESOURCE_CONTEXT_CREATED:
      if (retainedAt != 0) writer_.addOverhead("Context creation", retainedAt);
      return;
    case CUPTI_CBID_RESOURCE_MODULE_LOADED: {
      const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
      if (module.pCubin != nullptr) images_.add({module.pCubin, module.cubinSize});
      return;
    }
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED:
    case CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED:
    case CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED:
      return onGraphNode(id, *static_cast<const CUpti_GraphData*>(resource.resourceDescriptor));
    default:
      return;
  }
}

void ResourceTracer::onGraphNode(CUpti_CallbackId id, const CUpti_GraphData& graph) {
  static const auto kIdOf = cupti_.find<decltype(cuptiGetGraphNodeId)>("cuptiGetGraphNodeId");
  const auto idOf = [](CUgraphNode node) {
    std::uint64_t number = 0;
    kIdOf(node, &number);
    return number;
  };
  if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED)
    return writer_.add(spool::GraphEdge{idOf(graph.dependency), idOf(graph.node)});
  const bool isClone = id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
  writer_.add(spool::GraphNode{now(), idOf(graph.node), isClone ? idOf(graph.originalNode) : 0, currentThread(),
                               graph.nodeType, isClone || stacks_ == nullptr ? spool::Stacks() : stacks_->take()});
}

}  // namespace warpline::injected
