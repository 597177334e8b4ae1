#include "timeline/analysis/ranks/rank_table.h"

#include <fmt/core.h>

#include <set>

#include "timeline/analysis/ranks/collective_pairing.h"
#include "timeline/analysis/ranks/rank_balance.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct RankRow : RankWaits, RankTotals {
  Rank rank;
  bool isStraggler = false;
};

std::vector<RankRow> rankRows(const ReportRequest& request, const RankBalance& balance, const Job& job) {
  const std::vector<Rank>& ranks = Ranks::of(*request.traces, job).all();
  const std::vector<RankTotals> totals = rankTotalsOf(request, job);
  std::vector<RankRow> rows;
  rows.reserve(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i)
    rows.push_back({balance.ranks[i], totals[i], ranks[i],
                    balance.straggler && std::ranges::count(balance.straggler->ranks, i) > 0});
  return rows;
}

constexpr auto kPlacementKeys =
    std::to_array<std::string_view>({"own_clock", "wall_clock", "collectives", "comparison"});

std::string describeClocks(const TraceSet& traces) {
  std::optional<Duration> error;
  for (const OpenTrace& file : traces.members()) {
    if (file.placement == Placement::Collectives) error = std::max(error.value_or(Duration()), file.clockError);
  }
  if (error)
    return fmt::format("The hosts' clocks are fitted to the collectives' ends, to within {}.", formatDuration(*error));
  if (traces.members()[0].placement != Placement::WallClock)
    return "Not all files have a wall clock, so each starts at its own time 0.";
  const auto hostOf = [&](TraceId id) { return traces[id].fullName(traces[id].facts().host); };
  const bool isOneHost = std::ranges::all_of(
      traces.ids(), [&](TraceId id) { return !hostOf(id).empty() && hostOf(id) == hostOf(TraceId{}); });
  return isOneHost ? "The files share one host's clock."
                   : "The files are placed by their wall clocks, which may differ between hosts.";
}

std::string describeRanks(const TraceSet& traces, const RankBalance& balance, const Job& job) {
  const std::size_t ranks = Ranks::of(traces, job).all().size();
  if (ranks < 2) return "Give one file for each rank to compare them.";
  std::set<std::size_t> paired;
  for (const Communicator& communicator : communicatorsOf(traces, job)) {
    for (const Communicator::Member& member : communicator.members) paired.insert(member.rank);
  }
  std::string text = balance.straggler ? describeStraggler(balance) : "No single rank stands out as the straggler.";
  if (balance.collectives == 0) text = "The scope has no collective that all ranks share.";
  if (paired.empty()) text = "These files have no collectives that pair up, so waiting and the straggler are unknown.";
  for (const Notice& notice : traces.members()[0].runNotices) {
    if (notice.problem == Problem::MissingRanks)
      text += fmt::format(" The job has {} more, which may be slower: {}.", formatCount(notice.count, "rank"),
                          joined(notice.examples, ", "));
  }
  if (traces.size() > 1) text += "\n" + describeClocks(traces);
  if (balance.usesDurations)
    text += " Waiting is how much longer a collective took than on the rank where it was shortest.";
  const auto others = static_cast<std::int64_t>(ranks - paired.size());
  return paired.empty() || others == 0
             ? text
             : text + fmt::format(" The collectives of {} do not pair up.", formatCount(others, "rank"));
}

}  // namespace

TablePtr rankTable(const ReportRequest& request, const Job& job) {
  const RankBalance balance = rankBalanceOf(request, job);
  using enum ColumnType;
  using R = const RankRow&;
  const auto open = [traces = request.traces](R r) -> const OpenTrace& {
    return traces->members()[indexOf(r.rank.files[0])];
  };
  const auto ifFitted = [open](auto valueOf) {
    return [open, valueOf](R r) {
      return open(r).placement == Placement::Collectives ? Value(valueOf(open(r))) : Value();
    };
  };
  return makeTable<RankRow>(
      {
          {{"title", "Rank", Text, Shown::ForPeople}, [](R r) { return r.rank.title; }},
          {{"rank", "Rank's number", Id, Shown::OnRequest}, [](R r) { return known(r.rank.number); }},
          {{"host", "Host", Text}, [](R r) { return textOr(r.rank.host); }},
          {{"mark", "Note", Text, Shown::ForPeople, {}, Emphasis::Warning},
           [](R r) { return std::string(r.isStraggler ? "straggler" : ""); }},
          {{"compute_ns", "Compute", Duration}, [](R r) { return r.wall.compute.ns; }},
          {{"communication_ns", "Communication", Duration, Shown::Everywhere,
            "In communication kernels, less the waiting"},
           [](R r) { return (r.communication - r.waiting.value_or(warpline::Duration())).ns; }},
          {{"waiting_ns", "Waiting", Duration, Shown::Everywhere, "In collectives, before the last rank had joined"},
           [](R r) { return r.waiting ? Value(r.waiting->ns) : Value(); }},
          {{"idle_ns", "Idle", Duration, Shown::Everywhere, "No kernel ran"},
           [](R r) { return r.wall.withoutKernels().ns; }},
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
            "How far the ends of its host's collectives still lie from their partners', as a median"},
           ifFitted([](const OpenTrace& trace) { return trace.clockError.ns; })},
          {{"file", "File", Id, Shown::OnRequest}, [](R r) { return known(indexOf(r.rank.files[0])); }},
          {{"path", "Path", Text, Shown::OnRequest}, [open](R r) { return open(r).path; }},
      },
      rankRows(request, balance, job), describeRanks(*request.traces, balance, job));
}

Report rankReport() {
  return {.command = "ranks",
          .summary = "Compute, communication, waiting and idle time of each rank",
          .tabulate = rankTable,
          .tab = ReportTab{.id = "ranks",
                           .title = "Ranks",
                           .isOffered =
                               [](const TraceSet& traces) {
                                 return !traces.isComparison() && Ranks::of(traces, Job()).all().size() > 1;
                               },
                           .hasFilter = false}};
}

}  // namespace warpline
