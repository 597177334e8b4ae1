#include "timeline/analysis/operators/launch_sites.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "timeline/analysis/operators/replay_origins.h"
#include "timeline/base/text.h"
#include "timeline/query/autograd_links.h"
#include "timeline/query/event_stacks.h"
#include "timeline/query/stack_walker.h"

namespace warpline {
namespace {

class SiteFinder {
 public:
  SiteFinder(const Trace& trace, const Job& job)
      : trace_(trace),
        job_(job),
        inputs_(trace),
        stacks_(trace, job),
        labelKey_(keyNamed(trace, "name")),
        pathKey_(keyNamed(trace, kModulePathKey)),
        operators_(trace.nameCount()),
        modules_(trace.nameCount()) {
    for (std::size_t i = 0; i < trace.nameCount(); ++i) {
      operators_[i] = operatorNameOf(trace, idAt<NameId>(i));
      modules_[i] = moduleNameOf(trace, idAt<NameId>(i));
    }
  }

  LaunchSites find(std::span<const LaunchSites* const> others) {
    const auto hasAny = [](const std::vector<std::string_view>& names) {
      return !std::ranges::all_of(names, &std::string_view::empty);
    };
    if (!hasAny(operators_) && !hasAny(modules_) && !labelKey_ && !pathKey_ && others.empty()) return {};
    StackWalker walker(trace_);
    if (hasAny(modules_)) {
      links_ = &AutogradLinks::of(trace_, job_);
      placeForwards(walker);
    }
    found_.captures = findCapturedGraphs(trace_, job_);
    for (CapturedGraph& graph : found_.captures) {
      job_.throwIfCanceled();
      graph.sites.resize(graph.calls.size());
      std::ranges::transform(graph.calls, graph.sites.begin(), [&](EventId call) { return siteOf(walker.at(call)); });
    }
    const ReplayOrigins origins = findReplayOrigins(trace_, found_, others, job_);
    found_.siteOfKernel.resize(trace_.launchedCount());
    std::vector<Event> longest(1);
    EventId call = EventId::None;
    std::uint32_t callSite = 0;
    bool isReplay = false;
    for (const EventId id : trace_.launchedByCall().all()) {
      job_.poll(indexOf(id));
      const Event kernel = trace_.event(id);
      if (trace_.kindOf(kernel.name) != EventKind::Kernel) continue;
      if (call != trace_.callOf(id)) {
        call = trace_.callOf(id);
        callSite = siteOf(walker.at(call));
        isReplay = trace_.traitsOf(trace_.nameOf(call)).call == CallKind::GraphLaunch;
        sitesOfReplay_.clear();
      }
      const std::uint32_t site = isReplay ? replayedSiteOf(id, callSite, origins, walker) : callSite;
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

  /// An operator that is known only by its name, which must outlive the result.
  std::uint32_t shapeNamed(std::string_view name) {
    if (name.empty()) return 0;
    const auto [entry, isNew] = shapes_.try_emplace({name, {}}, found_.shapes.size());
    if (isNew) found_.shapes.push_back({.name = name, .cost = costOf(name, {})});
    return entry->second;
  }

  std::uint32_t modulesNamed(const std::vector<std::string_view>& names) {
    if (names.empty()) return 0;
    const auto [entry, isNew] = namedPaths_.try_emplace(names, found_.modules.size());
    if (isNew) found_.modules.push_back(names);
    return entry->second;
  }

  /// "layers", "layers.0" and "layers.0.mlp" for the last of these.
  std::uint32_t modulesAlong(std::string_view path) {
    constexpr std::size_t kDeepest = 32;
    std::vector<std::string_view> names;
    for (std::size_t dot = path.find('.', 1); dot != std::string_view::npos && names.size() < kDeepest;
         dot = path.find('.', dot + 1))
      names.push_back(path.substr(0, dot));
    names.push_back(path);
    return modulesNamed(names);
  }

  [[nodiscard]] std::string_view annotationOf(EventId kernel, std::optional<AttributeKeyId> key) const {
    const AttributeId id = key ? trace_.attributes().find(kernel, *key) : AttributeId::None;
    if (id == AttributeId::None || trace_.attributes()[id].type != AttributeType::Text) return {};
    return trace_.attributes()[id].text;
  }

  /// Nsight Systems and Warpline's recorder say when each node was made, which leaves nothing to infer.
  std::optional<KernelOrigin> originOf(EventId kernel, const ReplayOrigins& inferred, StackWalker& walker) {
    if (const std::optional<GraphCapture> capture = stacks_.captureOf(kernel)) {
      const auto [entry, isNew] = sitesOfNodes_.try_emplace({capture->thread, capture->time});
      if (isNew) entry->second = siteOf(walker.at(capture->thread, capture->time));
      return KernelOrigin{&found_, entry->second, true, true, true};
    }
    if (inferred.ofKernel.empty() || inferred.ofKernel[indexOf(kernel)] == nullptr) return std::nullopt;
    return *inferred.ofKernel[indexOf(kernel)];
  }

  /// What is not known of a graph's kernel is taken from `callSite`, where the graph was launched.
  std::uint32_t replayedSiteOf(EventId kernel, std::uint32_t callSite, const ReplayOrigins& origins,
                               StackWalker& walker) {
    const std::optional<KernelOrigin> origin = originOf(kernel, origins, walker);
    const std::string_view label = annotationOf(kernel, labelKey_);
    const std::string_view path = annotationOf(kernel, pathKey_);
    if (!origin && label.empty() && path.empty()) return callSite;
    const LaunchSite launched = found_.sites[callSite];
    LaunchSite site{launched.event, launched.shape, launched.modules};
    if (!label.empty()) site = {EventId::None, shapeNamed(label), launched.modules};
    if (origin) {
      const LaunchSite& captured = origin->sites->sites[origin->site];
      if (captured.shape != 0 && origin->hasOperator) {
        site.event = origin->hasInputs ? captured.event : EventId::None;
        site.shape = origin->hasInputs ? captured.shape : shapeNamed(origin->sites->shapes[captured.shape].name);
      }
      if (captured.modules != 0 && origin->hasModules)
        site.modules =
            origin->sites == &found_ ? captured.modules : modulesNamed(origin->sites->modules[captured.modules]);
    }
    if (!path.empty()) site.modules = modulesAlong(path);
    const auto [entry, isNew] =
        sitesOfReplay_.try_emplace({origin ? origin->site : 0, site.shape, site.modules}, found_.sites.size());
    if (isNew) found_.sites.push_back(site);
    return entry->second;
  }

  const Trace& trace_;
  const Job& job_;
  InputReader inputs_;
  EventStacks stacks_;
  /// The arguments that PyTorch's mark_kernels() gives the kernels of a graph.
  std::optional<AttributeKeyId> labelKey_;
  std::optional<AttributeKeyId> pathKey_;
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
  std::map<std::vector<std::string_view>, std::uint32_t> namedPaths_;
  /// By the thread and the time of their capture.
  std::map<std::pair<RowId, Time>, std::uint32_t> sitesOfNodes_;
  /// Of the replay at hand, by the captured site, the shape and the modules.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::uint32_t> sitesOfReplay_;
};

bool hasCallWith(const Trace& trace, std::string_view part) {
  for (std::size_t i = 0; i < trace.nameCount(); ++i) {
    if (trace.kindOf(idAt<NameId>(i)) == EventKind::Call && contains(trace.fullName(idAt<NameId>(i)), part))
      return true;
  }
  return false;
}

/// The sites of the traces that may have captured the graphs of the trace `id`.
std::vector<const LaunchSites*> capturersFor(const TraceSet& traces, TraceId id, const Job& job) {
  std::vector<const LaunchSites*> capturers;
  if (!hasCallWith(traces[id], "GraphLaunch")) return capturers;
  for (const TraceId other : traces.ids()) {
    const auto rank = traces[other].facts().rank;
    const auto ownRank = traces[id].facts().rank;
    if (other == id || traces.side(other) != traces.side(id) || (rank >= 0 && ownRank >= 0 && rank != ownRank))
      continue;
    if (hasCallWith(traces[other], "BeginCapture")) capturers.push_back(&launchSitesOf(traces[other], job));
  }
  return capturers;
}

}  // namespace

const LaunchSites& launchSitesOf(const Trace& trace, const Job& job) {
  return trace.derived().single<LaunchSites>("launch sites", job, [&] { return SiteFinder(trace, job).find({}); });
}

const LaunchSites& launchSitesOf(const TraceSet& traces, TraceId id, const Job& job) {
  using SitesByTrace = std::map<TraceId, LaunchSites>;
  const auto& helped = traces.derived().single<SitesByTrace>("launch sites across traces", job, [&] {
    SitesByTrace sites;
    for (const TraceId one : traces.ids()) {
      const std::vector<const LaunchSites*> capturers = capturersFor(traces, one, job);
      if (!capturers.empty()) sites.emplace(one, SiteFinder(traces[one], job).find(capturers));
    }
    return sites;
  });
  const auto found = helped.find(id);
  return found != helped.end() ? found->second : launchSitesOf(traces[id], job);
}

}  // namespace warpline
