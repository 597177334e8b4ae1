#include "views/session/view_state.h"

#include <nlohmann/json.hpp>

namespace warpline {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kViewStateVersion = 1;

std::int64_t pidOf(const Trace& trace, const Row& row) {
  return row.kind == RowKind::Context && row.process != RowId::None ? trace.row(row.process).number : kUnknown;
}

Json stepOf(const Trace& trace, RowId id) {
  const Row& row = trace.row(id);
  Json step{{"kind", infoOf(row.kind).key}, {"id", row.number}, {"name", trace.fullName(row.label)}};
  if (pidOf(trace, row) != kUnknown) step["pid"] = pidOf(trace, row);
  return step;
}

Json toJson(const TraceSet& traces, const LineKey& key) {
  const Trace& trace = traces[key.row.trace];
  Json path = Json::array();
  for (RowId id = key.row.row; id != kRootRow; id = trace.row(id).parent) path.insert(path.begin(), stepOf(trace, id));
  Json line{{"file", indexOf(key.row.trace)}, {"path", path}};
  if (key.role == LineRole::Projection) line["projected_ranges"] = true;
  if (key.role == LineRole::Idle) line["idle"] = true;
  if (key.role == LineRole::Kernel) line["kernel"] = trace.fullName(key.kernel);
  return line;
}

/// The best match among a row's children. Processes and threads get other ids in each run, so a name counts for more.
RowId findChild(const Trace& trace, RowId parent, const Json& step) {
  const auto kind = step.at("kind").get<std::string>();
  const auto name = step.at("name").get<std::string>();
  const auto number = step.at("id").get<std::int64_t>();
  const auto pid = step.value<std::int64_t>("pid", kUnknown);
  RowId best = RowId::None;
  int bestScore = 0;
  int candidates = 0;
  for (const RowId id : trace.children(parent)) {
    const Row& row = trace.row(id);
    if (infoOf(row.kind).key != kind) continue;
    const bool sameName = trace.fullName(row.label) == name;
    const bool sameNumber = row.number == number && (number != kUnknown || sameName);
    const int score =
        (sameName && !name.empty() ? 8 : 0) + (sameNumber ? 4 : 0) + (sameName && row.kind == RowKind::Process ? 2 : 0);
    const int total = score + (score > 0 && pidOf(trace, row) == pid ? 1 : 0);
    if (total == bestScore) ++candidates;
    if (total <= bestScore) continue;
    best = id;
    bestScore = total;
    candidates = 1;
  }
  return candidates == 1 ? best : RowId::None;
}

std::optional<LineKey> findLine(const TraceSet& traces, const Json& line) {
  const auto file = line.at("file").get<std::size_t>();
  if (file >= traces.size()) return std::nullopt;
  LineKey key{{idAt<TraceId>(file), kRootRow}};
  const Trace& trace = traces[key.row.trace];
  for (const Json& step : line.at("path")) {
    key.row.row = findChild(trace, key.row.row, step);
    if (key.row.row == RowId::None) return std::nullopt;
  }
  if (line.value("projected_ranges", false)) key.role = LineRole::Projection;
  if (line.value("idle", false) && trace.row(key.row.row).kind == RowKind::Gpu) key.role = LineRole::Idle;
  if (!line.contains("kernel")) return key;
  const auto kernel = line.at("kernel").get<std::string>();
  for (std::size_t i = 0; i < trace.nameCount(); ++i) {
    const auto name = idAt<NameId>(i);
    if (isGpuWork(trace.kindOf(name)) && trace.fullName(name) == kernel)
      return LineKey{key.row, LineRole::Kernel, name};
  }
  return std::nullopt;
}

Json toJson(TimeRange range) { return {{"start_ns", range.start.ns}, {"end_ns", range.end.ns}}; }

TimeRange rangeOf(const Json& json) {
  const TimeRange range{{json.at("start_ns").get<std::int64_t>()}, {json.at("end_ns").get<std::int64_t>()}};
  if (!kAllTime.contains(range.start) || !kAllTime.contains(range.end) || range.end < range.start)
    throw InputError("a time is not valid");
  return range;
}

/// By its time and name, since an export gives events other ids.
Json eventToJson(const TraceSet& traces, EventRef event) {
  Json json = toJson(traces.spanOf(event));
  json["file"] = indexOf(event.trace);
  json["name"] = traces.fullName(traces.nameOf(event));
  return json;
}

std::optional<EventRef> findEvent(const TraceSet& traces, const Json& json) {
  const auto file = json.at("file").get<std::size_t>();
  if (file >= traces.size()) return std::nullopt;
  const auto id = idAt<TraceId>(file);
  const auto name = json.at("name").get<std::string>();
  const TimeRange span = traces.clock(id).toLocal(rangeOf(json));
  // Clocks that are fitted anew may differ a little.
  constexpr Duration kTolerance = kMicrosecond * 100;
  std::optional<EventRef> best;
  std::int64_t least = kTolerance.ns;
  for (const Lane lane : traces[id].storedLanes()) {
    const IndexRange near = lane.startingIn({span.start - kTolerance, span.start + kTolerance});
    for (std::uint32_t i = near.first; i < near.last; ++i) {
      const std::int64_t distance = std::abs((lane.start(i) - span.start).ns);
      if (distance >= least || traces[id].fullName(lane.name(i)) != name) continue;
      best = {id, lane.eventAt(i)};
      least = distance;
    }
  }
  return best;
}

/// One entry for each line that the user has changed.
Json rowsToJson(const TraceSet& traces, const RowChoices& rows) {
  std::map<LineKey, Json> lines;
  for (const auto& [key, isOpen] : rows.open) lines[key]["open"] = isOpen;
  for (const auto& [key, height] : rows.heights) lines[key]["height"] = height;
  for (const LineKey& key : rows.hidden) lines[key]["hidden"] = true;
  if (rows.only) lines[*rows.only]["only"] = true;
  for (std::size_t i = 0; i < rows.pinned.size(); ++i) lines[rows.pinned[i]]["pinned"] = i;
  for (const auto& [row, count] : rows.unfolded) lines[{row}]["unfolded"] = count;
  for (const RowRef row : rows.byKernel) lines[{row}]["by_kernel"] = true;
  for (const auto& [row, children] : rows.order) {
    // Only as far as the order differs from the usual one, which spares writing thousands of threads.
    const std::vector<RowId> usual = orderedChildren(traces[row.trace], row, {});
    const auto end = std::mismatch(children.rbegin(), children.rend(), usual.rbegin(), usual.rend()).first.base();
    for (auto child = children.begin(); child != end; ++child)
      lines[{row}]["order"].push_back(stepOf(traces[row.trace], *child));
  }
  Json list = Json::array();
  for (const auto& [key, choices] : lines) list.emplace_back(toJson(traces, key)).update(choices);
  return list;
}

std::vector<RowId> orderFrom(const Trace& trace, RowRef parent, const Json& steps) {
  std::vector<RowId> order = orderedChildren(trace, parent, {});
  auto next = order.begin();
  for (const Json& step : steps) {
    const auto found = std::find(next, order.end(), findChild(trace, parent.row, step));
    if (found != order.end()) std::rotate(next++, found, found + 1);
  }
  return order;
}

RowChoices rowsFromJson(const TraceSet& traces, const Json& list, std::vector<std::string>& absent) {
  RowChoices rows;
  std::map<std::size_t, LineKey> pinned;
  for (const Json& line : list) {
    const std::optional<LineKey> key = findLine(traces, line);
    if (!key) {
      absent.push_back(line.dump());
      continue;
    }
    if (line.contains("order")) rows.order[key->row] = orderFrom(traces[key->row.trace], key->row, line["order"]);
    if (key->row.row == kRootRow) continue;
    if (line.contains("open")) rows.open[*key] = line["open"].get<bool>();
    if (line.contains("height"))
      rows.heights[*key] = std::clamp(line["height"].get<int>(), kShortestLine, kTallestLine);
    if (line.value("hidden", false)) rows.hidden.insert(*key);
    if (line.value("only", false)) rows.only = key;
    if (line.contains("pinned")) pinned[line["pinned"].get<std::size_t>()] = *key;
    if (line.contains("unfolded")) rows.unfolded[key->row] = line["unfolded"].get<std::size_t>();
    if (line.value("by_kernel", false)) rows.byKernel.insert(key->row);
  }
  for (const auto& [position, key] : pinned) rows.pinned.push_back(key);
  return rows;
}

}  // namespace

std::string toJson(const TraceSet& traces, const ViewState& state, FilePaths paths) {
  Json json{{"version", kViewStateVersion}, {"files", Json::array()}, {"bookmarks", Json::array()}};
  for (const TraceId id : traces.ids()) {
    if (paths == FilePaths::Written) json["files"].push_back(traces.path(id));
  }
  for (const Bookmark& bookmark : state.bookmarks)
    json["bookmarks"].emplace_back(toJson(bookmark.span))["note"] = bookmark.note;
  if (state.seenSharedView) json["seen_shared_view"] = *state.seenSharedView;
  if (state.view) json["view"] = toJson(*state.view);
  if (state.assumedGpu) json["assumed_capability"] = toString(*state.assumedGpu);
  if (state.selected) json["selected"] = eventToJson(traces, *state.selected);
  if (state.selectedTime) json["selected_time"] = toJson(*state.selectedTime);
  json["rows"] = rowsToJson(traces, state.rows);
  for (const std::string& line : state.absentRows) json["rows"].push_back(Json::parse(line));
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::optional<ViewState> sharedViewOf(const TraceSet& traces) {
  if (traces.size() == 0 || traces.isComparison() || traces.members().back().path != traces.path(TraceId{}))
    return std::nullopt;
  const std::string_view json = traces[TraceId{}].sharedView();
  return json.empty() ? std::nullopt : std::optional(viewStateFromJson(traces, json));
}

ViewState viewStateFromJson(const TraceSet& traces, std::string_view json) {
  try {
    const Json root = Json::parse(json);
    if (root.at("version").get<int>() > kViewStateVersion) throw NewerViewState();
    ViewState state;
    state.rows = rowsFromJson(traces, root.at("rows"), state.absentRows);
    if (root.contains("seen_shared_view")) state.seenSharedView = root["seen_shared_view"].get<std::uint64_t>();
    if (root.contains("view")) state.view = rangeOf(root["view"]);
    if (root.contains("selected")) state.selected = findEvent(traces, root["selected"]);
    if (root.contains("selected_time")) state.selectedTime = rangeOf(root["selected_time"]);
    state.assumedGpu = parseCapability(root.value("assumed_capability", ""));
    return state;
  } catch (const Json::exception& error) {
    throw InputError(error.what());
  }
}

}  // namespace warpline
