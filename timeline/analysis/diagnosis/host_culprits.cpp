#include "timeline/analysis/diagnosis/host_culprits.h"

#include "timeline/analysis/replay/path_stacks.h"

namespace warpline {
namespace {

std::vector<HostFunction> scaledUp(const HostFunctions& sums, const GraphWindow& window) {
  std::vector<HostFunction> functions = sums.list();
  for (HostFunction& function : functions) {
    function.count = window.scaledUp(function.count);
    function.time = window.scaledUp(function.time);
    function.calleeTime = window.scaledUp(function.calleeTime);
    for (Duration& time : function.byActivity) time = window.scaledUp(time);
  }
  return functions;
}

class CulpritSums {
 public:
  void add(const TraceSet& traces, EventRef frame, const HostStack& stack, TimeRange span) {
    // Each frame is one instance, however often the stack within it changes.
    if (frame != last_) culprit_.evidence.add(traces.spanOf(frame), frame);
    last_ = frame;
    time_ += span.length();
    if (stack.activity == ThreadActivity::Asleep) culprit_.asleep += span.length();
    culprit_.names.insert(traces.nameOf(frame));
    functions_.add(frame.trace, stack, span);
  }

  [[nodiscard]] Culprit finish(std::string subject, const GraphWindow& window) {
    culprit_.evidence.subject = std::move(subject);
    culprit_.evidence.count = window.scaledUp(culprit_.evidence.count);
    culprit_.evidence.time = window.scaledUp(time_);
    culprit_.asleep = window.scaledUp(culprit_.asleep);
    culprit_.functions = scaledUp(functions_, window);
    return std::move(culprit_);
  }

 private:
  Culprit culprit_;
  HostFunctions functions_;
  Duration time_;
  EventRef last_;
};

}  // namespace

HostCulprits hostCulpritsOf(const TraceSet& traces, const DependencyGraph& graph, std::span<const PathSegment> path,
                            const RankBalance& ranks, const Job& job) {
  std::vector<PathSegment> work;
  Duration all;
  for (const PathSegment& segment : path) {
    if (isOwnHostWork(segment) && !isOfStraggler(ranks, segment.event.trace))
      all += work.emplace_back(segment).span.length();
  }
  CulpritSums loader;
  CulpritSums garbage;
  HostFunctions rest;
  forEachStackOn(traces, work, job, [&](TraceId id, const HostStack& stack, TimeRange span) {
    if (stack.activity == ThreadActivity::CollectingGarbage) {
      garbage.add(traces, {id, stack.events.back().id}, stack, span);
    } else if (stack.loader != EventId::None) {
      loader.add(traces, {id, stack.loader}, stack, span);
    } else {
      rest.add(id, stack, span);
    }
  });
  return {graph.window.scaledUp(all), loader.finish("The data loader", graph.window),
          garbage.finish("Garbage collection", graph.window), scaledUp(rest, graph.window)};
}

}  // namespace warpline
