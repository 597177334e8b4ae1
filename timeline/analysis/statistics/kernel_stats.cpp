#include "timeline/analysis/statistics/kernel_stats.h"

#include <atomic>
#include <map>
#include <tuple>

#include "timeline/analysis/occupancy/occupancy_text.h"
#include "timeline/base/units.h"
#include "timeline/query/early_starts.h"
#include "timeline/table/launch_fields.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

auto configurationOf(const Launch& launch) {
  return std::tuple(launch.grid, launch.block, launch.cluster, launch.registers, launch.sharedBytes);
}

void addNew(std::vector<std::string>& list, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (std::ranges::find(list, word) == list.end()) list.push_back(word);
  }
}

void rankByOwnTime(std::vector<KernelRow>& rows) {
  Duration all;
  for (const KernelRow& row : rows) all = addSaturating(all, row.ownTime());
  for (KernelRow& row : rows) row.sharePercent = percentOf(row.ownTime(), all);
  std::ranges::stable_sort(rows, std::greater<>(), &KernelRow::ownTime);
}

enum class Grouping : std::uint8_t { Name, Configuration };

/// The statistics of a scope's kernels by name, by configuration, or both from one scan.
class KernelGroups {
 public:
  KernelGroups(const ReportRequest& request, std::initializer_list<Grouping> wanted, const Job& job)
      : request_(request), traces_(*request.traces), countsWaiting_(hasEarlyStarts(traces_, job)) {
    numberGroups();
    const auto wants = [&](Grouping grouping) { return std::ranges::count(wanted, grouping) > 0; };
    const bool isStored = traces_.size() == 1 && request.scope.isWhole() && !countsWaiting_;
    const bool scansNames = wants(Grouping::Name) && !isStored;
    if (scansNames || wants(Grouping::Configuration)) scan(scansNames, wants(Grouping::Configuration), job);
    summaries_.resize(groupCount_);
    if (isStored) takeStored(traces_[TraceId{}]);
  }

  [[nodiscard]] std::vector<KernelRow> rows(Grouping grouping) const {
    std::vector<KernelRow> rows(summaries_.size());
    for (const TraceId id : traces_.ids()) {
      for (std::size_t i = 0; i < traces_[id].launches().size(); ++i) {
        const Member& member = members_[indexOf(id)][i];
        if (!member.isUsed) continue;
        const Launch& launch = traces_[id].launches()[i];
        const std::uint32_t group = grouping == Grouping::Name ? member.name : member.configuration;
        KernelRow& row = rows[group];
        static_cast<GroupRecord&>(row) = groupRecord(traces_, summaries_[group]);
        row.target.isConfiguration = grouping == Grouping::Configuration;
        if (grouping == Grouping::Configuration) {
          row.launch = &launch;
          row.launchTrace = id;
        }
        row.waiting += Duration{member.waiting};
        row.include(traces_[id], launch, request_.assumedGpu);
      }
    }
    std::erase_if(rows, [](const KernelRow& row) { return row.durations.count == 0; });
    rankByTotal(traces_, rows);
    if (countsWaiting_) rankByOwnTime(rows);
    return rows;
  }

 private:
  /// The two groups of one Launch, and whether the scope has it.
  struct Member {
    std::uint32_t name = 0;
    std::uint32_t configuration = 0;
    std::atomic<bool> isUsed = false;
    std::atomic<std::int64_t> waiting = 0;
  };

  void numberGroups() {
    std::map<std::pair<SharedName, std::optional<decltype(configurationOf({}))>>, std::uint32_t> groups;
    for (const TraceId id : traces_.ids()) {
      const std::span<const Launch> launches = traces_[id].launches();
      std::vector<Member>& members = members_.emplace_back(launches.size());
      for (std::size_t i = 0; i < launches.size(); ++i) {
        const SharedName name = traces_.shared(id, launches[i].name);
        members[i].name = groups.try_emplace({name, std::nullopt}, groups.size()).first->second;
        members[i].configuration =
            groups.try_emplace({name, configurationOf(launches[i])}, groups.size()).first->second;
      }
    }
    groupCount_ = groups.size();
  }

  void takeStored(const Trace& trace) {
    for (std::size_t i = 0; i < trace.launches().size(); ++i) {
      if (trace.launchCounts()[i] == 0) continue;
      members_[0][i].isUsed = true;
      summaries_[members_[0][i].name] = trace.findKernel(trace.launches()[i].name)->durations;
    }
  }

  void scan(bool byName, bool byConfiguration, const Job& job) {
    const std::vector<ScopedEvents> scope = resolveScope(traces_, request_.scope, job);
    summaries_ = summarizeGroups(shardCountFor(scope), [&](Shard shard, DurationSummarizer& summarizer) {
      for (const ScopedEvents& events : scope) {
        const std::span<const EventKind> kinds = events.trace().nameKinds();
        const EarlyStarts& early = EarlyStarts::of(events.trace(), job);
        const std::span<Member> members = members_[indexOf(events.id())];
        events.forEachInShard(RowKind::Stream, shard, job, [&](const Event& event) {
          if (kinds[indexOf(event.name)] != EventKind::Kernel) return;
          Member& member = members[event.detail];
          if (!member.isUsed) member.isUsed = true;
          if (countsWaiting_) member.waiting += early.waitingOf(event.id).ns;
          if (byName) summarizer.add(member.name, event.duration, {events.id(), event.id});
          if (byConfiguration) summarizer.add(member.configuration, event.duration, {events.id(), event.id});
        });
      }
    });
  }

  const ReportRequest& request_;
  const TraceSet& traces_;
  bool countsWaiting_;
  std::vector<std::vector<Member>> members_;
  std::size_t groupCount_ = 0;
  std::vector<DurationSummary> summaries_;
};

}  // namespace

std::vector<Field<KernelRow>> kernelFields(const ReportRequest& request, const Job& job) {
  using enum ColumnType;
  using Kernel = const KernelRow&;
  const auto end = [](ValueSpan KernelRow::*span, double ValueSpan::*which) {
    return [=](Kernel k) { return (k.*span).empty() ? Value() : Value((k.*span).*which); };
  };
  // Neither what a library has chosen nor what costs little is a warning.
  const auto ownEmphasis = [traces = request.traces](Kernel k) {
    const Trace& trace = (*traces)[k.durations.longestEvent.trace];
    const bool isOwn = !trace.traitsOf(trace.nameOf(k.durations.longestEvent.event)).isLibraryKernel;
    return isOwn && isOccupancyCostly(k.gridOccupancy.highest, k.sharePercent) ? Emphasis::Warning : Emphasis::Dim;
  };
  constexpr auto kLowest = &ValueSpan::lowest;
  constexpr auto kHighest = &ValueSpan::highest;
  std::vector<Field<KernelRow>> resources{
      {{"registers", "Regs", Count, Shown::ForPeople, "Registers per thread"}, [](Kernel k) { return k.registers; }},
      {{"shared_bytes", "Shared", Bytes, Shown::ForPeople, "Static and dynamic shared memory per block"},
       [](Kernel k) { return k.sharedBytes; }},
      {{"occupancy_percent", "Occupancy", Percent, Shown::ForPeople, "Theoretical occupancy of an SM"},
       [](Kernel k) { return k.occupancy; }},
      {{"limited_by", "Limited by", List, Shown::ForPeople, "What keeps the kernel from filling the GPU",
        Emphasis::Warning},
       [](Kernel k) { return k.limitedBy; },
       ownEmphasis},
      {{"grid_occupancy_percent", "Grid allows", Percent, Shown::ForPeople, kGridOccupancyHelp, Emphasis::Warning},
       [](Kernel k) { return k.isLimitedByGrid ? k.gridOccupancy : ValueSpan(); },
       ownEmphasis},
  };
  if (std::ranges::any_of(request.traces->members(), [](const OpenTrace& open) {
        return std::ranges::any_of(open.trace->launches(), [](const Launch& launch) { return launch.localBytes > 0; });
      }))
    resources.insert(resources.begin() + 1, {{"local_bytes", "Local", Bytes, Shown::ForPeople,
                                              "Local memory per thread: spilled registers and indexed arrays"},
                                             [](Kernel k) { return k.localBytes; }});
  std::vector<Field<KernelRow>> fields = groupFieldsFor<KernelRow>(request, "Kernel");
  if (hasEarlyStarts(*request.traces, job)) {
    const auto total =
        std::ranges::find(fields, "total_ns", [](const Field<KernelRow>& field) { return field.info.key; });
    fields.insert(total + 1,
                  {{"own_ns", "Own work", Duration, Shown::Everywhere,
                    "Its total, less the time in which it had started early and waited for the kernel before"},
                   [](Kernel k) { return k.ownTime().ns; }});
  }
  // What sets this table apart comes before the finer statistics, so that a narrow window still shows it.
  const auto median =
      std::ranges::find(fields, "median_ns", [](const Field<KernelRow>& field) { return field.info.key; });
  fields.insert(median + 1, resources.begin(), resources.end());
  fields.insert(
      fields.end(),
      {
          {{"registers_min", "Fewest regs", Count, Shown::OnRequest}, end(&KernelRow::registers, kLowest)},
          {{"registers_max", "Most regs", Count, Shown::OnRequest}, end(&KernelRow::registers, kHighest)},
          {{"shared_bytes_min", "Least shared", Bytes, Shown::OnRequest}, end(&KernelRow::sharedBytes, kLowest)},
          {{"shared_bytes_max", "Most shared", Bytes, Shown::OnRequest}, end(&KernelRow::sharedBytes, kHighest)},
          {{"occupancy_percent_min", "Lowest occupancy", Percent, Shown::OnRequest},
           end(&KernelRow::occupancy, kLowest)},
          {{"occupancy_percent_max", "Highest occupancy", Percent, Shown::OnRequest},
           end(&KernelRow::occupancy, kHighest)},
          {{"limiters", "Limiters", List, Shown::OnRequest},
           [](Kernel k) { return k.occupancy.empty() ? Value() : Value(k.limiters); }},
          {{"local_bytes_max", "Most local memory", Bytes, Shown::OnRequest}, end(&KernelRow::localBytes, kHighest)},
      });
  return fields;
}

void KernelRow::include(const Trace& trace, const Launch& used, std::optional<ComputeCapability> assumedGpu) {
  if (used.registers >= 0) registers.include(used.registers);
  if (used.sharedBytes >= 0) sharedBytes.include(used.sharedBytes);
  if (used.localBytes > 0) localBytes.include(used.localBytes);
  if (used.localPoolKibibytes > 0) localPoolKibibytes.include(used.localPoolKibibytes);
  if (used.grid.volume() > 0) gridBlocks.include(static_cast<double>(used.grid.volume()));
  const std::optional<LaunchFit> fit = fitOf(trace, used, assumedGpu);
  if (!fit) return;
  const std::optional<double> byGrid = fit->waves ? fit->waves->gridPercent : std::nullopt;
  occupancy.include(fit->occupancy.percent);
  gridOccupancy.include(byGrid.value_or(fit->occupancy.percent));
  isLimitedByGrid = isLimitedByGrid || byGrid;
  addNew(limiters, limiterKeys(fit->occupancy));
  addNew(limitedBy, limiterLabels(*fit));
}

bool isSameConfiguration(const Launch& a, const Launch& b) { return configurationOf(a) == configurationOf(b); }

std::vector<KernelRow> kernelRows(const ReportRequest& request, const Job& job) {
  return KernelGroups(request, {Grouping::Name}, job).rows(Grouping::Name);
}

TablePtr kernelTable(const ReportRequest& request, const Job& job) {
  return makeTable(kernelFields(request, job), kernelRows(request, job));
}

TablePtr configurationTable(const ReportRequest& request, const Job& job) {
  std::vector<Field<KernelRow>> fields = kernelFields(request, job);
  auto position = fields.begin() + 2;
  for (const Field<Launch>& field : shapeFields()) {
    position = fields.insert(position,
                             {field.info, [value = field.value](const KernelRow& row) { return value(*row.launch); }}) +
               1;
  }
  // A configuration has one value of each, so programs get these columns too.
  for (Field<KernelRow>& field : fields) {
    if (field.info.key == "registers" || field.info.key == "shared_bytes") field.info.shown = Shown::Everywhere;
  }
  return makeTable(std::move(fields),
                   KernelGroups(request, {Grouping::Configuration}, job).rows(Grouping::Configuration));
}

std::vector<KernelRow> kernelRowsWithConfigurations(const ReportRequest& request, const Job& job) {
  const KernelGroups groups(request, {Grouping::Name, Grouping::Configuration}, job);
  std::vector<KernelRow> rows = groups.rows(Grouping::Name);
  std::map<SharedName, std::size_t> rowOf;
  for (std::size_t i = 0; i < rows.size(); ++i) rowOf[rows[i].name] = i;
  for (KernelRow& configuration : groups.rows(Grouping::Configuration)) {
    configuration.parent = rowOf.at(configuration.name);
    rows.push_back(std::move(configuration));
  }
  return rows;
}

Report configurationReport() { return {.command = "stats", .by = "config", .tabulate = configurationTable}; }

}  // namespace warpline
