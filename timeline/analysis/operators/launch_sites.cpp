#include "timeline/analysis/operators/launch_sites.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "timeline/query/autograd_links.h"
#include "timeline/query/stack_walker.h"

namespace warpline {
namespace {

class SiteFinder {
 public:
  SiteFinder(const Trace& trace, const Job& job)
      : trace_(trace), job_(job), inputs_(trace), operators_(trace.nameCount()), modules_(trace.nameCount()) {
    for (std::size_t i = 0; i < trace.nameCount(); ++i) {
      operators_[i] = operatorNameOf(trace, idAt<NameId>(i));
      modules_[i] = moduleNameOf(trace, idAt<NameId>(i));
    }
  }

  LaunchSites find() {
    const auto hasAny = [](const std::vector<std::string_view>& names) {
      return !std::ranges::all_of(names, &std::string_view::empty);
    };
    if (!hasAny(operators_) && !hasAny(modules_)) return {};
    StackWalker walker(trace_);
    if (hasAny(modules_)) {
      links_ = &AutogradLinks::of(trace_, job_);
      placeForwards(walker);
    }
    found_.siteOfKernel.resize(trace_.launchedCount());
    std::vector<Event> longest(1);
    EventId call = EventId::None;
    std::uint32_t site = 0;
    for (const EventId id : trace_.launchedByCall().all()) {
      job_.poll(indexOf(id));
      const Event kernel = trace_.event(id);
      if (trace_.kindOf(kernel.name) != EventKind::Kernel) continue;
      if (call != trace_.callOf(id)) {
        call = trace_.callOf(id);
        site = siteOf(walker.at(call));
      }
      found_.siteOfKernel[indexOf(id)] = site;
      ++found_.sites[site].kernels;
      found_.sites[site].kernelTime = addSaturating(found_.sites[site].kernelTime, kernel.duration);
      longest.resize(found_.sites.size());
      if (kernel.duration >= longest[site].duration) longest[site] = kernel;
    }
    for (std::size_t i = 1; i < found_.sites.size(); ++i) {
      LaunchSite& one = found_.sites[i];
      one.delegates = enclosing_.contains(one.event);
      one.precision = found_.shapes[one.shape].cost.precision;
      if (one.precision == Precision::Fp32) one.precision = floatPrecisionOf(trace_.fullName(longest[i].name));
    }
    return std::move(found_);
  }

 private:
  using Stack = std::span<const StackWalker::Frame>;

  void placeForwards(StackWalker& walker) {
    std::vector<EventId> forwards;
    for (const AutogradLinks::Link& link : links_->all()) forwards.push_back(link.forward);
    std::ranges::sort(forwards);
    for (const EventId forward : forwards) {
      job_.poll(indexOf(forward));
      if (!modulesOfForward_.contains(forward)) modulesOfForward_[forward] = modulesIn(walker.at(forward), false);
    }
  }

  std::uint32_t modulesIn(Stack stack, bool followsLinks) {
    std::uint32_t path = 0;
    for (const StackWalker::Frame& frame : stack) {
      const std::string_view name = modules_[indexOf(frame.name)];
      if (!name.empty()) {
        const auto [entry, isNew] = paths_.try_emplace({path, frame.name}, found_.modules.size());
        if (isNew) found_.modules.emplace_back(std::vector(found_.modules[path])).push_back(name);
        path = entry->second;
      } else if (followsLinks && !operators_[indexOf(frame.name)].empty()) {
        if (const AutogradLinks::Link* link = links_->ofBackward(frame.id)) path = modulesOfForward_.at(link->forward);
      }
    }
    return path;
  }

  std::uint32_t shapeOf(const StackWalker::Frame& frame) {
    const std::string_view name = operators_[indexOf(frame.name)];
    const InputReader::Texts texts = inputs_.textsOf(frame.id);
    const auto [entry, isNew] = shapes_.try_emplace({name, texts}, found_.shapes.size());
    if (isNew) {
      const std::vector<OperatorInput> inputs = InputReader::parse(texts);
      found_.shapes.push_back({name, describeShapes(inputs), describeTypes(inputs), costOf(name, inputs)});
    }
    return entry->second;
  }

  std::uint32_t siteOf(Stack stack) {
    const auto inner = std::find_if(stack.rbegin(), stack.rend(), [&](const StackWalker::Frame& frame) {
      return !operators_[indexOf(frame.name)].empty();
    });
    const EventId event = inner == stack.rend() ? EventId::None : inner->id;
    const std::uint32_t modules = links_ == nullptr ? 0 : modulesIn(stack, true);
    const auto [entry, isNew] = sites_.try_emplace(std::uint64_t{indexOf(event)} << 32 | modules, found_.sites.size());
    if (!isNew) return entry->second;
    const LaunchSite& site =
        found_.sites.emplace_back(LaunchSite{event, event == EventId::None ? 0 : shapeOf(*inner), modules});
    if (found_.shapes[site.shape].cost.flops != 0) {
      for (auto outer = inner + 1; outer != stack.rend(); ++outer) {
        if (!operators_[indexOf(outer->name)].empty()) enclosing_.insert(outer->id);
      }
    }
    return entry->second;
  }

  const Trace& trace_;
  const Job& job_;
  InputReader inputs_;
  /// By NameId.
  std::vector<std::string_view> operators_;
  std::vector<std::string_view> modules_;
  /// Null without modules.
  const AutogradLinks* links_ = nullptr;
  LaunchSites found_;
  std::unordered_map<EventId, std::uint32_t> modulesOfForward_;
  std::map<std::pair<std::uint32_t, NameId>, std::uint32_t> paths_;
  std::map<std::pair<std::string_view, InputReader::Texts>, std::uint32_t> shapes_;
  std::unordered_map<std::uint64_t, std::uint32_t> sites_;
  std::unordered_set<EventId> enclosing_;
};

}  // namespace

const LaunchSites& launchSitesOf(const Trace& trace, const Job& job) {
  return trace.derived().single<LaunchSites>("launch sites", job, [&] { return SiteFinder(trace, job).find(); });
}

}  // namespace warpline
