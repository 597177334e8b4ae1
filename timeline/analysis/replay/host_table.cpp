#include <algorithm>
#include <map>

#include "timeline/analysis/replay/path_stacks.h"
#include "timeline/query/host_functions.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct HostRow {
  HostFunction all;
  /// It has no time for a function that is not on the path.
  HostFunction onPath;
  RowTarget target;

  /// The part that the line and the callee are taken from.
  [[nodiscard]] const HostFunction& telling() const { return onPath.time.ns > 0 ? onPath : all; }
};

std::vector<HostRow> hostRows(const ReportRequest& request, const PathPtr& path, const Job& job) {
  HostFunctions all;
  HostFunctions onPath;
  forEachStackIn(request, job, std::bind_front(&HostFunctions::add, &all));
  if (path) forEachStackOn(*request.traces, path->segments, job, std::bind_front(&HostFunctions::add, &onPath));
  std::map<std::pair<std::string_view, std::string_view>, HostFunction> critical;
  for (const HostFunction& function : onPath.list()) critical[functionOf(function.frame)] = function;
  std::vector<HostRow> rows;
  for (const HostFunction& function : all.list()) {
    HostRow& row = rows.emplace_back(HostRow{function, critical[functionOf(function.frame)]});
    row.target = {row.telling().example};
  }
  // A thread that only waits for work has much time, and is of no interest.
  std::ranges::stable_sort(rows, std::greater<>(), [](const HostRow& row) {
    return std::pair(row.onPath.time, row.all.time - row.all.timeOf(ThreadActivity::Asleep));
  });
  return rows;
}

std::string noteOnHost(const TraceSet& traces, bool hasPath) {
  if (!hasHostStacks(traces)) return std::string(kNoHostDetail);
  std::string note = "Time goes to the innermost frame of your own code.";
  if (!hasEventsOn<RowKind::Samples>(traces)) note += " PyTorch's profiler gives the line at which a function begins.";
  if (!hasPath) note += " There is no critical path, so the functions are in the order of their time awake.";
  return note;
}

TablePtr hostTable(const ReportRequest& request, const Job& job) {
  using enum ColumnType;
  using R = const HostRow&;
  const PathPtr path = hasHostStacks(*request.traces) ? pathForHost(request, job) : nullptr;
  const warpline::Duration length = path ? path->graph->span().length() : warpline::Duration();
  const bool isSampled = hasEventsOn<RowKind::Samples>(*request.traces);
  const auto timeIn = [isSampled](ThreadActivity activity) {
    return [=](R r) { return isSampled ? Value(r.all.timeOf(activity).ns) : Value(); };
  };
  return makeTable<HostRow>(
      {
          {{"name", "Function", Name},
           [keep = request.traces](R r) { return std::string(r.all.frame.shortFunction()); }},
          {{"place", "Line", Name, Shown::ForPeople, "Its line with the most time"},
           [](R r) { return r.all.frame.line > 0 ? Value(r.telling().frame.place()) : Value(); }},
          {{"source_file", "File", Text, Shown::OnRequest}, [](R r) { return textOr(r.all.frame.file); }},
          {{"line", "Line number", Id, Shown::OnRequest},
           [](R r) { return r.all.frame.line > 0 ? known(r.telling().frame.line) : Value(); }},
          {{"share_percent", "Of the path", Share},
           [length](R r) { return length.ns > 0 ? Value(percentOf(r.onPath.time, length)) : Value(); }},
          {{"on_path_ns", "On the path", Duration},
           [length](R r) { return length.ns > 0 ? Value(r.onPath.time.ns) : Value(); }},
          {{"total_ns", "Time", Duration, Shown::Everywhere, "On all threads, running or not"},
           [](R r) { return r.all.time.ns; }},
          {{"spent", "Spent", Text}, [](R r) { return textOr(r.telling().describeInside()); }},
          {{"asleep_ns", "Asleep", Duration, Shown::OnRequest}, timeIn(ThreadActivity::Asleep)},
          {{"reading_ns", "Reading files", Duration, Shown::OnRequest}, timeIn(ThreadActivity::Reading)},
          {{"gil_wait_ns", "Waiting for the GIL", Duration, Shown::OnRequest}, timeIn(ThreadActivity::WaitingForGil)},
          {{"garbage_collection_ns", "Collecting garbage", Duration, Shown::OnRequest},
           timeIn(ThreadActivity::CollectingGarbage)},
      },
      hostRows(request, path, job), noteOnHost(*request.traces, path != nullptr));
}

}  // namespace

Report hostReport() {
  return {.command = "host",
          .summary = "The host's functions, by their time on the critical path",
          .tabulate = hostTable,
          .tab = ReportTab{.id = "host", .title = "Host", .isOffered = hasHostStacks},
          .isJudgment = true};
}

}  // namespace warpline
