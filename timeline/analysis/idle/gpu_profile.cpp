#include "timeline/analysis/idle/gpu_profile.h"

#include <unordered_set>
#include <utility>

#include "timeline/analysis/steps/steps.h"
#include "timeline/query/measuring.h"

namespace warpline {
namespace {

/// A GPU takes a few microseconds between two kernels of a stream, even where both are queued.
constexpr Duration kSchedulingPause = kMicrosecond * 10;

/// The union of spans that come by start, as far as it lies in some windows.
class Coverage {
 public:
  explicit Coverage(std::span<const TimeRange> windows) : windows_(windows) {}

  void add(TimeRange span) {
    span.start = std::max(span.start, until_);
    if (span.empty()) return;
    until_ = span.end;
    forEachPart(span, [this](TimeRange part) { total_ += part.length(); });
  }
  /// For spans in order.
  template <typename Visit>
  void forEachPart(TimeRange span, Visit visit) {
    while (!windows_.empty() && windows_.front().end <= span.start) windows_ = windows_.subspan(1);
    for (const TimeRange window : windows_) {
      if (window.start >= span.end) break;
      if (!window.empty()) visit(span.clippedTo(window));
    }
  }
  [[nodiscard]] Duration total() const { return total_; }

 private:
  std::span<const TimeRange> windows_;
  Time until_ = kAllTime.start;
  Duration total_;
};

class Profiler {
 public:
  Profiler(const ScopedEvents& events, RowId gpu, Time warmUpEnd, GapDetail detail)
      : events_(events),
        trace_(events.trace()),
        kinds_(trace_.nameKinds()),
        work_(trace_, gpu, &events),
        explainer_(trace_),
        warmUpEnd_(warmUpEnd),
        explainsGaps_(detail == GapDetail::Explained),
        profile_{.gpu = {events.id(), gpu},
                 .kernelSpan = {kAllTime.end, kAllTime.start},
                 .alone = std::vector<Cost>(trace_.launches().size()),
                 .running = std::vector<Duration>(trace_.launches().size())} {
    for (const TimeRange window : events.windows()) windows_.push_back(window.clippedTo(work_.extent()));
    allGaps_ = busy_ = compute_ = Coverage(windows_);
    gaps_ = Coverage(unmeasured_ = Measuring::of(trace_).outside(windows_));
  }

  std::optional<GpuProfile> run(const Job& job) {
    if (work_.extent().empty()) return std::nullopt;
    work_.sweep(
        reach(job), job,
        [this](const Gap& gap) {
          allGaps_.add(gap.span);
          gaps_.forEachPart(gap.span, [&](TimeRange part) { addGap(gap, part); });
        },
        [this](const Event& work) { addWork(work); });
    creditAloneUntil(kAllTime.end);
    WallSplit& wall = profile_.wall;
    wall.compute = compute_.total();
    wall.communication = busy_.total() - wall.compute;
    wall.idle = profile_.idle.total() - wall.copies;
    profile_.measuring = allGaps_.total() - profile_.idle.total();
    std::ranges::sort_heap(profile_.longestGaps, isLonger);
    if (explainsGaps_) profile_.transfers = transferCostsOf(events_, profile_.gpu.row, work_.extent(), job);
    return std::move(profile_);
  }

 private:
  static bool isLonger(const GpuProfile::LongGap& a, const GpuProfile::LongGap& b) {
    return std::pair(a.span.length(), b.span.start) > std::pair(b.span.length(), a.span.start);
  }

  /// The scope's times, and those of the work that it takes, which for a range may run later.
  [[nodiscard]] TimeRange reach(const Job& job) const {
    if (windows_.empty()) return {};
    TimeRange hull{windows_.front().start, windows_.back().end};
    if (hull == work_.extent() || !events_.hasMask()) return hull;
    events_.forEach(RowKind::Stream, job,
                    [&](RowId /*row*/, const Event& work) { hull = hull.joinedWith(work.span()); });
    return hull;
  }

  void addWork(const Event& work) {
    busy_.add(work.span());
    if (!trace_.traitsOf(work.name).isCommunication()) compute_.add(work.span());
    creditAloneUntil(work.start);
    othersUntil_ = std::max(othersUntil_, std::min(work.end(), latest_.end()));
    if (work.end() > latest_.end()) latest_ = work;
    if (!events_.takes(work)) return;
    profile_.kernelSpan = profile_.kernelSpan.joinedWith(work.span());
    if (kinds_[indexOf(work.name)] == EventKind::Graph) return profile_.graphs.add(work.span(), work.id);
    ++profile_.alone[work.detail].count;
    profile_.running[work.detail] = addSaturating(profile_.running[work.detail], work.duration);
  }

  void creditAloneUntil(Time time) {
    const TimeRange alone = latest_.span().clippedTo({std::max(othersUntil_, creditedUntil_), time});
    creditedUntil_ = time;
    if (alone.empty() || kinds_[indexOf(latest_.name)] != EventKind::Kernel || !events_.takes(latest_)) return;
    profile_.alone[latest_.detail].add({alone.length(), 0, alone, latest_.id});
    if (trace_.traitsOf(latest_.name).isCommunication()) profile_.communication.add(alone, latest_.id);
  }

  void addGap(const Gap& gap, TimeRange part) {
    if (!explainsGaps_) {
      profile_.idle[IdleCause::Unknown] += part.length();
      return;
    }
    const std::span<const IdlePiece> pieces = explainer_.explain(gap, part);
    GpuProfile::LongGap summary{part};
    Cost waits;
    Cost allocations;
    for (const IdlePiece& piece : pieces) {
      summary.split[piece.cause] += piece.span.length();
      const bool isRecurring = piece.span.length() < kOneOff;
      if (piece.cause == IdleCause::Synchronization && isRecurring) waits.add(piece.span, piece.evidence);
      if (piece.cause == IdleCause::Allocation && isRecurring && part.start >= warmUpEnd_)
        allocations.add(piece.span, piece.evidence);
      const bool isStall = piece.cause == IdleCause::Synchronization || piece.cause == IdleCause::Allocation;
      if (piece.cause == IdleCause::Loading || (isStall && !isRecurring))
        profile_.setUp.add(piece.span, piece.evidence);
      if (piece.cause == IdleCause::Copy) addCopy(piece, waits);
      if (piece.cause == IdleCause::Communication) profile_.hostCommunication.add(piece.span, piece.evidence);
      if (piece.cause == IdleCause::Dependency) addDependency(piece, gap);
      addSubject(piece);
    }
    profile_.idle += summary.split;
    waits.count = std::min<std::int64_t>(waits.count, 1);
    allocations.count = std::min<std::int64_t>(allocations.count, 1);
    profile_.waits.add(waits);
    profile_.allocations.add(allocations);
    const Duration late = summary.split[IdleCause::Host] + summary.split[IdleCause::Launch];
    if (waits.count == 0 && isBeforeShortKernel(gap) &&
        late > summary.split[IdleCause::Dependency] + summary.split[IdleCause::Unknown]) {
      profile_.launchBound.add({late, 1, part, gap.next.id});
    } else {
      addHost(pieces);
    }
    keepIfLong(summary, pieces);
  }

  [[nodiscard]] bool isBeforeShortKernel(const Gap& gap) const {
    if (gap.span.length() > kBriefGap || gap.next.duration > kShortKernel ||
        kinds_[indexOf(gap.next.name)] != EventKind::Kernel)
      return false;
    // A graph's nodes share one call, and are not launched one by one.
    const EventId call = trace_.callOf(gap.next.id);
    return call == EventId::None || trace_.traitsOf(trace_.nameOf(call)).call != CallKind::GraphLaunch;
  }

  void addDependency(const IdlePiece& piece, const Gap& gap) {
    if (piece.span.length() <= kSchedulingPause) return profile_.briefPauses.add(piece.span, gap.next.id);
    std::optional<std::int64_t> awaited;
    if (piece.evidence != EventId::None) awaited = trace_.waitOf(trace_.event(piece.evidence)).awaitedStream;
    profile_.dependencies[awaited].add(piece.span, gap.next.id);
  }

  void addCopy(const IdlePiece& piece, Cost& waits) {
    EventId id = piece.evidence;
    if (isTransfer(trace_.kindOf(id))) {
      profile_.wall.copies += piece.span.length();
    } else {
      const std::span<const EventId> launched = seeker_.launchedBy({indexOf(id), indexOf(id) + 1});
      if (launched.empty() || !isTransfer(trace_.kindOf(launched[0]))) return;
      id = launched[0];
    }
    const Transfer& transfer = trace_.transferOf(trace_.event(id));
    if (!transfer.isPageable() && trace_.traitsOf(trace_.nameOf(id)).route != CopyRoute::HostAndDevice) return;
    if (transfer.bytes >= kLargeCopyBytes) {
      (transfer.isPageable() ? profile_.pageableCopies : profile_.pinnedCopies)
          .add({piece.span.length(), copiesSeen_.insert(id).second ? 1 : 0, piece.span, id});
    } else if (transfer.target == MemoryKind::Pageable) {
      waits.add(piece.span, piece.evidence);
    }
  }

  void addSubject(const IdlePiece& piece) {
    std::uint64_t key =
        piece.evidence == EventId::None ? indexOf(NameId::None) : indexOf(trace_.nameOf(piece.evidence));
    if (piece.cause == IdleCause::Dependency && piece.evidence != EventId::None)
      key = static_cast<std::uint32_t>(trace_.waitOf(trace_.event(piece.evidence)).awaitedStream + 1);
    GpuProfile::Subject& subject = profile_.subjects[key << 8 | indexOf(piece.cause)];
    subject.cause = piece.cause;
    subject.cost.add(piece.span, piece.evidence);
  }

  void addHost(std::span<const IdlePiece> pieces) {
    for (const IdlePiece& piece : pieces) {
      const bool isOtherCall = piece.cause == IdleCause::Launch && piece.span.length() > kShortKernel &&
                               trace_.traitsOf(trace_.nameOf(piece.evidence)).call == CallKind::Other;
      if (piece.cause != IdleCause::Host && !isOtherCall) continue;
      profile_.host[piece.evidence == EventId::None ? NameId::None : trace_.nameOf(piece.evidence)].add(piece.span,
                                                                                                        piece.evidence);
      profile_.hostInWarmUp += piece.span.clippedTo({kAllTime.start, warmUpEnd_}).length();
    }
  }

  void keepIfLong(GpuProfile::LongGap gap, std::span<const IdlePiece> pieces) {
    std::vector<GpuProfile::LongGap>& heap = profile_.longestGaps;
    if (heap.size() == kLongestGapsKept) {
      if (!isLonger(gap, heap.front())) return;
      std::ranges::pop_heap(heap, isLonger);
      heap.pop_back();
    }
    const IdleCause leader = gap.split.leader();
    gap.longestPiece = *std::ranges::max_element(
        pieces, {}, [leader](const IdlePiece& piece) { return std::pair(piece.cause == leader, piece.span.length()); });
    heap.push_back(gap);
    std::ranges::push_heap(heap, isLonger);
  }

  const ScopedEvents& events_;
  const Trace& trace_;
  std::span<const EventKind> kinds_;
  GpuWork work_;
  GapExplainer explainer_;
  Seeker seeker_{trace_};
  Time warmUpEnd_;
  bool explainsGaps_;
  GpuProfile profile_;

  std::vector<TimeRange> windows_;
  std::vector<TimeRange> unmeasured_;
  Coverage allGaps_{{}};
  Coverage gaps_{{}};
  Coverage busy_{{}};
  Coverage compute_{{}};
  /// The work that ends last of all so far, and the latest end of any other.
  Event latest_{.start = kAllTime.start};
  Time othersUntil_ = kAllTime.start;
  Time creditedUntil_ = kAllTime.start;
  std::unordered_set<EventId> copiesSeen_;
};

std::vector<GpuProfile> makeProfiles(const ReportRequest& request, GapDetail detail, const Job& job) {
  const TraceSet& traces = *request.traces;
  const std::vector<ScopedEvents> scope = resolveScope(traces, request.scope, job);
  std::vector<RowRef> gpus;
  for (const TraceId id : traces.ids()) {
    for (const RowId row : traces[id].children(kRootRow)) {
      if (traces[id].row(row).kind == RowKind::Gpu && traces[id].row(row).work > 0) gpus.push_back({id, row});
    }
  }
  const bool hasWarmUp = detail == GapDetail::Explained && !request.scope.followsWarmUp;
  const Time steadyFrom = (hasWarmUp ? warmUpEnd(request, job) : std::nullopt).value_or(kAllTime.start);
  std::vector<std::optional<GpuProfile>> found(gpus.size());
  parallelFor(gpus.size(), [&](std::size_t i) {
    const auto [id, row] = gpus[i];
    found[i] = Profiler(scope[indexOf(id)], row, traces.clock(id).toLocal(steadyFrom), detail).run(job);
  });
  std::vector<GpuProfile> profiles;
  for (std::optional<GpuProfile>& profile : found) {
    if (profile) profiles.push_back(std::move(*profile));
  }
  return profiles;
}

}  // namespace

GpuProfiles profileGpus(const ReportRequest& request, const Job& job, GapDetail detail) {
  return request.traces->derived().get<std::vector<GpuProfile>>(std::pair(request.scope, detail), job,
                                                                [&] { return makeProfiles(request, detail, job); });
}

}  // namespace warpline
