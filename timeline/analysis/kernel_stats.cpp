#include "timeline/analysis/kernel_stats.h"

#include <future>
#include <map>
#include <tuple>

#include "timeline/analysis/duration_fields.h"
#include "timeline/analysis/launch_fields.h"
#include "timeline/model/units.h"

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

struct KernelRow : GroupRecord {
  /// Set in the row of a configuration.
  const Launch* launch = nullptr;
  ValueSpan registers;
  ValueSpan sharedBytes;
  ValueSpan occupancy;
  ValueSpan gridOccupancy;
  bool isLimitedByGrid = false;
  std::vector<std::string> limiters;
  std::vector<std::string> limitedBy;

  void include(const Trace& trace, const Launch& used, std::optional<ComputeCapability> assumedGpu) {
    if (used.registers >= 0) registers.include(used.registers);
    if (used.sharedBytes >= 0) sharedBytes.include(used.sharedBytes);
    const std::optional<LaunchFit> fit = fitOf(trace, used, assumedGpu);
    if (!fit) return;
    const std::optional<double> byGrid = fit->waves ? fit->waves->gridPercent : std::nullopt;
    occupancy.include(fit->occupancy.percent);
    gridOccupancy.include(byGrid.value_or(fit->occupancy.percent));
    isLimitedByGrid = isLimitedByGrid || byGrid;
    addNew(limiters, limiterKeys(fit->occupancy));
    addNew(limitedBy, limiterLabels(*fit));
  }
};

enum class Grouping : std::uint8_t { Name, Configuration };

/// Which group each launch of each trace belongs to, and which of them the scope has.
struct LaunchGroups {
  std::vector<std::vector<std::uint32_t>> groupOf;
  std::vector<std::vector<bool>> isUsed;

  LaunchGroups(const TraceSet& traces, Grouping grouping) {
    std::map<std::pair<SharedName, decltype(configurationOf({}))>, std::uint32_t> groups;
    for (const TraceId id : traces.ids()) {
      std::vector<std::uint32_t>& numbers = groupOf.emplace_back();
      for (const Launch& launch : traces[id].launches()) {
        const auto key =
            std::pair(traces.shared(id, launch.name), configurationOf(grouping == Grouping::Name ? Launch() : launch));
        numbers.push_back(groups.emplace(key, groups.size()).first->second);
      }
      isUsed.emplace_back(numbers.size());
    }
  }
};

std::vector<DurationSummary> storedSummaries(const Trace& trace, LaunchGroups& groups) {
  std::vector<DurationSummary> summaries(trace.launches().size());
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    if (trace.launchCounts()[i] == 0) continue;
    groups.isUsed[0][i] = true;
    summaries[groups.groupOf[0][i]] = trace.findKernel(trace.launches()[i].name)->durations;
  }
  return summaries;
}

std::vector<DurationSummary> scannedSummaries(const Question& question, LaunchGroups& groups, const Job& job) {
  const std::vector<ScopedEvents> scope = resolveScope(*question.traces, question.scope, job);
  return summarizeGroups([&](auto add) {
    for (const ScopedEvents& events : scope) {
      const std::span<const EventKind> kinds = events.trace().nameKinds();
      const std::vector<std::uint32_t>& groupOf = groups.groupOf[indexOf(events.id())];
      std::vector<bool>& isUsed = groups.isUsed[indexOf(events.id())];
      events.forEach(RowKind::Stream, job, [&](RowId /*row*/, const Event& event) {
        if (kinds[indexOf(event.name)] != EventKind::Kernel) return;
        if (!isUsed[event.detail]) isUsed[event.detail] = true;
        add(groupOf[event.detail], event.duration, EventRef{events.id(), event.id});
      });
    }
  });
}

std::vector<KernelRow> kernelRows(const Question& question, Grouping grouping, const Job& job) {
  const TraceSet& traces = *question.traces;
  LaunchGroups groups(traces, grouping);
  const bool isStored = grouping == Grouping::Name && traces.size() == 1 && question.scope.isWhole();
  const std::vector<DurationSummary> summaries =
      isStored ? storedSummaries(traces[TraceId{}], groups) : scannedSummaries(question, groups, job);
  std::vector<KernelRow> rows(summaries.size());
  for (const TraceId id : traces.ids()) {
    for (std::size_t i = 0; i < traces[id].launches().size(); ++i) {
      if (!groups.isUsed[indexOf(id)][i]) continue;
      const Launch& launch = traces[id].launches()[i];
      const std::uint32_t group = groups.groupOf[indexOf(id)][i];
      KernelRow& row = rows[group];
      static_cast<GroupRecord&>(row) = groupRecord(traces, summaries[group]);
      row.target.isConfiguration = grouping == Grouping::Configuration;
      if (grouping == Grouping::Configuration) row.launch = &launch;
      row.include(traces[id], launch, question.assumedGpu);
    }
  }
  std::erase_if(rows, [](const KernelRow& row) { return row.durations.count == 0; });
  rankByTotal(traces, rows);
  return rows;
}

std::vector<Field<KernelRow>> kernelFields(const Question& question) {
  using enum ColumnType;
  using Kernel = const KernelRow&;
  const auto end = [](ValueSpan KernelRow::*span, double ValueSpan::*which) {
    return [=](Kernel k) { return (k.*span).empty() ? Value() : Value((k.*span).*which); };
  };
  constexpr auto kLowest = &ValueSpan::lowest;
  constexpr auto kHighest = &ValueSpan::highest;
  const std::vector<Field<KernelRow>> resources{
      {{"registers", "Regs", Count, Shown::ForPeople, "Registers per thread"}, [](Kernel k) { return k.registers; }},
      {{"shared_bytes", "Shared", Bytes, Shown::ForPeople, "Static and dynamic shared memory per block"},
       [](Kernel k) { return k.sharedBytes; }},
      {{"occupancy_percent", "Occupancy", Percent, Shown::ForPeople, "Theoretical occupancy of an SM"},
       [](Kernel k) { return k.occupancy; }},
      {{"limited_by", "Limited by", List, Shown::ForPeople, "What keeps the kernel from filling the GPU"},
       [](Kernel k) { return k.limitedBy; }},
      {{"grid_occupancy_percent", "Grid allows", Percent, Shown::ForPeople, kGridOccupancyHelp},
       [](Kernel k) { return k.isLimitedByGrid ? k.gridOccupancy : ValueSpan(); }},
  };
  std::vector<Field<KernelRow>> fields = groupFieldsFor<KernelRow>(question, "Kernel");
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
      });
  return fields;
}

}  // namespace

bool isSameConfiguration(const Launch& a, const Launch& b) { return configurationOf(a) == configurationOf(b); }

TablePtr kernelTable(const Question& question, const Job& job) {
  return makeTable(kernelFields(question), kernelRows(question, Grouping::Name, job));
}

TablePtr configurationTable(const Question& question, const Job& job) {
  std::vector<Field<KernelRow>> fields = kernelFields(question);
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
  return makeTable(std::move(fields), kernelRows(question, Grouping::Configuration, job));
}

TablePtr kernelTree(const Question& question, const Job& job) {
  auto configurations =
      std::async(std::launch::async, [&] { return kernelRows(question, Grouping::Configuration, job); });
  std::vector<KernelRow> rows = kernelRows(question, Grouping::Name, job);
  std::map<SharedName, std::size_t> rowOf;
  for (std::size_t i = 0; i < rows.size(); ++i) rowOf[rows[i].name] = i;
  for (KernelRow& configuration : configurations.get()) {
    configuration.parent = rowOf.at(configuration.name);
    rows.push_back(std::move(configuration));
  }
  std::vector<Field<KernelRow>> fields = kernelFields(question);
  fields[0].value = [name = fields[0].value](const KernelRow& row) {
    return row.launch == nullptr ? name(row) : Value(describeShape(*row.launch));
  };
  return makeTable(std::move(fields), std::move(rows));
}

}  // namespace warpline
