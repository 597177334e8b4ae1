#include "timeline/analysis/statistics/kernel_tab.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "timeline/analysis/counters/counter_table.h"
#include "timeline/analysis/occupancy/occupancy_text.h"
#include "timeline/analysis/ranks/collective_stats.h"
#include "timeline/analysis/replay/critical_path.h"
#include "timeline/analysis/statistics/group_tables.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/query/operator_names.h"
#include "timeline/table/counter_fields.h"
#include "timeline/table/launch_fields.h"

namespace warpline {
namespace {

struct KernelTabRow : KernelRow {
  std::optional<Duration> timeOnPath;
  /// For a kernel, that of its heaviest configuration that has counters.
  std::optional<JudgedKernel> judged;
};

using TabFields = std::vector<Field<KernelTabRow>>;

void insertAfter(TabFields& fields, std::string_view key, Field<KernelTabRow> field) {
  const auto before = std::ranges::find(fields, key, [](const Field<KernelTabRow>& one) { return one.info.key; });
  fields.insert(before + 1, std::move(field));
}

/// Why a kernel is slow comes right after its share of the time, and the measured figures after its occupancy.
void addCounterFields(TabFields& fields) {
  std::string_view lastReason = "share_percent";
  std::string_view lastFigure = "limited_by";
  for (const Field<JudgedKernel>& column : counterColumns()) {
    Field<KernelTabRow> field{column.info, [value = column.value](const KernelTabRow& row) {
                                return row.judged ? value(*row.judged) : Value();
                              }};
    if (column.emphasis)
      field.emphasis = [emphasis = column.emphasis](const KernelTabRow& row) {
        return row.judged ? emphasis(*row.judged) : Emphasis::Normal;
      };
    std::string_view& last = isNumeric(column.info.type) ? lastFigure : lastReason;
    insertAfter(fields, last, std::move(field));
    last = column.info.key;
  }
}

TablePtr tabulateKernelTab(const ReportRequest& request, std::vector<KernelTabRow> rows, const Job& job) {
  TabFields fields;
  for (const Field<KernelRow>& field : kernelFields(request, job))
    fields.push_back({field.info, field.value, field.emphasis});
  fields[0].value = [name = fields[0].value](const KernelTabRow& row) {
    return row.launch == nullptr ? name(row) : Value(describeShape(*row.launch));
  };
  insertAfter(fields, "limited_by",
              {{"path_ns", "On the path", ColumnType::Duration, Shown::Everywhere,
                "Its time on the critical path, which is the most that a faster kernel can gain"},
               [](const KernelTabRow& row) { return row.timeOnPath ? Value(row.timeOnPath->ns) : Value(); }});
  if (hasCounters(*request.traces)) addCounterFields(fields);
  return makeTable(std::move(fields), std::move(rows));
}

bool hasOnlyCounters(const TraceSet& traces) { return !hasKernels(traces) && hasCounters(traces); }

TablePtr kernelPreview(const ReportRequest& request, const Job& job) {
  if (hasOnlyCounters(*request.traces)) return counterTable(request, job);
  std::vector<KernelTabRow> rows;
  for (KernelRow& kernel : kernelRows(request, job)) rows.push_back({std::move(kernel)});
  return tabulateKernelTab(request, std::move(rows), job);
}

std::optional<JudgedKernel> judgeConfiguration(const ReportRequest& request, const KernelRow& configuration) {
  const Trace& trace = (*request.traces)[configuration.launchTrace];
  const auto position = static_cast<std::uint32_t>(configuration.launch - trace.launches().data());
  const MeasuredKernel* measured = MeasuredKernels::of(*request.traces).find(configuration.launchTrace, position);
  if (measured == nullptr) return std::nullopt;
  return judge(*measured, trace, *configuration.launch, request.assumedGpu);
}

template <GroupLevel... Levels>
TablePtr groupTree(const ReportRequest& request, const Job& job) {
  return kernelGroupTable(request, std::array{Levels...}, job);
}

bool hasShapeGroups(const TraceSet& traces) { return hasShapes(traces) || hasSizesInNames(traces); }

bool hasCollectiveKernels(const TraceSet& traces) {
  return std::ranges::any_of(traces.members(), [](const OpenTrace& open) {
    return std::ranges::any_of(open.trace->kernels(), [&](const KernelRecord& kernel) {
      return open.trace->traitsOf(kernel.name).kernelClass == KernelClass::Communication;
    });
  });
}

}  // namespace

TablePtr kernelTree(const ReportRequest& request, const Job& job) {
  if (hasOnlyCounters(*request.traces)) return counterTable(request, job);
  const std::optional<std::map<SharedName, Duration>> onPath = kernelTimesOnPath(request, job);
  std::vector<KernelTabRow> rows;
  for (KernelRow& kernel : kernelRowsWithConfigurations(request, job)) {
    KernelTabRow& row = rows.emplace_back(KernelTabRow{std::move(kernel)});
    if (row.parent) {
      row.judged = judgeConfiguration(request, row);
      if (!rows[*row.parent].judged) rows[*row.parent].judged = row.judged;
    } else if (onPath) {
      row.timeOnPath = onPath->contains(row.name) ? std::min(onPath->at(row.name), row.durations.total) : Duration{};
    }
  }
  return tabulateKernelTab(request, std::move(rows), job);
}

Report kernelReport() {
  using enum GroupLevel;
  return {.command = "stats",
          .by = "kernel",
          .summary = "Statistics by kernel, operator, module, collective, API call, range and more",
          .tabulate = kernelTable,
          .tab = ReportTab{.id = "kernels",
                           .title = "Kernels",
                           .keys = "Ctrl+1",
                           .whenEmpty = "The trace has no kernels. The Diagnostics tab says why that may be.",
                           .sortKey = "share_percent",
                           .tabulate = kernelTree,
                           .preview = kernelPreview,
                           .groupings = {{"", "Kernel", nullptr},
                                         {"range", "Range", groupTree<Range, Kernel>, hasEventsOn<RowKind::Ranges>},
                                         {"module", "Module", groupTree<Module, Operator, Shape, Kernel>, hasModules},
                                         {"operator", "Operator", groupTree<Operator, Shape, Kernel>, hasOperators},
                                         {"shape", "Shape", groupTree<Shape, Kernel>, hasShapeGroups},
                                         {"class", "Class", groupTree<Class, Kernel>, hasKernels},
                                         {"function", "Function", groupTree<Function, Kernel>, hasKernels},
                                         {"collective", "Collective", collectiveTable, hasCollectiveKernels},
                                         {"counters", "Counters", counterTable, hasCounters}}}};
}

}  // namespace warpline
