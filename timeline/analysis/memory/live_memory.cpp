#include "timeline/analysis/memory/live_memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "timeline/analysis/memory/block_lines.h"
#include "timeline/analysis/memory/memory_verdict.h"
#include "timeline/analysis/memory/out_of_memory.h"
#include "timeline/analysis/operators/operator_inputs.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/autograd_links.h"
#include "timeline/query/range_families.h"
#include "timeline/query/stack_walker.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct MemoryPeak {
  RowRef counter;
  /// On the trace's clock.
  Time time;
  double bytes = -1;
  /// It is the moment of an out-of-memory error, which matters more than any peak.
  bool ranOut = false;
};

struct LiveRow {
  std::string name;
  std::int64_t bytes = 0;
  std::int64_t blocks = 0;
  std::int64_t largest = 0;
  RowTarget target;
  /// These two are known only by line.
  StackFrame frame;
  std::optional<double> growth;
};

double bytesAt(const Counter& counter, Time time) {
  const std::uint32_t after = counter.firstFrom(time + Duration{1});
  return after == 0 ? 0 : counter.value(after - 1);
}

/// Among the memory snapshots, or among the other traces.
MemoryPeak highestPeak(const ReportRequest& request, TimeRange shared, bool ofSnapshots, const Job& job) {
  const TraceSet& traces = *request.traces;
  MemoryPeak peak;
  for (const ScopedEvents& events : resolveScope(traces, request.scope, job)) {
    const TraceId id = events.id();
    const Trace& trace = events.trace();
    if (trace.isMemorySnapshot() != ofSnapshots) continue;
    std::set<RowId> counters;
    for (const Allocation& block : trace.allocations()) counters.insert(block.counter);
    for (const RowId row : counters) {
      const Row& gpu = trace.row(trace.row(row).parent);
      if (gpu.kind != RowKind::Gpu || std::ranges::count(trace.children(trace.row(row).parent), row) == 0 ||
          gpu.number != request.scope.gpu.value_or(gpu.number))
        continue;
      const Counter counter = trace.counterOf(row);

      for (TimeRange window : events.windows()) {
        window = window.clippedTo(traces.clock(id).toLocal(shared));
        if (window.empty()) continue;
        if (const std::optional<OutOfMemory> error = lastOutOfMemory(trace, window, trace.row(row).parent))
          peak = {{id, row}, error->time, bytesAt(counter, error->time), true};
        if (peak.ranOut) continue;
        if (bytesAt(counter, window.start) > peak.bytes)
          peak = {{id, row}, std::max(window.start, trace.facts().extent.start), bytesAt(counter, window.start)};
        for (std::uint32_t i = counter.firstFrom(window.start); i < counter.size() && counter.time(i) < window.end;
             ++i) {
          if (counter.value(i) > peak.bytes) peak = {{id, row}, counter.time(i), counter.value(i)};
        }
      }
    }
  }
  return peak;
}

/// Where a file names only the process, the thread is the one that was in an allocating call, or had just been.
RowId threadOf(const Trace& trace, const Allocation& block) {
  constexpr Duration kJustBefore = kMicrosecond * 100;
  if (block.owner == RowId::None || trace.row(block.owner).kind == RowKind::Thread) return block.owner;
  for (const Lane lane : trace.storedLanes()) {
    const Row& row = trace.row(lane.row());
    const std::uint32_t after =
        row.kind == RowKind::Calls && row.process == block.owner ? lane.firstFrom(block.span.start + Duration{1}) : 0;
    if (after > 0 && trace.traitsOf(lane.name(after - 1)).call == CallKind::Allocation &&
        lane.end(after - 1) + kJustBefore > block.span.start)
      return row.parent;
  }
  return RowId::None;
}

/// The innermost one, with its event. Operators that only allocate are passed over for those that asked them to.
std::pair<std::string_view, EventId> ownerOf(const Trace& trace, StackWalker& walker, const Allocation& block,
                                             MemoryOwner owner, const Job& job) {
  const RowId thread = threadOf(trace, block);
  std::pair<std::string_view, EventId> found{"", EventId::None};
  if (thread == RowId::None) return found;
  const std::span<const StackWalker::Frame> walked = walker.at(thread, block.span.start);
  for (const StackWalker::Frame& frame : std::vector(walked.begin(), walked.end())) {
    const std::string_view name = operatorNameOf(trace, frame.name);
    const bool onlyAllocates =
        name.starts_with("aten::empty") || name.starts_with("aten::new_empty") || name == "aten::resize_";
    if (owner == MemoryOwner::Operator && !name.empty() && (!onlyAllocates || found.first.empty()))
      found = {name, frame.id};
    if (owner == MemoryOwner::Range && name.empty() && isRange(trace.kindOf(frame.name)))
      found = {RangeFamilies::of(trace).title(frame.name), frame.id};
    if (owner != MemoryOwner::Module) continue;
    const AutogradLinks::Link* link = name.empty() ? nullptr : AutogradLinks::of(trace, job).ofBackward(frame.id);
    std::span<const StackWalker::Frame> owners(&frame, 1);
    if (link != nullptr) owners = walker.at(link->forward);
    for (const StackWalker::Frame& outer : owners) {
      if (!moduleNameOf(trace, outer.name).empty()) found = {moduleNameOf(trace, outer.name), outer.id};
    }
  }
  return found;
}

std::string describePeak(const ReportRequest& request, const MemoryPeak& peak, bool isChosen, const Job& job) {
  const TraceSet& traces = *request.traces;
  const Trace& trace = traces[peak.counter.trace];
  const RowId gpu = trace.row(peak.counter.row).parent;
  std::string text =
      fmt::format("{} {} at {}, on GPU {}{}.",
                  peak.ranOut ? "At the error, in use were"
                  : isChosen  ? "In use were"
                              : "The peak is",
                  formatBytes(peak.bytes), formatTime(traces.clock(peak.counter.trace).toShared(peak.time)),
                  trace.row(gpu).number, traces.size() > 1 ? " of " + oneLine(traces.title(peak.counter.trace)) : "");
  for (const RowId row : trace.children(gpu)) {
    if (trace.row(row).kind == RowKind::Counter && trace.fullName(trace.row(row).label) == "PyTorch reserved")
      text += " PyTorch had reserved " + formatBytes(bytesAt(trace.counterOf(row), peak.time)) + ".";
  }
  if (trace.isMemorySnapshot()) return text;
  const StepsPtr steps = findSteps(traces, peak.counter.trace, {}, job);
  // The first step makes what the later ones reuse.
  const std::span<const Step> steady = steps->afterWarmUp();
  if (steady.size() < 2) return text;
  const Counter counter = trace.counterOf(peak.counter.row);
  const double growth = (bytesAt(counter, steady.back().span.end) - bytesAt(counter, steady.front().span.end)) /
                        static_cast<double>(steady.size() - 1);
  return text +
         (growth < 1 ? " It does not grow from step to step." : " It grows by " + formatBytes(growth) + " a step.");
}

std::vector<LiveRow> liveLines(const TraceSet& traces, const MemoryPeak& peak, const MemoryGrowth& growth,
                               const Job& job) {
  const Trace& trace = traces[peak.counter.trace];
  const BlockLines& lines = BlockLines::of(trace, job);
  std::vector<LiveRow> rows;
  rows.reserve(lines.lines().size());
  for (const BlockLines::Line& line : lines.lines()) rows.push_back({.name = line.title, .frame = line.frame});
  for (const MemoryGrowth::Line& line : growth.lines) rows[line.line].growth = line.bytesPerStep;
  for (const Allocation& block : trace.allocations()) {
    if (block.counter != peak.counter.row || !block.span.contains(peak.time)) continue;
    LiveRow& row = rows[lines.lineOf(block)];
    if (block.bytes > row.largest)
      row.target.span = traces.clock(peak.counter.trace).toShared(block.span.clippedTo(trace.facts().extent));
    row.bytes = addSaturating({row.bytes}, {block.bytes}).ns;
    row.largest = std::max(row.largest, block.bytes);
    ++row.blocks;
  }
  std::erase_if(rows, [](const LiveRow& row) { return row.blocks == 0 && !row.growth; });
  std::ranges::stable_sort(rows, std::greater<>(), &LiveRow::bytes);
  return rows;
}

TablePtr liveLineTable(const ReportRequest& request, const MemoryPeak& peak, bool isChosen, const Job& job) {
  std::vector<LiveRow> rows;
  std::string note = hasMemorySnapshot(*request.traces)
                         ? "The snapshot has no allocations in the scope."
                         : "Only a memory snapshot has the lines of allocations. Record one with "
                           "torch.cuda.memory._record_memory_history() and _dump_snapshot().";
  if (peak.bytes >= 0) {
    const MemoryVerdict verdict = memoryVerdictOf((*request.traces)[peak.counter.trace], peak.counter.row, job);
    rows = liveLines(*request.traces, peak, verdict.growth, job);
    note = describePeak(request, peak, isChosen, job) + "\n" + verdict.text;
  }
  using enum ColumnType;
  using R = const LiveRow&;
  return makeTable<LiveRow>(
      {
          {{"name", "Line", Name, Shown::Everywhere, "The innermost frame of your own code"},
           [](R r) { return r.name; }},
          {{"source_file", "File", Text, Shown::OnRequest}, [](R r) { return textOr(r.frame.file); }},
          {{"line", "Line number", Id, Shown::OnRequest},
           [](R r) { return r.frame.line > 0 ? known(r.frame.line) : Value(); }},
          // The function's name lies in the trace, which the table must keep.
          {{"function", "Function", Name}, [keep = request.traces](R r) { return textOr(r.frame.function); }},
          {{"share_percent", "Of the memory", Share},
           [all = std::max(peak.bytes, 1.0)](R r) { return 100 * static_cast<double>(r.bytes) / all; }},
          {{"bytes", "Alive", Bytes}, [](R r) { return r.bytes; }},
          {{"count", "Blocks", Count}, [](R r) { return r.blocks; }},
          {{"largest_bytes", "Largest", Bytes}, [](R r) { return r.largest; }},
          {{"growth_bytes", "Growth a step", Bytes, Shown::Everywhere, "Over the whole history", Emphasis::Warning},
           [](R r) { return valueOr(r.growth); }},
      },
      std::move(rows), note);
}

}  // namespace

TablePtr liveMemoryTable(const ReportRequest& request, MemoryOwner owner, const Job& job) {
  constexpr auto kTitles = std::to_array<std::string_view>({"Operator", "Module", "Range"});
  const std::string_view given = request.option(kMemoryTimeOption);
  const std::optional<Duration> chosen = parseDuration(given);
  if (!given.empty() && !chosen)
    throw InputError("--at: '" + std::string(given) + "' is not a time.",
                     "Give nanoseconds, or a number with ns, us, ms or s.");
  const TimeRange time = chosen ? TimeRange{{chosen->ns}, Time{chosen->ns} + Duration{1}} : kAllTime;
  const MemoryPeak peak = owner == MemoryOwner::Line ? MemoryPeak() : highestPeak(request, time, false, job);
  if (owner == MemoryOwner::Line || (peak.bytes < 0 && hasMemorySnapshot(*request.traces)))
    return liveLineTable(request, highestPeak(request, time, true, job), chosen.has_value(), job);
  std::vector<LiveRow> rows;
  std::string note =
      "The scope has no allocations. Record them with PyTorch's profile_memory=True, with warpline record, or with "
      "nsys --cuda-memory-usage=true.";
  if (peak.bytes >= 0) {
    const Trace& trace = (*request.traces)[peak.counter.trace];
    StackWalker walker(trace);
    std::map<std::string_view, LiveRow> byName;
    double recorded = 0;
    for (const Allocation& block : trace.allocations()) {
      if (block.counter != peak.counter.row || !block.span.contains(peak.time)) continue;
      job.throwIfCanceled();
      const auto [name, event] = ownerOf(trace, walker, block, owner, job);
      LiveRow& row = byName
                         .try_emplace(name, LiveRow{name.empty() ? "(no " + lowerCase(kTitles.at(indexOf(owner))) + ")"
                                                                 : std::string(name)})
                         .first->second;
      if (block.bytes > row.largest && event != EventId::None) row.target = {EventRef{peak.counter.trace, event}};
      row = {row.name, addSaturating({row.bytes}, {block.bytes}).ns, row.blocks + 1, std::max(row.largest, block.bytes),
             row.target};
      recorded += static_cast<double>(block.bytes);
    }
    for (auto& entry : byName) rows.push_back(std::move(entry.second));
    if (peak.bytes > recorded)
      rows.push_back({"(from before the recording)", static_cast<std::int64_t>(std::min(peak.bytes - recorded, 9e18)),
                      kUnknown, kUnknown});
    std::ranges::stable_sort(rows, std::greater<>(), &LiveRow::bytes);
    note = describePeak(request, peak, chosen.has_value(), job);
  }
  using enum ColumnType;
  using R = const LiveRow&;
  return makeTable<LiveRow>(
      {
          {{"name", kTitles.at(indexOf(owner)), Name}, [](R r) { return r.name; }},
          {{"share_percent", "Of the memory", Share},
           [all = std::max(peak.bytes, 1.0)](R r) { return 100 * static_cast<double>(r.bytes) / all; }},
          {{"bytes", "Alive", Bytes}, [](R r) { return r.bytes; }},
          {{"count", "Blocks", Count}, [](R r) { return known(r.blocks); }},
          {{"largest_bytes", "Largest", Bytes}, [](R r) { return known(r.largest); }},
      },
      std::move(rows), note);
}

Report liveByOperatorReport() {
  return {.command = "memory",
          .by = "operator",
          .summary = "What was alive at the peak of GPU memory, and what allocated it",
          .tabulate = liveMemoryBy<MemoryOwner::Operator>,
          .options = {{kMemoryTimeOption, "NS", "Look at this time in place of the peak"}}};
}

Report liveByModuleReport() {
  return {.command = "memory", .by = "module", .tabulate = liveMemoryBy<MemoryOwner::Module>};
}

Report liveByRangeReport() {
  return {.command = "memory", .by = "range", .tabulate = liveMemoryBy<MemoryOwner::Range>};
}

Report liveByLineReport() {
  return {.command = "memory",
          .by = "line",
          .tabulate = liveMemoryBy<MemoryOwner::Line>,
          .tab = ReportTab{.id = "snapshot", .title = "Memory", .sortKey = "bytes", .isOffered = hasMemorySnapshot}};
}

}  // namespace warpline
