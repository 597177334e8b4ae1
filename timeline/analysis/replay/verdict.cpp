#include "timeline/analysis/replay/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/analysis/ranks/rank_balance.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/replay/prediction.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/counters/measured_kernels.h"
#include "timeline/query/range_families.h"
#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

/// Calls and GPU events.
constexpr std::size_t kFewestToLaunchFaster = 20;

std::string wholePercent(double percent) { return formatPercent(percent < 1 ? percent : std::round(percent)); }

bool isNamedLikeLoader(std::string_view name) {
  const std::string words = " " + joined(wordsOf(name), " ") + " ";
  constexpr std::array kMarks{" data loader", " dataloader", " next batch", " get batch",        " load batch",
                              " fetch batch", " load data",  " data load",  " iterator get next"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return contains(words, mark); });
}

/// The time on a path by what it is a sign of, and by name within that.
class PathTally {
 public:
  PathTally(const TraceSet& traces, const CriticalPath& path)
      : traces_(traces), length_(path.graph->span().length()), hasSteps_(path.graph->window.steps > 0) {
    for (const PathSegment& segment : path.segments) add(segment);
  }

  [[nodiscard]] double percent(Bound bound) const { return percentOf(totals_.at(indexOf(bound)), length_); }
  /// Empty where the time is in nothing that has a name.
  [[nodiscard]] std::pair<std::string_view, double> leaderOf(Bound bound) const {
    const auto& names = names_.at(indexOf(bound));
    if (names.empty()) return {};
    const auto most = std::ranges::max_element(names, {}, [](const auto& entry) { return entry.second; });
    return {most->first, percentOf(most->second, length_)};
  }

 private:
  void add(const PathSegment& segment) {
    const bool isCall =
        segment.kind == PathKind::Launch || segment.kind == PathKind::Call || segment.kind == PathKind::Allocation;
    Bound bound = isCall && !hasSteps_ && segment.span.length() >= kOneOff ? Bound::StartUp : boundOf(segment);
    std::string_view name =
        segment.event.event == EventId::None || segment.kind == PathKind::Queue ? "" : nameOf(traces_, segment);
    if (bound == Bound::Host && segment.kind == PathKind::Host && !name.empty()) {
      if (const std::string_view loader = loaderAround(segment.event); !loader.empty())
        std::tie(bound, name) = std::pair(Bound::DataLoader, loader);
    }
    totals_.at(indexOf(bound)) += segment.span.length();
    if (bound != Bound::Launches && segment.kind != PathKind::Queue)
      names_.at(indexOf(bound))[name] += segment.span.length();
  }

  static Bound boundOf(const PathSegment& segment) {
    switch (segment.kind) {
      case PathKind::Kernel:
      case PathKind::Queue:
        return Bound::Kernels;
      case PathKind::Communication:
        return Bound::Communication;
      case PathKind::Copy:
        return Bound::Copies;
      case PathKind::Host:
        return segment.isLong ? Bound::Host : Bound::Launches;
      case PathKind::Launch:
      case PathKind::Call:
        return segment.span.length() > kLongestLaunchPause ? Bound::Host : Bound::Launches;
      case PathKind::Synchronization:
        return Bound::Synchronization;
      case PathKind::Allocation:
        return Bound::Allocation;
      default:
        return Bound::Unknown;
    }
  }

  [[nodiscard]] std::string_view loaderAround(EventRef inner) const {
    const Trace& trace = traces_[inner.trace];
    std::vector<EventId> chain = RangeOwnership::of(trace).chainOf(inner.event);
    chain.push_back(inner.event);
    for (const EventId link : chain) {
      if (isNamedLikeLoader(trace.fullName(trace.nameOf(link))))
        return RangeFamilies::of(trace).title(trace.nameOf(link));
    }
    return {};
  }

  const TraceSet& traces_;
  Duration length_;
  bool hasSteps_;
  std::array<Duration, kBoundKeys.size()> totals_{};
  std::array<std::map<std::string_view, Duration>, kBoundKeys.size()> names_;
};

class Judge {
 public:
  Judge(const ReportRequest& request, const Job& job)
      : request_(request),
        traces_(*request.traces),
        job_(job),
        path_(criticalPathOf(request, GraphSize::Quick, job)),
        graph_(*path_->graph),
        steps_(graph_.window.steps) {
    sample_ = request;
    if (graph_.window.isSample()) sample_.scope.time = graph_.window.time;
  }

  RunVerdict judge() {
    if (graph_.gaps.workTime.ns == 0 && sample_.scope.isWhole() && !MeasuredKernels::of(*sample_.traces).all().empty())
      return {Bound::Unknown,
              "The file has the counters of kernels, but not the times of a run. The table of counters has a verdict "
              "on each kernel."};
    if (graph_.gaps.workTime.ns == 0) return {Bound::Unknown, "Nothing ran on a GPU in the scope."};
    if (graph_.window.counters == GraphWindow::Counters::Throughout)
      return {Bound::Unknown, "The trace cannot tell what limits this run. " + whyUnreliable(graph_)};
    const std::string opening = measurePace() + " ";
    if (const std::string why = whyUnreliable(graph_); !why.empty())
      return {Bound::Unknown, opening + "The trace cannot tell what limits it. " + why};
    constexpr double kLeastStragglerPercent = 10;
    const RankBalance ranks = rankBalanceOf(sample_, job_);
    if (ranks.straggler && percentOf(ranks.straggler->cost, graph_.span().length()) >= kLeastStragglerPercent)
      return {Bound::Straggler, fmt::format("{}{} keeps the other ranks waiting. {}", opening,
                                            oneLine(traces_.title(ranks.straggler->trace)), ranks.straggler->reason)};
    const PathTally tally(traces_, *path_);
    RunVerdict verdict = explain(chooseBound(tally), tally);
    verdict.text.insert(0, opening);
    if (verdict.bound == Bound::Launches || verdict.bound == Bound::Host || verdict.bound == Bound::Synchronization)
      verdict.text += describeRecorder();
    return verdict;
  }

 private:
  /// A step's mean, with all that lies between the steps; or the whole.
  [[nodiscard]] Duration pace() const {
    return std::max(graph_.span().length(), graph_.window.time.length()) / std::max<std::int64_t>(steps_, 1);
  }

  [[nodiscard]] std::string measurePace() {
    ReportRequest all{request_.traces,
                      {.time = graph_.window.time, .gpu = request_.scope.gpu, .side = request_.scope.side}};
    const GpuProfiles gpus = profileGpus(all, job_, GapDetail::Unexplained);
    Duration busy;
    for (const GpuProfile& gpu : *gpus) busy += gpu.wall.compute;
    busyPercent_ = std::min(percentOf(busy / std::max<std::int64_t>(std::ssize(*gpus), 1),
                                      std::max(graph_.span().length(), graph_.window.time.length())),
                            100.0);
    const bool communicates =
        std::ranges::any_of(*gpus, [](const GpuProfile& gpu) { return gpu.wall.communication.ns > 0; });
    std::string subject = request_.scope.isWhole()
                              ? "The run takes " + formatDuration(pace()) + " from its first launch"
                              : "The scope takes " + formatDuration(pace());
    if (steps_ > 0) {
      const Duration typical = findSteps(request_, job_).typical().span.length();
      subject = "A step takes " + formatDuration(pace()) +
                (std::abs((pace() - typical).ns) * 10 > typical.ns ? " on average" : "");
    }
    return fmt::format("{}, and {} {} for {} of it.", subject, gpus->size() > 1 ? "a GPU" : "the GPU",
                       communicates ? "computes" : "is busy", wholePercent(busyPercent_));
  }

  /// The cost was measured in a loop of launches, whose code and data stay in the processor's caches.
  [[nodiscard]] std::string describeRecorder() const {
    Duration cost;
    for (const auto& [thread, calls] : graph_.threads)
      cost = std::max(cost,
                      traces_[thread.trace].facts().launchCost * std::ranges::count(calls, true, &CallNodes::launches));
    cost = cost / std::max<std::int64_t>(steps_, 1);
    if (percentOf(cost, pace()) < 2) return {};
    return fmt::format(" At least {} of the host's time{} is the recorder's own.", formatRoughly(cost),
                       steps_ > 0 ? " in a step" : "");
  }

  Bound chooseBound(const PathTally& tally) const {
    std::vector<Bound> bounds;
    for (std::size_t i = 0; i < kBoundKeys.size(); ++i) bounds.push_back(static_cast<Bound>(i));
    std::ranges::stable_sort(bounds, std::greater<>(), [&](Bound bound) { return tally.percent(bound); });
    // Where host and GPU take turns, neither is the limit, but the waiting is.
    constexpr double kLeastOverlapPercent = 25;
    const double overlap = percentOf(gainOf(traces_, graph_, withoutWaits(), job_).time, graph_.span().length());
    const bool isOfCopies = bounds[0] == Bound::Copies || (bounds[0] == Bound::Kernels && bounds[1] == Bound::Copies &&
                                                           tally.percent(Bound::Copies) >= kLeastOverlapPercent);
    if (!isOfCopies && overlap >= kLeastOverlapPercent && overlap >= 0.6 * tally.percent(bounds[0]))
      return Bound::Synchronization;
    // Kernels are what a run is for, so they are its limit only where they take half of it.
    return bounds[0] == Bound::Kernels && tally.percent(Bound::Kernels) < 50 ? bounds[1] : bounds[0];
  }

  /// `cause`, and then what it would take `after` the changes, if that is worth saying.
  [[nodiscard]] RunVerdict withGain(Bound bound, const std::string& cause, std::string_view after,
                                    const Changes& changes) const {
    auto [saving, used] = gainOf(traces_, graph_, changes, job_);
    if (percentOf(saving, graph_.span().length()) < 2) return {bound, cause};
    const Duration predicted = pace() - saving / std::max<std::int64_t>(steps_, 1);
    // A replay lets kernels overlap at no cost, and those of different contexts take turns.
    const bool needsOverlap = bound != Bound::Kernels && percentOf(predicted, pace()) < 0.95 * busyPercent_;
    return {bound,
            fmt::format("{} {} would take about {}{}.", cause, after, formatRoughly(predicted),
                        needsOverlap ? ", if its kernels can run side by side" : ""),
            std::move(used)};
  }

  [[nodiscard]] RunVerdict explain(Bound bound, const PathTally& tally) const {
    const std::string share = wholePercent(tally.percent(bound));
    const auto [leader, leaderPercent] = tally.leaderOf(bound);
    const std::string name(leader);
    const std::string quoted = "“" + oneLine(name, 60) + "”";
    switch (bound) {
      case Bound::Kernels:
        return withGain(bound,
                        fmt::format("Its kernels are the limit, and {} is {} of the critical path.", quoted,
                                    wholePercent(leaderPercent)),
                        "With that twice as fast, it", {{ChangeKind::Kernel, name, 0.5}});
      case Bound::Launches:
        if (graph_.window.events < kFewestToLaunchFaster)
          return {Bound::Unknown, "That is mostly the time of its few launches, and too short to tell more."};
        return withGain(bound, "The host cannot launch kernels fast enough.", "As a CUDA graph it",
                        {{ChangeKind::Graph, "*"}});
      case Bound::Host:
        if (name.empty() || 2 * leaderPercent < tally.percent(bound))
          return withGain(bound, "Work on the host is the limit, with " + share + " of the critical path.",
                          "Without that work it",
                          {{.kind = ChangeKind::Host, .name = "*", .shortest = kLongestLaunchPause}});
        return withGain(
            bound,
            fmt::format("The host is the limit: {} is {} of the critical path.", quoted, wholePercent(leaderPercent)),
            "Without that host time, it",
            {{.kind = ChangeKind::Host, .name = name, .isOptional = true},
             {.kind = ChangeKind::Drop, .name = contains(name, "Launch") ? "" : name, .isOptional = true}});
      case Bound::DataLoader:
        return withGain(bound,
                        fmt::format("The data loader cannot keep up: {} is {} of the critical path.", quoted,
                                    wholePercent(leaderPercent)),
                        "With each batch ready in time, it", {{ChangeKind::Host, name, 0}});
      case Bound::Copies: {
        const Change pinning = pinningFor(traces_, graph_);
        return withGain(bound, "Copies are the limit, with " + share + " of the critical path.",
                        "From pinned memory at " + formatBandwidth(pinning.amount * 1e9) + ", it", {pinning});
      }
      case Bound::Synchronization:
        return withGain(bound, "The host and the GPU take turns, since the host keeps waiting for results.",
                        "Without those waits it", withoutWaits());
      case Bound::Allocation:
        return withGain(
            bound,
            fmt::format("Allocating and freeing memory is the limit, with {} of the critical path, most of all in {}.",
                        share, quoted),
            "Without those calls it", {{ChangeKind::Drop, name}});
      case Bound::StartUp:
        return {bound, fmt::format("Single slow calls such as {} are {} of the critical path. That is usually paid "
                                   "once, as libraries start, so record a longer run or leave it out of the scope.",
                                   quoted, share)};
      case Bound::Communication:
        return {bound, fmt::format("Communication is the limit, with {} of the critical path{}.", share,
                                   graph_.gaps.unpairedCollectives > 0 || traces_.size() == 1
                                       ? ", which includes any waiting for other ranks"
                                       : "")};
      default:
        return {Bound::Unknown,
                "The trace cannot tell what limits it: " + share +
                    " of the critical path is the profiler's, or waits for something that was not recorded."};
    }
  }

  const ReportRequest& request_;
  ReportRequest sample_;
  const TraceSet& traces_;
  const Job& job_;
  PathPtr path_;
  const DependencyGraph& graph_;
  std::int64_t steps_;
  double busyPercent_ = 0;
};

}  // namespace

ReportRequest steadyPartOf(ReportRequest request, const Job& job) {
  const Steps steps = findSteps(request, job);
  if (steps.all.empty() || request.scope.range || request.scope.rangeName) return request;
  const TimeRange steady = request.traces->clock(steps.trace)
                               .toShared(TimeRange{steps.steady().front().span.start, steps.all.back().span.end})
                               .clippedTo(request.scope.time);
  if (!steady.empty()) request.scope.time = steady;
  return request;
}

RunVerdict verdictOf(const ReportRequest& request, const Job& job) {
  const ReportRequest steady = steadyPartOf(request, job);
  return Judge(steady, job).judge();
}

}  // namespace warpline
