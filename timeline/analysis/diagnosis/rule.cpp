#include "timeline/analysis/diagnosis/rule.h"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <unordered_map>

#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {

// clang-format off
#define WARPLINE_RULES(X) \
  X(stragglerRule) X(pipelineBubbleRule) X(pageableCopyRule) X(exposedCopyRule) X(unifiedMemoryRule) \
  X(exposedCommunicationRule) X(hostCommunicationRule) X(dependencyRule) X(frequentSyncRule) \
  X(shortKernelsRule) X(allocationInLoopRule) X(slowSetUpRule) X(recompilationRule) \
  X(dataLoaderRule) X(garbageCollectionRule) X(hostBoundRule) X(smallGridRule) X(waveTailRule) \
  X(occupancyCliffRule) X(partialWarpsRule) X(fp32ProductsRule) X(misalignedProductsRule) \
  X(elementwiseChainsRule) X(tinyCollectivesRule) X(smallCopiesRule) X(roundTripRule) \
  X(serializedStreamsRule) X(memoryFormatRule) X(unfusedAttentionRule) X(unfusedOptimizerRule) X(fp64Rule) \
  X(opaqueGraphsRule)
// clang-format on

#define WARPLINE_DECLARE_RULE(function) Rule function();
WARPLINE_RULES(WARPLINE_DECLARE_RULE)

std::span<const Rule> allRules() {
  static const std::vector<Rule> kRules = [] {
#define WARPLINE_CALL_RULE(function) function(),
    std::vector<Rule> rules{WARPLINE_RULES(WARPLINE_CALL_RULE)};
    std::ranges::copy(counterRules(), std::back_inserter(rules));
    return rules;
  }();
  return kRules;
}

std::string RuleInput::describeShare(Duration time) const {
  if (!step) return formatDuration(time) + " of the critical path";
  const Duration share{std::llround(step->real() * percentOf(time, scopeTime) / 100)};
  return fmt::format("{} of each {} step", formatRoughly(share), formatDuration(*step));
}

Evidence RuleInput::onPath(const std::function<bool(const PathSegment&)>& test) const {
  std::map<std::string_view, Evidence> byName;
  std::unordered_map<SharedName, Evidence*> byId;
  Evidence all;
  EventRef last;
  for (const PathSegment& segment : path) {
    if (!test(segment)) continue;
    const bool hasEvent = segment.event.event != EventId::None;
    Evidence*& part = byId[hasEvent ? traces.nameOf(segment.event) : SharedName::None];
    if (part == nullptr) part = &byName[hasEvent ? nameOf(traces, segment) : ""];
    part->add(segment.span, segment.event);
    all.time += segment.span.length();
    if (!hasEvent || segment.event != last) ++all.count;
    last = segment.event;
  }
  if (byName.empty()) return {};
  const auto& [name, most] = *std::ranges::max_element(byName, {}, [](const auto& entry) { return entry.second.time; });
  return {
      std::string(name), graph.window.scaledUp(all.count), graph.window.scaledUp(all.time), most.example, most.longest,
      most.instances};
}

Framework RuleInput::framework() const {
  return streams.empty() ? Framework::None : frameworkOf(traces[streams.front().front().event.trace]);
}

const Gpu& RuleInput::gpuOf(const Work& work) const {
  const Trace& trace = traces[work.event.trace];
  return trace.gpus()[indexOf(trace.row(trace.rowOf(work.event.event)).gpu)];
}

std::vector<bool> RuleInput::kernelsWith(std::initializer_list<std::string_view> marks) const {
  std::vector<bool> found(traces.nameCount());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto name = idAt<SharedName>(i);
    found[i] = traces.kindOf(name) == EventKind::Kernel && containsAny(traces.fullName(name), marks);
  }
  return found;
}

NameTraits RuleInput::traitsOf(EventRef event) const {
  return event.event == EventId::None ? NameTraits() : traces[event.trace].traitsOf(traces.event(event).name);
}

const Transfer* RuleInput::hostTransferOf(EventRef event) const {
  return traitsOf(event).route == CopyRoute::HostAndDevice ? &traces[event.trace].transferOf(traces.event(event))
                                                           : nullptr;
}

Evidence RuleInput::onCopies(const std::function<bool(const Transfer&)>& test) const {
  std::set<EventRef> events;
  std::set<EventRef> counted;
  for (const Node& node : graph.nodes) {
    const Transfer* transfer = node.kind == NodeKind::WorkEnd ? hostTransferOf(node.event) : nullptr;
    if (transfer != nullptr && test(*transfer))
      events.insert({node.event, {node.event.trace, traces[node.event.trace].callOf(node.event.event)}});
  }
  Evidence copies = onPath([&](const PathSegment& segment) {
    if (segment.kind != PathKind::Copy || !events.contains(segment.event)) return false;
    const EventId call = isTransfer(traces.kindOf(segment.event))
                             ? traces[segment.event.trace].callOf(segment.event.event)
                             : EventId::None;
    counted.insert(call == EventId::None ? segment.event : EventRef{segment.event.trace, call});
    return true;
  });
  copies.count = graph.window.scaledUp(std::ssize(counted));
  return copies;
}

}  // namespace warpline
