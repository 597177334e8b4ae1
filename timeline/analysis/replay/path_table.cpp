#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "timeline/analysis/replay/critical_path.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct PathRow {
  PathKind kind = PathKind::Unknown;
  /// Empty in the row of a whole kind.
  std::string_view name;
  Duration total;
  Duration inferred;
  std::int64_t count = 0;
  const PathSegment* longest = nullptr;
  RowTarget target;
  std::optional<std::size_t> parent;

  void add(const PathRow& more) {
    kind = more.kind;
    total += more.total;
    inferred += more.inferred;
    count += more.count;
    if (longest == nullptr || more.longest->span.length() > longest->span.length()) longest = more.longest;
  }
};

enum class PathGrouping : std::uint8_t { Kind, Name, Segment, Tree };

PathRow rowOf(const PathSegment& segment) {
  return {segment.kind, {}, segment.span.length(), segment.isInferred ? segment.span.length() : Duration(), 1,
          &segment};
}

template <typename Rows>
std::vector<PathRow> byTotal(const Rows& merged) {
  std::vector<PathRow> rows;
  rows.reserve(merged.size());
  for (const auto& entry : merged) rows.push_back(entry.second);
  std::ranges::stable_sort(rows, std::greater<>(), &PathRow::total);
  return rows;
}

std::vector<PathRow> rowsByName(const TraceSet& traces, const CriticalPath& path) {
  std::unordered_map<std::uint64_t, PathRow> byId;
  for (const PathSegment& segment : path.segments) {
    const SharedName name = segment.event.event == EventId::None ? SharedName::None : traces.nameOf(segment.event);
    byId[std::uint64_t{indexOf(name)} << 8 | indexOf(segment.kind)].add(rowOf(segment));
  }
  std::map<std::pair<PathKind, std::string_view>, PathRow> merged;
  for (const auto& [key, row] : std::map(byId.begin(), byId.end())) {
    const std::string_view name = nameOf(traces, *row.longest);
    merged.try_emplace({row.kind, name}, PathRow{.name = name}).first->second.add(row);
  }
  return byTotal(merged);
}

std::vector<PathRow> pathRows(const TraceSet& traces, const CriticalPath& path, PathGrouping grouping) {
  std::vector<PathRow> rows;
  if (grouping == PathGrouping::Segment) {
    rows.reserve(path.segments.size());
    for (const PathSegment& segment : path.segments) rows.emplace_back(rowOf(segment)).name = nameOf(traces, segment);
    std::ranges::stable_sort(rows, std::greater<>(), &PathRow::total);
    return rows;
  }
  std::vector<PathRow> names = rowsByName(traces, path);
  if (grouping == PathGrouping::Name) return names;
  std::map<PathKind, PathRow> kinds;
  for (const PathRow& row : names) kinds[row.kind].add(row);
  rows = byTotal(kinds);
  if (grouping == PathGrouping::Kind) return rows;
  for (PathRow& row : names) {
    row.parent = std::ranges::find(rows, row.kind, &PathRow::kind) - rows.begin();
    rows.push_back(row);
  }
  return rows;
}

template <PathGrouping Grouping>
TablePtr pathTable(const ReportRequest& request, const Job& job) {
  const PathPtr path = criticalPathOf(request, GraphSize::Full, job);
  const Duration length = path->graph->span().length();
  std::vector<PathRow> rows = pathRows(*request.traces, *path, Grouping);
  for (PathRow& row : rows) {
    const bool isOwnTime = !row.name.empty() && row.kind != PathKind::Host && row.kind != PathKind::Queue &&
                           row.kind != PathKind::Unknown && row.longest->event.event != EventId::None;
    row.target = isOwnTime ? RowTarget{row.longest->event} : RowTarget{.span = row.longest->span};
  }
  using enum ColumnType;
  using R = const PathRow&;
  const auto kindOf = [](R r) { return std::string(kPathKindKeys.at(indexOf(r.kind))); };
  constexpr Shown kOfSegments = Grouping == PathGrouping::Segment ? Shown::Everywhere : Shown::WhenChosen;
  std::vector<Field<PathRow>> fields{
      {{"name", "On the path", Name},
       [kindOf, keep = request.traces](R r) { return r.name.empty() ? kindOf(r) : std::string(r.name); }},
      {{"kind", "Kind", Text,
        Grouping == PathGrouping::Kind || Grouping == PathGrouping::Tree ? Shown::OnRequest : Shown::Everywhere},
       kindOf},
      {{"share_percent", "Of the path", Share}, [length](R r) { return percentOf(r.total, length); }},
      {{"total_ns", "Time", ColumnType::Duration}, [](R r) { return r.total.ns; }},
      {{"count", "Times", Count}, [](R r) { return r.count; }},
      {{"inferred_ns", "Inferred", ColumnType::Duration, Shown::Everywhere,
        "Of its time, that on edges which the trace does not record", Emphasis::Dim},
       [](R r) { return r.inferred.ns; }},
      {{"start_ns", "Start", ColumnType::Time, kOfSegments}, [path](R r) { return r.longest->span.start.ns; }},
      {{"rank", "Rank", Id, kOfSegments},
       [traces = request.traces](R r) { return known((*traces)[r.longest->event.trace].facts().rank); }},
  };
  std::vector<std::string> notes{
      fmt::format("The path takes {}. Only what is on it holds up the end.", formatDuration(length))};
  if (std::string why = whyUnreliable(*path->graph); !why.empty()) notes.push_back(std::move(why));
  std::ranges::move(notesOn(*path->graph), std::back_inserter(notes));
  return makeTable(std::move(fields), std::move(rows), joined(notes, " "));
}

}  // namespace

Report pathReport() {
  return {.command = "path",
          .by = "kind",
          .summary = "The critical path: the chain of events that the run waited for",
          .tabulate = pathTable<PathGrouping::Kind>,
          .tab = ReportTab{.id = "path",
                           .title = "Critical path",
                           .keys = "Ctrl+Shift+X",
                           .tabulate = pathTable<PathGrouping::Tree>,
                           .isOffered = hasEventsOn<RowKind::Stream>},
          .isJudgment = true};
}

Report pathNameReport() {
  return {.command = "path", .by = "name", .tabulate = pathTable<PathGrouping::Name>, .isJudgment = true};
}

Report pathSegmentReport() {
  return {.command = "path", .by = "segment", .tabulate = pathTable<PathGrouping::Segment>, .isJudgment = true};
}

}  // namespace warpline
