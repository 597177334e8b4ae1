#include "timeline/analysis/statistics/range_stats.h"

#include <limits>
#include <unordered_map>
#include <utility>

#include "timeline/analysis/statistics/duration_fields.h"
#include "timeline/base/stable_sort.h"
#include "timeline/query/measuring.h"
#include "timeline/query/range_ownership.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct Credit {
  std::int64_t kernels = 0;
  Duration time;

  void operator+=(const Credit& more) {
    kernels += more.kernels;
    time += more.time;
  }
};

struct RangeRow : GroupRecord {
  Duration self;
  Credit credit;
};

struct Calls {
  std::uint32_t group;
  IndexRange ids;
};

enum class RangeGrouping : std::uint8_t { Name, Path };

struct Instance {
  EventId event;
  RowId row;
  std::uint32_t group;
};

/// Sorts the ranges of a scope into groups, and works out each group's own time and kernels.
class RangeGroups {
 public:
  RangeGroups(const TraceSet& traces, RangeGrouping grouping) : traces_(traces), grouping_(grouping) {}

  /// Returns the trace's ranges.
  std::vector<Instance> add(const ScopedEvents& events, const Job& job) {
    std::vector<Instance> instances;
    IndexRange above;
    for (const LanePart& part : events.parts(RowKind::Ranges)) {
      if (!above.empty() && instances[above.first].row != part.lane.row()) above = {};
      const auto first = static_cast<std::uint32_t>(instances.size());
      addLane(events, part, above, instances, job);
      if (instances.size() > first) above = {first, static_cast<std::uint32_t>(instances.size())};
    }
    creditKernels(events, instances, job);
    return instances;
  }

  [[nodiscard]] std::vector<RangeRow>& rows() { return rows_; }

 private:
  /// `above` are the instances of the lane over this one, where the parents are.
  void addLane(const ScopedEvents& events, const LanePart& part, IndexRange above, std::vector<Instance>& instances,
               const Job& job) {
    const Trace& trace = events.trace();
    const Measuring& measuring = Measuring::of(trace);
    for (std::uint32_t i = part.events.first; i < part.events.last; ++i) {
      job.poll(i);
      const Event range = trace.event(part.lane.eventAt(i));
      if (!events.admits(range.id)) continue;
      while (!above.empty() && trace.event(instances[above.first].event).end() < range.end()) ++above.first;
      std::optional<std::uint32_t> parent;
      if (!above.empty() && trace.event(instances[above.first].event).start <= range.start)
        parent = instances[above.first].group;
      const std::uint32_t group = groupOf(parent, traces_.shared(events.id(), range.name));
      instances.push_back({range.id, part.lane.row(), group});
      const Duration own = range.duration - measuring.within(range.span());
      rows_[group].self += own;
      if (parent) rows_[*parent].self += Duration{} - own;
      if (range.end() > events.time().end)
        rows_[group].self += Duration{} - nestedFrom(events.time().end, trace, part.lane, range);
    }
  }

  /// A range that starts in the scope counts in full, and so do its children, though they start after the scope.
  static Duration nestedFrom(Time from, const Trace& trace, const Lane& own, const Event& range) {
    Duration total;
    for (const Lane below : trace.lanesOf(own.row())) {
      if (below.offset() <= own.offset()) continue;
      for (std::uint32_t i = below.firstFrom(from); i < below.size() && below.end(i) <= range.end(); ++i)
        total += below.duration(i) - Measuring::of(trace).within(below.span(i));
      break;
    }
    return total;
  }

  std::uint32_t groupOf(std::optional<std::uint32_t> parent, SharedName name) {
    const std::uint64_t parentPlusOne = grouping_ == RangeGrouping::Path && parent ? *parent + std::uint64_t{1} : 0;
    const std::uint64_t key = parentPlusOne << 32 | indexOf(name);
    const auto [entry, isNew] = groups_.try_emplace(key, rows_.size());
    if (isNew) rows_.emplace_back();
    if (isNew && parentPlusOne > 0) rows_.back().parent = parentPlusOne - 1;
    return entry->second;
  }

  /// The calls of each group's ranges, each call once.
  static std::vector<Calls> callsOf(const Trace& trace, const std::vector<Instance>& instances, std::size_t groups,
                                    const Job& job) {
    const RangeOwnership& ownership = RangeOwnership::of(trace);
    std::vector<std::vector<Calls>> found(shardCountFor(instances.size()));
    forEachShard(found.size(), [&](Shard shard) {
      Seeker seeker(trace);
      for (std::uint32_t i = shard.of(instances.size()).first; i < shard.of(instances.size()).last; ++i) {
        job.poll(i);
        ownership.forEachCalls(trace.event(instances[i].event), instances[i].row, seeker, [&](IndexRange ids) {
          found[shard.index].push_back({instances[i].group, ids});
        });
      }
    });
    std::vector<Calls> all = std::move(found[0]);
    for (std::size_t i = 1; i < found.size(); ++i)
      std::ranges::copy(std::exchange(found[i], {}), std::back_inserter(all));
    stableSort(
        std::span(all), [](const Calls& a, const Calls& b) { return a.ids.first < b.ids.first; }, job);
    // Where ranges of one group overlap, the first takes the calls of the others.
    std::vector<Calls*> lastOf(groups);
    for (Calls& calls : all) {
      Calls*& last = lastOf[calls.group];
      if (last == nullptr || last->ids.last <= calls.ids.first) {
        last = &calls;
      } else {
        last->ids.last = std::max(last->ids.last, std::exchange(calls.ids.last, calls.ids.first));
      }
    }
    return all;
  }

  void creditKernels(const ScopedEvents& events, const std::vector<Instance>& instances, const Job& job) {
    if (instances.empty()) return;
    const Trace& trace = events.trace();
    const std::vector<Calls> all = callsOf(trace, instances, rows_.size(), job);
    const std::span<const EventKind> kinds = trace.nameKinds();
    std::vector<std::vector<Credit>> credits(shardCountFor(all.size()), std::vector<Credit>(rows_.size()));
    forEachShard(credits.size(), [&](Shard shard) {
      // One pass counts the kernels of all calls in some range. A range gets what is counted between its start and its
      // end.
      Seeker seeker(trace);
      Credit counted;
      std::uint32_t countedUntil = 0;
      std::vector<const Calls*> open;
      const auto endOf = [](const Calls* calls) { return calls->ids.last; };
      const auto countUntil = [&](std::uint32_t end) {
        for (const EventId id : seeker.launchedBy({std::exchange(countedUntil, end), end})) {
          if (kinds[indexOf(trace.nameOf(id))] == EventKind::Kernel && events.admits(id))
            counted += {1, trace.durationOf(id)};
        }
      };
      const auto closeUntil = [&](std::uint32_t end) {
        for (; !open.empty() && open.front()->ids.last <= end; open.pop_back()) {
          std::ranges::pop_heap(open, std::greater<>(), endOf);
          countUntil(open.back()->ids.last);
          credits[shard.index][open.back()->group] += counted;
        }
      };
      for (const Calls& calls : std::span(all).subspan(shard.of(all.size()).first, shard.of(all.size()).size())) {
        job.throwIfCanceled();
        closeUntil(calls.ids.first);
        if (open.empty()) countedUntil = calls.ids.first;
        countUntil(calls.ids.first);
        credits[shard.index][calls.group] += {-counted.kernels, Duration{} - counted.time};
        open.push_back(&calls);
        std::ranges::push_heap(open, std::greater<>(), endOf);
      }
      closeUntil(std::numeric_limits<std::uint32_t>::max());
    });
    for (const std::vector<Credit>& shard : credits) {
      for (std::size_t group = 0; group < shard.size(); ++group) rows_[group].credit += shard[group];
    }
  }

  const TraceSet& traces_;
  RangeGrouping grouping_;
  std::unordered_map<std::uint64_t, std::uint32_t> groups_;
  std::vector<RangeRow> rows_;
};

TablePtr tabulate(const ReportRequest& request, RangeGrouping grouping, const Job& job) {
  const TraceSet& traces = *request.traces;
  RangeGroups groups(traces, grouping);
  std::vector<std::vector<Instance>> instances;
  for (const ScopedEvents& events : resolveScope(traces, request.scope, job))
    instances.push_back(groups.add(events, job));
  const std::vector<DurationSummary> summaries = summarizeGroups(1, [&](Shard /*all*/, DurationSummarizer& summarizer) {
    for (const TraceId id : traces.ids()) {
      const Measuring& measuring = Measuring::of(traces[id]);
      for (const Instance& range : instances[indexOf(id)]) {
        const Duration measured =
            measuring.spans().empty() ? Duration() : measuring.within(traces[id].event(range.event).span());
        summarizer.add(range.group, traces[id].durationOf(range.event) - measured, EventRef{id, range.event});
      }
    }
  });
  std::vector<RangeRow> rows = std::move(groups.rows());
  Duration outermost;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::optional<std::size_t> parent = rows[i].parent;
    static_cast<GroupRecord&>(rows[i]) = groupRecord(traces, summaries[i]);
    rows[i].parent = parent;
    if (!parent) outermost = addSaturating(outermost, summaries[i].total);
  }
  for (RangeRow& row : rows) row.sharePercent = percentOf(row.durations.total, outermost);
  if (grouping == RangeGrouping::Name) rankByTotal(traces, rows);

  using enum ColumnType;
  using Range = const RangeRow&;
  std::vector<Field<RangeRow>> fields = groupFieldsFor<RangeRow>(request, "Range", "Of range time");
  for (Field<RangeRow>& field : fields) {
    if (grouping == RangeGrouping::Path && field.info.type == Share)
      field.info.help = "Of the total time of the outermost ranges";
  }
  fields.insert(fields.begin() + 4,
                {
                    {{"self_ns", "Self", Duration, Shown::Everywhere, "Outside the ranges that are nested in it"},
                     [](Range r) { return r.self.ns; }},
                    {{"kernel_time_ns", "GPU time", Duration, Shown::Everywhere,
                      "Of the kernels that were launched in it, whenever they ran"},
                     [](Range r) { return r.credit.time.ns; }},
                    {{"kernels", "Kernels", Count}, [](Range r) { return r.credit.kernels; }},
                });
  return makeTable(std::move(fields), std::move(rows));
}

}  // namespace

TablePtr rangeTable(const ReportRequest& request, const Job& job) {
  return tabulate(request, RangeGrouping::Name, job);
}

TablePtr rangeTree(const ReportRequest& request, const Job& job) { return tabulate(request, RangeGrouping::Path, job); }

Report rangeReport() {
  return {.command = "stats",
          .by = "range",
          .tabulate = rangeTable,
          .tab = ReportTab{.id = "ranges",
                           .title = "Ranges",
                           .keys = "Ctrl+5",
                           .sortKey = "total_ns",
                           .tabulate = rangeTree,
                           .isOffered = hasEventsOn<RowKind::Ranges>}};
}

}  // namespace warpline
