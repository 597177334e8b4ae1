#include "timeline/analysis/statistics/group_tables.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "timeline/analysis/statistics/duration_fields.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

/// Of the steady steps, or of a stretch of time that the user has chosen.
std::string describeUtilization(const ReportRequest& asked, const Job& job) {
  const ReportRequest request = narrowed(asked, job);
  if (request.scope.time.start == kAllTime.start || request.scope.time.end == kAllTime.end || request.scope.group ||
      request.scope.isOfRanges())
    return {};
  KernelSums known;
  Duration unknown;
  std::set<std::pair<TraceId, GpuId>> gpus;
  const std::shared_ptr<const Breakdown> breakdown = breakdownOf(request, job);
  for (const Breakdown::Part& part : breakdown->parts) {
    if (std::isnan(part.sums.computeTime)) {
      unknown += part.sums.time;
    } else {
      known.add(part.sums);
    }
    gpus.emplace(part.trace, part.gpu);
  }
  if (known.computeTime == 0 || unknown * 50 > known.time || known.mayHideFlops()) return {};
  const double time = (request.scope.time.length() - overlapOf(request.scope.skipped, request.scope.time)).real() *
                      static_cast<double>(gpus.size());
  return fmt::format("The model's FLOP utilization in {} is {}, at {} for each GPU.",
                     stepTimeOf(request, job) ? "a step" : "the scope", formatPercent(100 * known.computeTime / time),
                     formatFlopRate(1e9 * known.flops / time));
}

std::string describeBreakdown(const ReportRequest& request, GroupLevel top, const Job& job) {
  if (top > GroupLevel::Shape) return {};
  const std::shared_ptr<const Breakdown> breakdown = breakdownOf(request, job);
  const auto any = [&](auto test) { return std::ranges::any_of(breakdown->parts, test); };
  using Part = const Breakdown::Part&;
  if (breakdown->parts.empty()) return {};
  if (top == GroupLevel::Module && !any([](Part p) { return !p.modules->empty(); }))
    return "No kernel was launched in a module. PyTorch's profiler records modules with with_stack=True.";
  if (!any([](Part p) { return !p.shape->name.empty(); }))
    return "No kernel was launched in an operator. PyTorch's profiler records them, and emit_nvtx() does for other "
           "profilers. A graph's replay has them only if its capture was recorded.";
  if (!any([](Part p) { return !p.shape->shapes.empty(); }))
    return "The shapes were not recorded, so FLOPs and bytes are unknown. PyTorch records them with "
           "record_shapes=True.";
  if (any([](Part p) { return p.sums.bytes > 0; }) &&
      !any([](Part p) { return p.sums.computeTime > 0 || p.sums.memoryTime > 0; }))
    return "Warpline does not know this GPU's peaks. Give them with --peak-tflops and --peak-gbps, or in the Group by "
           "menu.";
  return describeUtilization(request, job);
}

Value figureOr(double figure) { return std::isfinite(figure) && figure > 0 ? Value(figure) : Value(); }

Value wholeFigureOr(double figure) {
  return figure > 0 && figure < 9e18 ? Value(std::int64_t{std::llround(figure)}) : figureOr(figure);
}

template <GroupLevel Level>
TablePtr flatGroupTable(const ReportRequest& request, const Job& job) {
  return kernelGroupTable(request, std::array{Level}, job);
}

struct ClassRow : GroupRecord {
  std::string_view key;
};

TablePtr classTable(const ReportRequest& request, const Job& job) {
  const std::vector<ScopedEvents> scope = resolveScope(*request.traces, request.scope, job);
  const std::vector<DurationSummary> summaries =
      summarizeGroups(shardCountFor(scope), [&](Shard shard, DurationSummarizer& summarizer) {
        for (const ScopedEvents& events : scope) {
          events.forEachInShard(RowKind::Stream, shard, job, [&](const Event& event) {
            if (events.trace().kindOf(event.name) == EventKind::Kernel)
              summarizer.add(indexOf(events.trace().traitsOf(event.name).kernelClass), event.duration,
                             {events.id(), event.id});
          });
        }
      });
  std::vector<ClassRow> rows;
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    if (summaries[i].count > 0) rows.push_back({groupRecord(*request.traces, summaries[i]), kKernelClassKeys.at(i)});
  }
  rankByTotal(*request.traces, rows);
  std::vector<Field<ClassRow>> fields = groupFieldsFor<ClassRow>(request, "Class");
  fields[0].value = fields[1].value = [](const ClassRow& row) { return std::string(row.key); };
  fields[0].info.type = ColumnType::Key;
  return makeTable(std::move(fields), std::move(rows));
}

}  // namespace

TablePtr kernelGroupTable(const ReportRequest& request, std::span<const GroupLevel> levels, const Job& job) {
  constexpr auto kTitles =
      std::to_array<std::string_view>({"Module", "Operator", "Operator", "Class", "Function", "Range", "Kernel"});
  using enum ColumnType;
  using G = const KernelGroup&;
  const GroupLevel top = levels[0];
  // An operator's figures are not those of one of its kernels.
  const auto ofOperators = [](auto value) {
    return [value](G g) { return g.level <= GroupLevel::Shape ? value(g) : Value(); };
  };
  const auto rate = [&](double KernelSums::*amount) {
    return ofOperators([amount](G g) { return figureOr(1e9 * (g.sums.*amount) / g.sums.time.real()); });
  };
  const auto nameOf = [](G g) {
    if (g.level == GroupLevel::Shape && g.parent) return g.shapes + "  " + g.types;
    return displayText(g.name, g.level == GroupLevel::Class ? Key : Name);
  };
  std::vector<Field<KernelGroup>> fields{{{"name", kTitles.at(indexOf(top)), Name}, nameOf}};
  if (top == GroupLevel::Shape)
    fields.insert(fields.end(), {{{"shapes", "Shapes", Text}, [](G g) { return textOr(g.shapes); }},
                                 {{"types", "Types", Text}, [](G g) { return textOr(g.types); }}});
  fields.insert(fields.end(), {{{"share_percent", "Of kernel time", Share}, [](G g) { return g.sharePercent; }},
                               {{"kernel_time_ns", "Time", Duration}, [](G g) { return g.sums.time.ns; }}});
  if (top == GroupLevel::Module)
    fields.push_back({{"self_ns", "Self", Duration, Shown::Everywhere, "Its time outside the modules that it holds"},
                      [](G g) { return g.parent ? Value() : Value(g.ownTime.ns); }});
  if (top <= GroupLevel::Shape) {
    fields.insert(
        fields.end(),
        {{{"peak_percent", "Of peak", Percent, Shown::Everywhere,
           "The higher of its shares of the GPU's compute and memory peaks"},
          ofOperators([](G g) {
            return g.level == GroupLevel::Module && std::isnan(g.sums.memoryTime) ? Value()
                                                                                  : valueOr(g.sums.peakPercent());
          })},
         {{"flops_per_second", "Compute", FlopRate}, rate(&KernelSums::flops)},
         {{"bytes_per_second", "Memory", Bandwidth, Shown::Everywhere, "Each input and output once"},
          rate(&KernelSums::bytes)},
         {{"flops", "FLOPs", Count, Shown::OnRequest}, ofOperators([](G g) { return wholeFigureOr(g.sums.flops); })},
         {{"bytes", "Bytes", Bytes, Shown::OnRequest}, ofOperators([](G g) { return wholeFigureOr(g.sums.bytes); })}});
  }
  if (top == GroupLevel::Operator || top == GroupLevel::Shape)
    fields.push_back(
        {{"count", "Calls", Count}, ofOperators([](G g) { return wholeFigureOr(std::ceil(g.sums.calls - 1e-6)); })});
  fields.push_back({{"kernels", "Kernels", Count}, [](G g) { return g.sums.kernels; }});
  return makeTable(std::move(fields), kernelGroupsOf(request, levels, job), describeBreakdown(request, top, job));
}

Report operatorReport() {
  return {.command = "stats",
          .by = "operator",
          .tabulate = flatGroupTable<GroupLevel::Operator>,
          .options = {{kPeakTeraflopsOption, "RATE", "The GPU's dense peak for FP16 and BF16, in TFLOP/s"},
                      {kPeakBandwidthOption, "RATE", "The peak of the GPU's memory, in GB/s"}}};
}

Report shapeReport() { return {.command = "stats", .by = "shape", .tabulate = flatGroupTable<GroupLevel::Shape>}; }

Report moduleReport() { return {.command = "stats", .by = "module", .tabulate = flatGroupTable<GroupLevel::Module>}; }

Report classReport() { return {.command = "stats", .by = "class", .tabulate = classTable}; }

Report functionReport() {
  return {.command = "stats", .by = "function", .tabulate = flatGroupTable<GroupLevel::Function>};
}

}  // namespace warpline
