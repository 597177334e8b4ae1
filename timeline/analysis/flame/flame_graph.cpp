#include "timeline/analysis/flame/flame_graph.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "timeline/analysis/gaps/gpu_work.h"
#include "timeline/analysis/operators/operator_inputs.h"
#include "timeline/analysis/replay/path_stacks.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/text.h"
#include "timeline/query/event_stacks.h"
#include "timeline/query/range_families.h"
#include "timeline/query/stack_walker.h"

namespace warpline {
namespace {

/// Stacks of names, with the time of each.
class StackTree {
 public:
  struct Label {
    std::string_view name;
    bool isModule = false;

    friend auto operator<=>(const Label&, const Label&) = default;
  };

  struct Frame {
    std::uint32_t label;
    EventRef event;
  };

  /// For a name that no trace holds.
  std::string_view keep(const std::string& name) { return *texts_.insert(name).first; }

  std::uint32_t intern(Label label) {
    const auto [entry, isNew] = numbers_.try_emplace(label, labels_.size());
    if (isNew) labels_.push_back(label);
    return entry->second;
  }

  // The tree has a current stack, so that time costs the same to add at any depth.

  [[nodiscard]] std::size_t depth() const { return path_.size() - 1; }

  void push(Frame frame) {
    const std::size_t parent = path_.back().node;
    const auto [entry, isNew] = children_.try_emplace(parent << 32 | frame.label, nodes_.size());
    if (isNew) nodes_.push_back({parent, frame.label});
    path_.push_back({entry->second, frame.event});
  }

  void addTime(Duration time) {
    Branch& branch = nodes_[path_.back().node];
    branch.hasOwn = true;
    branch.own = addSaturating(branch.own, time);
    path_.back().longest = std::max(path_.back().longest, time);
  }

  void popTo(std::size_t wanted) {
    for (; depth() > wanted; path_.pop_back()) {
      const Visit& visit = path_.back();
      Branch& branch = nodes_[visit.node];
      if (visit.longest > branch.longest)
        std::tie(branch.longest, branch.example) = std::pair(visit.longest, visit.event);
      Visit& around = path_[depth() - 1];
      around.longest = std::max(around.longest, visit.longest);
    }
  }

  /// Makes each stack begin with its innermost frame.
  void invert() {
    popTo(0);
    const std::vector<Branch> upright = std::exchange(nodes_, {{.own = nodes_[0].own}});
    children_.clear();
    for (std::size_t leaf = 1; leaf < upright.size(); ++leaf) {
      if (!upright[leaf].hasOwn) continue;
      for (std::size_t node = leaf; node != 0; node = upright[node].parent)
        push({upright[node].label, upright[node].example});
      addTime(upright[leaf].own);
      popTo(0);
    }
  }

  [[nodiscard]] std::vector<FlameNode> layOut(std::string_view title) {
    popTo(0);
    for (Branch& branch : nodes_) branch.total = branch.own;
    // A node comes after its parent.
    for (std::size_t i = nodes_.size() - 1; i > 0; --i)
      nodes_[nodes_[i].parent].total = addSaturating(nodes_[nodes_[i].parent].total, nodes_[i].total);
    std::vector<std::vector<std::size_t>> children(nodes_.size());
    for (std::size_t i = 1; i < nodes_.size(); ++i) children[nodes_[i].parent].push_back(i);
    std::vector<FlameNode> flame;
    std::vector<std::tuple<std::size_t, Duration, int>> open{{0, {}, 0}};
    while (!open.empty()) {
      auto [index, offset, depth] = open.back();
      open.pop_back();
      const Branch& branch = nodes_[index];
      const Label label = index == 0 ? Label{title} : labels_[branch.label];
      flame.push_back({std::string(label.name), branch.example, branch.total, offset, depth, label.isModule});
      std::ranges::stable_sort(children[index], {}, [this](std::size_t child) { return nodes_[child].total; });
      for (const std::size_t child : children[index]) offset = addSaturating(offset, nodes_[child].total);
      for (const std::size_t child : children[index])
        open.emplace_back(child, offset = offset - nodes_[child].total, depth + 1);
    }
    return flame;
  }

 private:
  struct Branch {
    std::size_t parent = 0;
    std::uint32_t label = 0;
    /// Some stack has ended here, and these took that time.
    bool hasOwn = false;
    Duration own;
    Duration total;
    Duration longest{-1};
    EventRef example;
  };

  /// A frame of the current stack.
  struct Visit {
    std::size_t node = 0;
    EventRef event;
    /// Of the times that have been added in it.
    Duration longest{-1};
  };

  std::set<std::string> texts_;
  std::vector<Label> labels_;
  std::map<Label, std::uint32_t> numbers_;
  std::vector<Branch> nodes_{1};
  std::unordered_map<std::size_t, std::size_t> children_;
  std::vector<Visit> path_{1};
};

class FlameReader {
 public:
  FlameReader(const TraceSet& traces, const ScopedEvents& events, FlameOptions options, StackTree& tree, const Job& job)
      : traces_(traces),
        events_(events),
        trace_(events.trace()),
        options_(options),
        tree_(tree),
        walker_(trace_),
        captureWalker_(trace_),
        stacks_(trace_, job),
        table_(FrameTable::of(trace_, job)),
        labels_(trace_.nameCount()) {}

  void addKernels(const Job& job) {
    const auto isTaken = [&](EventId id) {
      return trace_.kindOf(id) == EventKind::Kernel && events_.takes(id) && events_.admitsStream(trace_.rowOf(id));
    };
    for (const EventId id : trace_.launchedByCall().all()) {
      job.poll(indexOf(id));
      if (!isTaken(id)) continue;
      // A kernel of a graph lies in the ranges of its launch, and below those in the ranges of its capture.
      const std::span<const StackWalker::Frame> around = enter(walker_.at(trace_.callOf(id)));
      for (const StackWalker::Frame& frame : capturedIn(id)) {
        if (std::ranges::count(around, frame.id, &StackWalker::Frame::id) == 0) push(frame);
      }
      add(id, trace_.durationOf(id));
    }
    leaveAll();
    events_.forEach(RowKind::Stream, job, [&](RowId /*stream*/, const Event& work) {
      if (trace_.kindOf(work.name) == EventKind::Kernel && trace_.callOf(work.id) == EventId::None)
        add(work.id, work.duration);
    });
  }

  void addGaps(const Job& job) {
    for (const Gpu& gpu : trace_.gpus()) {
      const GpuWork work(trace_, gpu.row, &events_);
      for (const TimeRange window : events_.windows())
        work.sweep(
            window, job, [&](const Gap& gap) { addGap(gap.span.clippedTo(window), gap.next.id); },
            [](const Event& /*work*/) {});
    }
  }

 private:
  static constexpr std::uint32_t kFolded = 0xFFFFFFFF;

  void addGap(TimeRange gap, EventId next) {
    const EventId call = trace_.clocksAgree() ? trace_.callOf(next) : EventId::None;
    if (call == EventId::None) {
      leaveAll();
      return add(EventId::None, gap.length());
    }
    const RowId thread = trace_.row(trace_.rowOf(call)).parent;
    const Time called = std::clamp(trace_.event(call).start, gap.start, gap.end);
    for (Time at = gap.start; at < called;) {
      enter(walker_.at(thread, at));
      const Time until = std::min(walker_.until(), called);
      add(EventId::None, until - std::exchange(at, until));
    }
    if (called == gap.end) return;
    enter(walker_.at(call));
    add(call, gap.end - called);
  }

  std::span<const StackWalker::Frame> capturedIn(EventId kernel) {
    const std::optional<GraphCapture> capture = stacks_.captureOf(kernel);
    return capture ? captureWalker_.at(capture->thread, capture->time) : std::span<const StackWalker::Frame>();
  }

  /// Outermost first.
  std::span<const std::uint32_t> recordedLabelsOf(EventId event) {
    const AttributeId id = stacks_.recordedFor(event);
    if (id == AttributeId::None) return {};
    const auto [entry, isNew] = recorded_.try_emplace(id);
    if (!isNew) return entry->second;
    for (const StackFrame& frame : table_.stack(id)) {
      if (frame.owner >= FrameOwner::Framework && !options_.showsFramework) continue;
      entry->second.insert(entry->second.begin(), tree_.intern({tree_.keep(frame.title())}));
    }
    return entry->second;
  }

  std::uint32_t labelOf(NameId name) {
    std::optional<std::uint32_t>& label = labels_[indexOf(name)];
    if (label) return *label;
    const EventKind kind = trace_.kindOf(name);
    StackTree::Label text{moduleNameOf(trace_, name), true};
    if (text.name.empty()) text = {operatorNameOf(trace_, name)};
    if (text.name.empty())
      text.name = kind == EventKind::Kernel ? traces_.shortName(traces_.shared(events_.id(), name))
                  : isRange(kind)           ? RangeFamilies::of(trace_).title(name)
                                            : trace_.fullName(name);
    return *(label = kind == EventKind::PythonFrame && !options_.showsFramework &&
                             table_.frameNamed(name).owner == FrameOwner::Framework
                         ? kFolded
                         : tree_.intern(text));
  }

  void push(const StackWalker::Frame& frame) {
    if (const std::uint32_t label = labelOf(frame.name); label != kFolded)
      tree_.push({label, {events_.id(), frame.id}});
  }

  /// Makes the walker's last answer the tree's current stack, and returns it.
  std::span<const StackWalker::Frame> enter(std::span<const StackWalker::Frame> stack) {
    depths_.resize(std::min(depths_.size(), walker_.kept() + 1));
    tree_.popTo(depths_.back());
    for (const StackWalker::Frame& frame : stack.subspan(depths_.size() - 1)) {
      push(frame);
      depths_.push_back(tree_.depth());
    }
    return stack;
  }

  void leaveAll() {
    depths_.resize(1);
    tree_.popTo(0);
  }

  void add(EventId innermost, Duration time) {
    if (innermost != EventId::None) {
      for (const std::uint32_t label : recordedLabelsOf(innermost)) tree_.push({label, {events_.id(), innermost}});
      tree_.push({labelOf(trace_.nameOf(innermost)), {events_.id(), innermost}});
    }
    tree_.addTime(time);
    tree_.popTo(depths_.back());
  }

  const TraceSet& traces_;
  const ScopedEvents& events_;
  const Trace& trace_;
  FlameOptions options_;
  StackTree& tree_;
  StackWalker walker_;
  StackWalker captureWalker_;
  EventStacks stacks_;
  const FrameTable& table_;
  std::unordered_map<AttributeId, std::vector<std::uint32_t>> recorded_;
  /// By NameId.
  std::vector<std::optional<std::uint32_t>> labels_;
  /// The tree's depth before the first of the walker's frames, and after each. Frames that are folded add none.
  std::vector<std::size_t> depths_{0};
};

std::vector<FlameNode> hostFlameOf(const ReportRequest& request, FlameOptions options, const Job& job) {
  const TraceSet& traces = *request.traces;
  StackTree tree;
  std::unordered_map<SharedName, std::optional<std::uint32_t>> labels;
  // The events of the tree's current stack, each with the tree's depth before it.
  std::vector<std::pair<EventRef, std::size_t>> entered;
  const auto add = [&](TraceId id, const HostStack& stack, TimeRange span) {
    // Where a frame is at the same depth as before, so are those around it.
    while (!entered.empty() && (entered.size() > stack.events.size() ||
                                entered.back().first != EventRef{id, stack.events[entered.size() - 1].id})) {
      tree.popTo(entered.back().second);
      entered.pop_back();
    }
    for (const LaneSweep::Open& event : stack.events.subspan(entered.size())) {
      entered.emplace_back(EventRef{id, event.id}, tree.depth());
      const auto [label, isNew] = labels.try_emplace(traces.shared(id, event.name));
      if (isNew) {
        const StackFrame& frame = FrameTable::of(traces[id], job).frameNamed(event.name);
        if (options.showsFramework || frame.owner != FrameOwner::Framework)
          label->second = tree.intern({tree.keep(frame.title())});
      }
      if (label->second) tree.push({*label->second, {id, event.id}});
    }
    tree.addTime(span.length());
  };
  const ReportRequest judged = narrowed(request, job);
  const PathPtr path = pathForHost(judged, job);
  path ? forEachStackOn(traces, path->segments, job, add) : forEachStackIn(judged, job, add);
  if (options.isBottomUp) tree.invert();
  return tree.layOut(path ? "Host time on the critical path" : "All host time");
}

}  // namespace

std::vector<FlameNode> flameGraphOf(const ReportRequest& request, FlameOptions options, const Job& job) {
  if (options.isOfHost) return hostFlameOf(request, options, job);
  StackTree tree;
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job)) {
    FlameReader reader(*request.traces, events, options, tree, job);
    options.isOfIdleTime ? reader.addGaps(job) : reader.addKernels(job);
  }
  if (options.isBottomUp) tree.invert();
  return tree.layOut(options.isOfIdleTime ? "All idle time" : "All kernel time");
}

}  // namespace warpline
