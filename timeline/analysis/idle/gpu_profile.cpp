#include "timeline/analysis/idle/gpu_profile.h"

#include <utility>

namespace warpline {
namespace {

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
  Profiler(const ScopedEvents& events, RowId gpu, GapDetail detail)
      : events_(events),
        trace_(events.trace()),
        kinds_(trace_.nameKinds()),
        work_(trace_, gpu, &events),
        explainer_(trace_),
        explainsGaps_(detail == GapDetail::Explained),
        profile_{.gpu = {events.id(), gpu},
                 .kernelSpan = kNoTime,
                 .alone = std::vector<Cost>(trace_.launches().size()),
                 .running = std::vector<Duration>(trace_.launches().size())} {
    for (const TimeRange window : events.windows()) windows_.push_back(window.clippedTo(work_.extent()));
    gaps_ = busy_ = compute_ = Coverage(windows_);
  }

  std::optional<GpuProfile> run(const Job& job) {
    if (work_.extent().empty()) return std::nullopt;
    work_.sweep(
        reach(job), job,
        [this](const Gap& gap) { gaps_.forEachPart(gap.span, [&](TimeRange part) { addGap(gap, part); }); },
        [this](const Event& work) { addWork(work); });
    creditAloneUntil(kAllTime.end);
    WallSplit& wall = profile_.wall;
    wall.compute = compute_.total();
    wall.communication = busy_.total() - wall.compute;
    wall.idle = profile_.idle.total() - wall.copies;
    std::ranges::sort_heap(profile_.longestGaps, isLonger);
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
  }

  void addGap(const Gap& gap, TimeRange part) {
    if (!explainsGaps_) {
      profile_.idle[IdleCause::Unknown] += part.length();
      return;
    }
    const std::span<const IdlePiece> pieces = explainer_.explain(gap, part);
    GpuProfile::LongGap summary{part};
    for (const IdlePiece& piece : pieces) {
      summary.split[piece.cause] += piece.span.length();
      if (piece.cause == IdleCause::Copy && isTransfer(trace_.kindOf(piece.evidence)))
        profile_.wall.copies += piece.span.length();
      addSubject(piece);
    }
    profile_.idle += summary.split;
    keepIfLong(summary, pieces);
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
  bool explainsGaps_;
  GpuProfile profile_;

  std::vector<TimeRange> windows_;
  Coverage gaps_{{}};
  Coverage busy_{{}};
  Coverage compute_{{}};
  /// The work that ends last of all so far, and the latest end of any other.
  Event latest_{.start = kAllTime.start};
  Time othersUntil_ = kAllTime.start;
  Time creditedUntil_ = kAllTime.start;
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
  std::vector<std::optional<GpuProfile>> found(gpus.size());
  parallelFor(gpus.size(), [&](std::size_t i) {
    const auto [id, row] = gpus[i];
    found[i] = Profiler(scope[indexOf(id)], row, detail).run(job);
  });
  std::vector<GpuProfile> profiles;
  for (std::optional<GpuProfile>& profile : found) {
    if (profile) profiles.push_back(std::move(*profile));
  }
  return profiles;
}

}  // namespace

GpuProfiles profileGpus(const ReportRequest& request, const Job& job, GapDetail detail) {
  const auto bytesOf = [](const std::vector<GpuProfile>& profiles) {
    std::size_t bytes = 0;
    for (const GpuProfile& profile : profiles) bytes += bytesIn(profile.alone) + bytesIn(profile.running);
    return bytes;
  };
  return request.traces->derived().get<std::vector<GpuProfile>>(
      "GPU profiles", std::pair(request.scope, detail), job, [&] { return makeProfiles(request, detail, job); },
      bytesOf);
}

}  // namespace warpline
