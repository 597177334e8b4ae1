#include "timeline/analysis/memory/memory_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "timeline/analysis/memory/block_lines.h"
#include "timeline/analysis/memory/out_of_memory.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

std::string whereAllocated(const BlockLines::Line& line) {
  return line.frame.line > 0 ? "at " + line.title : "without a Python stack";
}

/// The memory of one counter that is in use at one moment, in bytes.
struct MemoryInUse {
  std::vector<double> byLine;
  double total = 0;
  double withoutLine = 0;
  /// The part that was allocated during the history.
  double working = 0;
};

MemoryInUse memoryInUseAt(const Trace& trace, const BlockLines& lines, RowId counter, Time time) {
  MemoryInUse used{.byLine = std::vector<double>(lines.lines().size())};
  for (const Allocation& block : trace.allocations()) {
    if (block.counter != counter || !block.span.contains(time)) continue;
    const auto bytes = static_cast<double>(block.bytes);
    used.total += bytes;
    if (block.span.start > trace.facts().extent.start) used.working += bytes;
    if (lines.lines()[lines.lineOf(block)].frame.line > 0)
      used.byLine[lines.lineOf(block)] += bytes;
    else
      used.withoutLine += bytes;
  }
  return used;
}

/// A sentence with a space in front, or nothing where no line holds any memory.
std::string describeLargestHolder(const MemoryInUse& used, const BlockLines& lines) {
  const auto most = std::ranges::max_element(used.byLine);
  if (*most == 0) return {};
  const std::string unknown =
      used.withoutLine > used.total / 2 ? formatBytes(used.withoutLine) + " has no recorded line, and " : "";
  return fmt::format(" Of the {} in use, {}the line with the most is {}, with {}.", formatBytes(used.total), unknown,
                     lines.lines()[most - used.byLine.begin()].title, formatBytes(*most));
}

std::string describeGrowth(const MemoryGrowth& growth, const BlockLines& lines) {
  const MemoryGrowth::Line& first = growth.lines.front();
  const std::string steps = formatCount(growth.steps, "step");
  std::string text = fmt::format(
      "Memory allocated {} grows by {} a step, to {} in {} {}.", whereAllocated(lines.lines()[first.line]),
      formatBytes(first.bytesPerStep), formatBytes(first.bytes), formatCount(first.blocks, "block"),
      first.isFreed ? "before the last of " + steps + ", and is freed only after the loop" : "after " + steps);
  double others = 0;
  for (std::size_t i = 1; i < growth.lines.size(); ++i) others += growth.lines[i].bytesPerStep;
  if (growth.lines.size() > 1)
    text += fmt::format(" Another {} a step comes from {}.", formatBytes(others),
                        formatCount(std::ssize(growth.lines) - 1, "other line"));
  return text + " Unless that is meant, look for what keeps these tensors or their autograd graph.";
}

std::string describeNoGrowth(const MemoryGrowth& growth) {
  if (growth.steps < MemoryGrowth::kFewestSteps)
    return fmt::format("The snapshot cannot tell whether memory grows: that takes a history of {} steps, with stacks.",
                       MemoryGrowth::kFewestSteps);
  if (growth.rise > 0)
    return fmt::format("No line keeps growing to the end, but the last of {} starts with {} more than the second.",
                       formatCount(growth.steps, "step"), formatBytes(growth.rise));
  if (growth.percent < MemoryGrowth::kMainLoopPercent)
    return fmt::format("Nothing grows in a loop of {}, but that makes only {} of the allocations.",
                       formatCount(growth.steps, "step"), formatPercent(std::round(growth.percent)));
  return fmt::format("Nothing grows from step to step, over {}.", formatCount(growth.steps, "step"));
}

double peakBytesOf(const Trace& trace, RowId row) {
  const Counter counter = trace.counterOf(row);
  return counter.size() == 0 ? 0 : counter.spanOf({0, counter.size()}).highest;
}

}  // namespace

MemoryVerdict memoryVerdictOf(const Trace& trace, RowId row, const Job& job) {
  const std::optional<OutOfMemory> error = lastOutOfMemory(trace, kAllTime, trace.row(row).parent);
  const Counter counter = trace.counterOf(row);
  // A program that catches the error and works on is judged by its end, and any other by the moment of the error.
  const bool wentOn =
      error && std::ranges::any_of(trace.allocations(), [&, time = error->time](const Allocation& block) {
        return block.counter == row && block.span.start > time;
      });
  MemoryVerdict verdict{.ranOut = error.has_value()};
  if (error) verdict.growth = memoryGrowthOf(trace, row, error->time, job);
  // Memory that was freed before the error has no part in it.
  std::erase_if(verdict.growth.lines, [](const MemoryGrowth::Line& line) { return line.isFreed; });
  if (!error || (wentOn && verdict.growth.lines.empty()))
    verdict.growth = memoryGrowthOf(trace, row, trace.facts().extent.end, job);
  const bool grows = !verdict.growth.lines.empty();
  const BlockLines& lines = BlockLines::of(trace, job);
  const std::string growth = grows ? describeGrowth(verdict.growth, lines) : describeNoGrowth(verdict.growth);
  if (error) {
    const MemoryInUse used = memoryInUseAt(trace, lines, row, error->time);
    std::string failure = describeOutOfMemory(*error, used.working);
    if (wentOn) failure += " The program went on allocating afterward.";
    // After a large leak, the line that fails is only the one that came next.
    if (grows && verdict.growth.lines.front().bytes > error->requested + error->cached)
      verdict.text = growth + " " + failure;
    else
      verdict.text = failure + (grows ? " " + growth : describeLargestHolder(used, lines));
    return verdict;
  }
  verdict.text = growth;
  const double peak = peakBytesOf(trace, row);
  for (std::uint32_t i = 0; !grows && i < counter.size(); ++i) {
    if (counter.value(i) < peak) continue;
    verdict.text += " The peak is " + formatBytes(peak) + "." +
                    describeLargestHolder(memoryInUseAt(trace, lines, row, counter.time(i)), lines);
    break;
  }
  return verdict;
}

std::optional<std::string> verdictOnSnapshots(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  if (!hasOnlyMemorySnapshots(traces)) return std::nullopt;
  std::string text = "The snapshot has no allocations.";
  std::tuple worst(false, -1.0, 0.0);
  for (const TraceId id : traces.ids()) {
    const Trace& trace = traces[id];
    if (traces.side(id) != request.scope.side.value_or(traces.side(id))) continue;
    for (std::size_t i = 0; i < trace.rows().size(); ++i) {
      const Row& row = trace.rows()[i];
      if (row.kind != RowKind::Counter || trace.fullName(row.label) != "PyTorch allocated") continue;
      const std::int64_t gpu = trace.row(row.parent).number;
      if (gpu != request.scope.gpu.value_or(gpu)) continue;
      const MemoryVerdict verdict = memoryVerdictOf(trace, idAt<RowId>(i), job);
      const std::tuple weight(verdict.ranOut, verdict.growth.lines.empty() ? 0 : verdict.growth.lines[0].bytesPerStep,
                              peakBytesOf(trace, idAt<RowId>(i)));
      if (weight <= worst) continue;
      worst = weight;
      text = (traces.size() > 1 ? oneLine(traces.title(id)) + ": " : "") +
             (trace.gpus().size() > 1 ? fmt::format("GPU {}: ", gpu) : "") + verdict.text;
    }
  }
  return text;
}

}  // namespace warpline
