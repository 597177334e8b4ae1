#include "timeline/analysis/comparison/comparison_tables.h"

#include <fmt/core.h>

#include <array>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

using K = const KernelChange&;
using Figure = std::function<Value(const KernelInRun&, const Run&)>;

constexpr auto kVerdictKeys = std::to_array<std::string_view>({"same", "noise", "slower", "faster", "new", "gone"});

/// "128 → 64", or one value where nothing changed.
std::string arrowText(const std::string& before, const std::string& after) {
  if (before == after || before.empty() || after.empty()) return before.empty() ? after : before;
  return before + " → " + after;
}

/// Programs get the highest of a span, as a whole number where it is one.
Value forPrograms(const Value& value, ColumnType type) {
  const auto* span = std::get_if<ValueSpan>(&value);
  if (span == nullptr || span->empty()) return span == nullptr ? value : Value();
  return type == ColumnType::Percent ? Value(span->highest) : Value(static_cast<std::int64_t>(span->highest));
}

/// The three columns of a figure: its keys and titles before and after, and then both at once for people.
struct Pair {
  std::array<std::string_view, 3> keys;
  std::array<std::string_view, 3> titles;
  ColumnType type;
  Figure figure;
  /// People are shown it only if some kernel has it.
  bool isRare = false;
};

Figure counterFigure(std::string_view key) {
  const std::vector<Field<JudgedKernel>> columns = counterColumns();
  const auto column = std::ranges::find(columns, key, [](const Field<JudgedKernel>& one) { return one.info.key; });
  return [value = column->value](const KernelInRun& kernel, const Run& /*run*/) {
    return kernel.counters ? value(*kernel.counters) : Value();
  };
}

std::vector<Pair> pairsOf(bool haveSteps) {
  using enum ColumnType;
  using S = const KernelInRun&;
  using R = const Run&;
  return {
      {{"registers_before", "registers_after", "registers"},
       {"Regs before", "Regs after", "Regs"},
       Count,
       [](S s, R) { return s.figures.registers; }},
      {{"occupancy_percent_before", "occupancy_percent_after", "occupancy"},
       {"Occupancy before", "Occupancy after", "Occupancy"},
       Percent,
       [](S s, R) { return s.figures.occupancy; }},
      {{"count_before", "count_after", "count"},
       {"Count before", "Count after", "Count"},
       Count,
       [](S s, R) { return s.figures.durations.count; }},
      {{"total_ns_before", "total_ns_after", "total"},
       {"Total before", "Total after", "Total"},
       Duration,
       [](S s, R) { return s.figures.durations.total.ns; }},
      {{"per_step_ns_before", "per_step_ns_after", "per_step"},
       {"Per step before", "Per step after", "Per step"},
       Duration,
       [haveSteps](S s, R run) { return haveSteps ? Value(run.perStep(s.timeInSteps)) : Value(); }},
      {{"median_ns_before", "median_ns_after", "median"},
       {"Median before", "Median after", "Median"},
       Duration,
       [](S s, R) { return s.kernels > 1 ? Value() : Value(s.figures.durations.median()); }},
      {{"shared_bytes_before", "shared_bytes_after", "shared"},
       {"Shared before", "Shared after", "Shared"},
       Bytes,
       [](S s, R) { return s.figures.sharedBytes; }},
      {{"grid_blocks_before", "grid_blocks_after", "grid"},
       {"Blocks before", "Blocks after", "Blocks in the grid"},
       Count,
       [](S s, R) { return s.figures.gridBlocks; }},
      {{"local_bytes_before", "local_bytes_after", "local"},
       {"Local before", "Local after", "Local memory"},
       Bytes,
       [](S s, R) { return s.figures.localBytes; },
       true},
      {{"bound_before", "bound_after", "bound"},
       {"Bound before", "Bound after", "Bound"},
       Text,
       counterFigure("bound"),
       true},
      {{"compute_percent_before", "compute_percent_after", "compute"},
       {"Compute before", "Compute after", "Compute"},
       Percent,
       counterFigure("compute_percent"),
       true},
      {{"memory_percent_before", "memory_percent_after", "memory"},
       {"Memory before", "Memory after", "Memory"},
       Percent,
       counterFigure("memory_percent"),
       true},
      {{"achieved_occupancy_percent_before", "achieved_occupancy_percent_after", "achieved_occupancy"},
       {"Achieved before", "Achieved after", "Achieved occupancy"},
       Percent,
       counterFigure("achieved_occupancy_percent"),
       true},
  };
}

}  // namespace

TablePtr kernelChangeTable(const Comparison& runs) {
  using enum ColumnType;
  const std::shared_ptr<const TraceSet> traces = runs.before.request.traces;
  const auto nameOf = [](K k) { return (k.after ? k.after : k.before)->figures.name; };
  const auto oldName = [traces](K k) {
    return k.before ? Value(std::string(traces->fullName(k.before->figures.name))) : Value();
  };
  std::vector<Field<KernelChange>> fields{
      {{"short_name", "Kernel", Name},
       [traces, nameOf](K k) {
         if (!k.isSwap) return std::string(traces->shortName(nameOf(k)));
         const auto titleOf = [&](const KernelInRun& side) {
           return oneLine(traces->shortName(side.figures.name), 40) +
                  (side.kernels > 1 ? fmt::format(" and {} more", side.kernels - 1) : "");
         };
         return titleOf(*k.before) + " → " + titleOf(*k.after);
       }},
      {{"name", "Full name", Name, Shown::OnRequest},
       [traces, nameOf](K k) { return std::string(traces->fullName(nameOf(k))); }},
      {{"name_before", "Full name before", Name, Shown::OnRequest}, oldName},
      {{"verdict", "Verdict", Text, Shown::Everywhere,
        "Noise is a change within the spread of the kernel's own launches"},
       [](K k) { return std::string(kVerdictKeys.at(indexOf(k.verdict))); },
       [](K k) {
         if (k.verdict == KernelTrend::Slower) return Emphasis::Warning;
         return k.verdict == KernelTrend::Noise ? Emphasis::Dim : Emphasis::Normal;
       }},
      {{"change_ns", runs.differInLength() ? "Change per step" : "Change in total", DurationChange},
       [](K k) { return k.change; }},
      {{"change_percent", "Time", PercentChange}, [](K k) { return valueOr(k.changePercent); }},
  };
  for (const Pair& pair : pairsOf(runs.haveSteps())) {
    const auto before = [figure = pair.figure, run = runs.before](K k) {
      return k.before ? figure(*k.before, run) : Value();
    };
    const auto after = [figure = pair.figure, run = runs.after](K k) {
      return k.after ? figure(*k.after, run) : Value();
    };
    const ColumnType type = pair.type;
    fields.push_back({{pair.keys[0], pair.titles[0], type, Shown::OnRequest},
                      [before, type](K k) { return forPrograms(before(k), type); }});
    fields.push_back({{pair.keys[1], pair.titles[1], type, Shown::OnRequest},
                      [after, type](K k) { return forPrograms(after(k), type); }});
    if (pair.keys[2] == "per_step" && !runs.differInLength()) continue;
    if (pair.isRare && std::ranges::all_of(runs.kernels, [&](K k) {
          return (displayText(before(k), type) + displayText(after(k), type)).empty();
        }))
      continue;
    fields.push_back({{pair.keys[2], pair.titles[2], Text, Shown::ForPeople}, [before, after, type](K k) {
                        return arrowText(displayText(before(k), type), displayText(after(k), type));
                      }});
  }
  // People look for the times first. Programs keep their order, since these columns are not theirs.
  std::stable_partition(fields.begin(), fields.end(), [](const Field<KernelChange>& field) {
    return field.info.shown != Shown::ForPeople || field.info.key == "per_step" || field.info.key == "total" ||
           field.info.key == "median";
  });
  const ColumnInfo cause{"likely_cause",
                         "Likely cause",
                         Text,
                         Shown::OnRequest,
                         "What is new to a slower kernel, by its counters or its local memory",
                         Emphasis::Warning};
  fields.push_back({cause, [](K k) { return textOr(k.likelyCause); }});
  if (std::ranges::any_of(runs.kernels, [](K k) { return !k.likelyCause.empty(); })) {
    const auto afterPercent =
        std::ranges::find(fields, "change_percent", [](const Field<KernelChange>& field) { return field.info.key; }) +
        1;
    fields.insert(afterPercent, {{"cause", cause.title, Text, Shown::ForPeople, cause.help, Emphasis::Warning},
                                 [](K k) { return textOr(k.likelyCause); }});
  }
  return makeTable(std::move(fields), runs.kernels, describeComparison(runs));
}

TablePtr idleChangeTable(const Comparison& runs, const Job& job) {
  const IdleChange idle = compareIdle(runs, job);
  using enum ColumnType;
  struct Entry {
    IdleCause cause;
    double before;
    double after;
  };
  std::vector<Entry> entries;
  for (const IdleCauseInfo& info : kIdleCauses) {
    const Entry entry{info.cause, idle.before.at(indexOf(info.cause)), idle.after.at(indexOf(info.cause))};
    if (entry.before > 0 || entry.after > 0) entries.push_back(entry);
  }
  std::ranges::stable_sort(entries, std::greater<>(),
                           [](const Entry& entry) { return std::abs(entry.after - entry.before); });
  using E = const Entry&;
  return makeTable<Entry>({{{"cause", "Idle cause", Text}, [](E e) { return std::string(infoOf(e.cause).key); }},
                           {{"idle_ns_before", "Before", ColumnType::Duration}, [](E e) { return e.before; }},
                           {{"idle_ns_after", "After", ColumnType::Duration}, [](E e) { return e.after; }},
                           {{"change_ns", "Change", DurationChange}, [](E e) { return e.after - e.before; }}},
                          std::move(entries), describeComparison(runs));
}

std::string describeChange(double before, double after) {
  const double growth = growthPercentOf(before, after);
  return fmt::format("{} → {}{}", formatDuration(before), formatDuration(after),
                     std::isfinite(growth) ? " (" + displayText(growth, ColumnType::PercentChange) + ")" : "");
}

std::string describeStepTime(const Comparison& runs) {
  const std::string change = describeChange(runs.stepTimeOf(runs.before), runs.stepTimeOf(runs.after));
  if (!runs.haveSteps()) return "From the first kernel to the last: " + change + ".";
  const std::string_view phase = kStepPhaseKeys.at(indexOf(runs.slowestPhase()));
  return fmt::format("{} {}{}step takes {}.",
                     runs.before.found->areInferred() || runs.after.found->areInferred() ? "An inferred" : "A", phase,
                     phase.empty() ? "" : " ", change);
}

namespace {

/// Of the kernel whose slowing counts the most, among those that have one.
std::string describeCause(const Comparison& runs) {
  const auto kernel = std::ranges::find_if(runs.kernels, [](K k) { return !k.likelyCause.empty(); });
  if (kernel == runs.kernels.end() || !kernel->before || !kernel->after) return {};
  std::string cause(kernel->likelyCause);
  std::ranges::replace(cause, '_', ' ');
  const std::string registers = arrowText(displayText(kernel->before->figures.registers, ColumnType::Count),
                                          displayText(kernel->after->figures.registers, ColumnType::Count));
  return fmt::format(
      " The likely cause in “{}”: {}{}.",
      oneLine(runs.after.request.traces->shortName(kernel->after->figures.name), 60), cause,
      cause == "local memory" && contains(registers, "→") ? ", since registers spill (" + registers + ")" : "");
}

}  // namespace

std::string describeComparison(const Comparison& runs) {
  const std::string times = describeChange(runs.kernelTimeOf(runs.before), runs.kernelTimeOf(runs.after));
  if (!runs.haveSteps())
    return "Kernel time: " + times + ". " + describeStepTime(runs) + describeCause(runs) +
           (runs.mismatch.empty() ? "" : " " + runs.mismatch + " So the whole runs are compared, with their start-up.");
  return fmt::format("Kernel time per step: {}. {} Of {}, leaving out start-up, warm-up and one-offs.{}", times,
                     describeStepTime(runs),
                     runs.before.steps != runs.after.steps
                         ? formatCount(runs.before.steps) + " and " + formatCount(runs.after.steps, "step")
                         : formatCount(runs.after.steps, "step"),
                     describeCause(runs));
}

Report kernelDiffReport() {
  return {.command = "diff",
          .by = "kernel",
          .summary = "What changed between two runs",
          .tabulate = [](const ReportRequest& request,
                         const Job& job) { return kernelChangeTable(compareRuns(request, job)); },
          .isComparison = true};
}

Report idleDiffReport() {
  return {.command = "diff",
          .by = "idle",
          .tabulate = [](const ReportRequest& request,
                         const Job& job) { return idleChangeTable(compareRuns(request, job), job); },
          .isComparison = true};
}

}  // namespace warpline
