#include "timeline/analysis/ranks/rank_table.h"

#include <fmt/core.h>

#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct RankRow {
  TraceId file{};
  WallSplit wall;
  /// Of all its communication kernels, whether compute hides them or not.
  Duration communication;
  /// Both unknown where its collectives do not pair up.
  std::optional<Duration> waiting;
  std::int64_t timesLast = 0;
  bool isStraggler = false;
  RowTarget target;
};

/// One collective, across the ranks.
struct Collective {
  Time end;
  Time lastArrival = kAllTime.start;
  TraceId last{};
  /// The edge of the scope may leave some out.
  int ranks = 0;
};

class Ranks {
 public:
  Ranks(const ReportRequest& request, const Job& job)
      : traces_(*request.traces), scope_(resolveScope(traces_, request.scope, job)), job_(job), rows_(traces_.size()) {
    for (const TraceId id : traces_.ids()) rows_[indexOf(id)].file = id;
    const GpuProfiles gpus = profileGpus(request, job, GapDetail::Unexplained);
    for (const GpuProfile& gpu : *gpus) rows_[indexOf(gpu.gpu.trace)].wall += gpu.wall;
    std::map<SharedName, std::vector<Collective>> collectives;
    forEachCollective([&](TraceId id, SharedName name, EventId /*kernel*/, TimeRange span) {
      rows_[indexOf(id)].communication += span.length();
      if (id == TraceId{} && isPaired(id)) collectives[name].push_back({span.end});
    });
    for (auto& [name, list] : collectives) std::ranges::sort(list, {}, &Collective::end);
    std::map<SharedName, int> mostRanks;
    forEachCollective([&](TraceId id, SharedName name, EventId /*kernel*/, TimeRange span) {
      Collective* collective = find(collectives[name], id, span);
      if (collective == nullptr) return;
      if (span.start > collective->lastArrival) *collective = {collective->end, span.start, id, collective->ranks};
      mostRanks[name] = std::max(mostRanks[name], ++collective->ranks);
    });
    std::vector<Duration> longestWait(rows_.size());
    forEachCollective([&](TraceId id, SharedName name, EventId kernel, TimeRange span) {
      const Collective* collective = find(collectives[name], id, span);
      if (collective == nullptr || collective->ranks < mostRanks[name]) return;
      RankRow& row = rows_[indexOf(id)];
      const Duration wait = std::min(collective->lastArrival, span.end) - span.start;
      row.waiting = row.waiting.value_or(Duration()) + wait;
      row.timesLast += collective->last == id ? 1 : 0;
      if (wait >= longestWait[indexOf(id)]) row.target = {EventRef{id, kernel}};
      longestWait[indexOf(id)] = std::max(longestWait[indexOf(id)], wait);
    });
    markStraggler();
  }

  [[nodiscard]] std::vector<RankRow> inOrder() const {
    std::vector<RankRow> rows;
    for (const TraceId id : ranksInOrder(traces_)) rows.push_back(rows_[indexOf(id)]);
    return rows;
  }

 private:
  [[nodiscard]] bool isPaired(TraceId id) const {
    return traces_.members()[indexOf(id)].placement == Placement::Collectives;
  }

  template <typename Visit>
  void forEachCollective(Visit visit) const {
    for (const ScopedEvents& events : scope_) {
      const Trace& trace = events.trace();
      for (const KernelRecord& kernel : trace.kernels()) {
        job_.throwIfCanceled();
        if (!trace.traitsOf(kernel.name).isCommunication) continue;
        for (const EventId id : trace.launchesOf(kernel.name).all()) {
          if (events.takes(id))
            visit(events.id(), traces_.shared(events.id(), kernel.name), id, traces_.spanOf({events.id(), id}));
        }
      }
    }
  }

  /// The first rank's collective that ends when this one does.
  Collective* find(std::vector<Collective>& collectives, TraceId id, TimeRange span) const {
    if (collectives.empty() || !isPaired(id)) return nullptr;
    auto nearest = std::ranges::lower_bound(collectives, span.end, {}, &Collective::end);
    if (nearest == collectives.end() ||
        (nearest != collectives.begin() && span.end - (nearest - 1)->end < nearest->end - span.end))
      --nearest;
    const Duration tolerance = std::max(kMicrosecond * 100, traces_.members()[indexOf(id)].clockError * 10);
    return std::abs((nearest->end - span.end).ns) <= tolerance.ns ? &*nearest : nullptr;
  }

  /// The rank that waits least, if it comes last more often than any other and the median rank waits 2% of its time
  /// longer.
  void markStraggler() {
    std::vector<RankRow*> paired;
    for (RankRow& row : rows_) {
      if (row.waiting) paired.push_back(&row);
    }
    if (paired.size() < 2) return;
    std::ranges::stable_sort(paired, {}, &RankRow::waiting);
    const RankRow& median = *paired[paired.size() / 2];
    const bool comesLastMost = paired[0] == *std::ranges::max_element(paired, {}, &RankRow::timesLast);
    paired[0]->isStraggler = comesLastMost && (*median.waiting - *paired[0]->waiting) * 50 >= median.wall.total();
  }

  const TraceSet& traces_;
  std::vector<ScopedEvents> scope_;
  const Job& job_;
  std::vector<RankRow> rows_;
};

constexpr auto kPlacementKeys =
    std::to_array<std::string_view>({"own_clock", "wall_clock", "collectives", "comparison"});

std::string describeRanks(const TraceSet& traces, const std::vector<RankRow>& rows) {
  if (rows.size() < 2) return "Give one file for each rank to compare them.";
  std::int64_t fitted = 0;
  Duration error;
  for (const OpenTrace& trace : traces.members()) {
    fitted += trace.placement == Placement::Collectives ? 1 : 0;
    error = std::max(error, trace.clockError);
  }
  if (fitted == 0) {
    return std::string("These files have no collectives that pair up, so waiting and the straggler are unknown. ") +
           (traces.members()[0].placement == Placement::WallClock
                ? "They are placed by their wall clocks, which may differ between hosts."
                : "Not all have a wall clock, so each starts at its own time 0.");
  }
  std::int64_t collectives = 0;
  for (const RankRow& row : rows) collectives += row.timesLast;
  std::string text = collectives == 0 ? "The scope has no collective that all ranks share."
                                      : "No single rank stands out as the straggler.";
  if (const auto straggler = std::ranges::find(rows, true, &RankRow::isStraggler); straggler != rows.end())
    text = fmt::format("{} is the straggler: it came last to {} of {}.", traces.title(straggler->file),
                       formatCount(straggler->timesLast), formatCount(collectives, "collective"));
  text += fmt::format(" The clocks are fitted to the collectives' ends, to within {}.", formatDuration(error));
  const std::int64_t others = std::ssize(rows) - fitted;
  return others == 0 ? text : text + fmt::format(" The collectives of {} do not pair up.", formatCount(others, "file"));
}

}  // namespace

TablePtr rankTable(const ReportRequest& request, const Job& job) {
  const std::vector<RankRow> rows = Ranks(request, job).inOrder();
  using enum ColumnType;
  using R = const RankRow&;
  const auto open = [traces = request.traces](R r) -> const OpenTrace& { return traces->members()[indexOf(r.file)]; };
  const auto ifFitted = [open](auto valueOf) {
    return [open, valueOf](R r) {
      return open(r).placement == Placement::Collectives ? Value(valueOf(open(r))) : Value();
    };
  };
  return makeTable<RankRow>(
      {
          {{"title", "Rank", Text, Shown::ForPeople}, [traces = request.traces](R r) { return traces->title(r.file); }},
          {{"rank", "Rank's number", Id, Shown::OnRequest}, [open](R r) { return known(open(r).trace->facts().rank); }},
          {{"host", "Host", Text},
           [open](R r) { return textOr(open(r).trace->fullName(open(r).trace->facts().host)); }},
          {{"mark", "Note", Text, Shown::ForPeople, {}, Emphasis::Warning},
           [](R r) { return std::string(r.isStraggler ? "straggler" : ""); }},
          {{"compute_ns", "Compute", Duration}, [](R r) { return r.wall.compute.ns; }},
          {{"communication_ns", "Communication", Duration, Shown::Everywhere,
            "In communication kernels, less the waiting"},
           [](R r) { return (r.communication - r.waiting.value_or(warpline::Duration())).ns; }},
          {{"waiting_ns", "Waiting", Duration, Shown::Everywhere, "In collectives, before the last rank had joined"},
           [](R r) { return r.waiting ? Value(r.waiting->ns) : Value(); }},
          {{"idle_ns", "Idle", Duration, Shown::Everywhere, "No kernel ran"},
           [](R r) { return (r.wall.idle + r.wall.copies).ns; }},
          {{"times_last", "Came last", Count, Shown::Everywhere, "To so many collectives"},
           [](R r) { return r.waiting ? Value(r.timesLast) : Value(); }},
          {{"is_straggler", "Is the straggler", Id, Shown::OnRequest},
           [](R r) { return known(r.isStraggler ? 1 : 0); }},
          {{"placed_by", "Placed by", Text},
           [open](R r) { return std::string(kPlacementKeys.at(indexOf(open(r).placement))); }},
          {{"offset_ns", "Offset", DurationChange, Shown::OnRequest, "Added to the file's own times"},
           [open](R r) { return open(r).clock.offset.ns; }},
          {{"drift_ppm", "Drift, ppm", Number},
           ifFitted([](const OpenTrace& trace) { return std::round(1e9 * trace.clock.drift) / 1e3 + 0.0; })},
          {{"clock_error_ns", "Clock error", Duration, Shown::Everywhere,
            "How far its collectives' ends still lie from the first file's, as a median"},
           ifFitted([](const OpenTrace& trace) { return trace.clockError.ns; })},
          {{"file", "File", Id, Shown::OnRequest}, [](R r) { return known(indexOf(r.file)); }},
          {{"path", "Path", Text, Shown::OnRequest}, [open](R r) { return open(r).path; }},
      },
      rows, describeRanks(*request.traces, rows));
}

Report rankReport() {
  return {
      .command = "ranks",
      .summary = "Compute, communication, waiting and idle time of each rank",
      .tabulate = rankTable,
      .tab = ReportTab{.id = "ranks",
                       .title = "Ranks",
                       .isOffered = [](const TraceSet& traces) { return traces.size() > 1 && !traces.isComparison(); },
                       .hasFilter = false}};
}

}  // namespace warpline
