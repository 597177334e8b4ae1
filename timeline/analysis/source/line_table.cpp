#include "timeline/analysis/source/line_table.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "timeline/base/text.h"
#include "timeline/query/event_group.h"
#include "timeline/query/event_stacks.h"
#include "timeline/query/source_lines.h"

namespace warpline {
namespace {

struct LineRow {
  StackFrame frame;
  std::int64_t kernels = 0;
  Duration time;
  Duration longest{-1};
  std::map<SharedName, Duration> names;
  RowTarget target;

  [[nodiscard]] std::string title() const {
    if (frame.line > 0) return frame.place();
    return frame.function.empty() ? "(no line)" : std::string(frame.function);
  }
};

std::vector<LineRow> lineRows(const ReportRequest& request, const Job& job) {
  std::vector<LineRow> rows;
  std::map<std::tuple<std::string_view, int, std::string_view>, std::uint32_t> positions;
  const auto partOf = std::make_shared<EventGroup::Partition>();
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job)) {
    const Trace& trace = events.trace();
    const SourceLines& source = sourceLinesOf(trace, job);
    std::vector<std::uint32_t>& parts = partOf->emplace_back(trace.launchedCount(), EventGroup::kNoPart);
    std::vector<std::uint32_t> rowOfLine;
    for (const StackFrame& frame : source.lines) {
      rowOfLine.push_back(positions.try_emplace({frame.file, frame.line, frame.function}, rows.size()).first->second);
      if (rowOfLine.back() == rows.size()) rows.push_back({frame});
    }
    events.forEachInShard(RowKind::Stream, {}, job, [&](const Event& kernel) {
      if (trace.kindOf(kernel.name) != EventKind::Kernel) return;
      LineRow& row = rows[parts[indexOf(kernel.id)] = rowOfLine[source.positionOf(kernel.id)]];
      ++row.kernels;
      row.time = addSaturating(row.time, kernel.duration);
      Duration& ofName = row.names[request.traces->shared(events.id(), kernel.name)];
      ofName = addSaturating(ofName, kernel.duration);
      if (kernel.duration > row.longest)
        std::tie(row.longest, row.target.event) = std::pair(kernel.duration, EventRef{events.id(), kernel.id});
    });
  }
  for (std::uint32_t i = 0; i < rows.size(); ++i)
    rows[i].target = {.event = rows[i].target.event,
                      .isGroup = true,
                      .field = "group",
                      .group = std::make_shared<const EventGroup>(EventGroup{rows[i].title(), partOf, {i}})};
  std::erase_if(rows, [](const LineRow& row) { return row.kernels == 0; });
  std::ranges::stable_sort(rows, std::greater<>(), &LineRow::time);
  return rows;
}

std::string describeLines(const TraceSet& traces, const std::vector<LineRow>& rows, const Job& job) {
  if (std::ranges::any_of(traces.ids(), [&](TraceId id) { return sourceLinesOf(traces[id], job).hasFirstLines; }))
    return "PyTorch's profiler gives the line at which a function begins. For the line of each call, use warpline "
           "record.";
  if (rows.empty() || std::ranges::any_of(rows, [](const LineRow& row) { return row.frame.line > 0; })) return {};
  return "The stacks have no lines of your own code. Compile it with -g, and use warpline record.";
}

}  // namespace

TablePtr lineTable(const ReportRequest& request, const Job& job) {
  using enum ColumnType;
  using L = const LineRow&;
  const TraceSet& traces = *request.traces;
  const bool hasStacks =
      std::ranges::any_of(traces.ids(), [&](TraceId id) { return EventStacks(traces[id], job).hasAny(); });
  std::vector<LineRow> rows = hasStacks ? lineRows(request, job) : std::vector<LineRow>();
  std::string note =
      hasStacks ? describeLines(traces, rows, job) : "The trace has no stacks. " + std::string(kHowToRecordStacks);
  warpline::Duration total;
  for (const LineRow& row : rows) total = addSaturating(total, row.time);
  const auto heaviest = [keep = request.traces](L l) {
    return std::string(
        keep->shortName(std::ranges::max_element(l.names, {}, [](const auto& entry) { return entry.second; })->first));
  };
  return makeTable<LineRow>(
      {
          {{"place", "Line", Name, Shown::ForPeople, "The innermost frame of your own code"},
           [](L l) { return l.title(); }},
          {{"source_file", "File", Text, Shown::OnRequest}, [](L l) { return textOr(l.frame.file); }},
          {{"line", "Line number", Id, Shown::OnRequest},
           [](L l) { return l.frame.line > 0 ? known(l.frame.line) : Value(); }},
          {{"function", "Function", Name}, [](L l) { return textOr(l.frame.function); }},
          {{"share_percent", "Of kernel time", Share}, [total](L l) { return percentOf(l.time, total); }},
          {{"kernel_time_ns", "Time", Duration}, [](L l) { return l.time.ns; }},
          {{"kernels", "Kernels", Count}, [](L l) { return l.kernels; }},
          {{"heaviest_kernel", "Heaviest kernel", Name}, heaviest},
      },
      std::move(rows), std::move(note));
}

Report lineReport() {
  return {.command = "stats",
          .by = "line",
          .tabulate = lineTable,
          .tab = ReportTab{.id = "lines", .title = "Lines", .isOffered = [](const TraceSet& traces) {
                             return std::ranges::any_of(
                                 traces.ids(), [&](TraceId id) { return EventStacks(traces[id], Job()).hasAny(); });
                           }}};
}

}  // namespace warpline
