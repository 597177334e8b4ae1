#include "tests/support/traces.h"

#include <fmt/core.h>

#include "importers/open_trace.h"
#include "timeline/store/store_file.h"
#include "timeline/table/field_catalog.h"

namespace warpline::test {
namespace {

void outlineRow(const Trace& trace, RowId id, std::size_t depth, std::string& text) {
  text += std::string(depth, ' ') + trace.title(id);
  for (const Lane lane : trace.row(id).kind == RowKind::Context ? LaneList() : trace.lanesOf(id)) {
    text += " |";
    for (std::uint32_t i = 0; i < lane.size(); ++i)
      text += fmt::format(" {} {}+{}", trace.shortName(lane.name(i)), lane.start(i).ns, lane.duration(i).ns);
  }
  for (std::uint32_t i = 0; trace.row(id).kind == RowKind::Counter && i < trace.counterOf(id).size(); ++i) {
    text += fmt::format(" {}={}", trace.counterOf(id).time(i).ns, trace.counterOf(id).value(i));
  }
  text += "\n";
  for (const RowId child : trace.children(id)) outlineRow(trace, child, depth + 1, text);
}

}  // namespace

Traces open(const Path& path) {
  Job job;
  return openTraces({path}, {}, job);
}

Traces build(const std::function<void(TraceBuilder&)>& fill, TraceFormat format) {
  TraceBuilder builder(format);
  fill(builder);
  Job job;
  const Path store = newPath();
  builder.finish(store, job);
  return std::make_shared<const TraceSet>(std::vector<OpenTrace>{{openStore(store), store.string(), {}}});
}

Counts diagnostics(const Traces& traces, Severity least) {
  Counts counts;
  for (const Diagnostic& diagnostic : only(traces).diagnostics()) {
    if (infoOf(diagnostic.problem).severity >= least)
      counts[std::string(infoOf(diagnostic.problem).code)] = diagnostic.count;
  }
  return counts;
}

std::string outline(const Traces& traces) {
  std::string text;
  for (const RowId top : only(traces).children(kRootRow)) outlineRow(only(traces), top, 0, text);
  return text;
}

EventRef eventNamed(const Traces& traces, std::string_view name) {
  for (std::size_t i = 0; i < only(traces).eventCount(); ++i) {
    const EventRef event{TraceId{}, idAt<EventId>(i)};
    if (traces->shortName(traces->nameOf(event)) == name) return event;
  }
  throw std::logic_error("no event is named " + std::string(name));
}

std::vector<std::string> attributesOf(const Traces& traces, std::string_view name) {
  std::vector<std::string> texts;
  for (const Attribute& attribute : only(traces).attributes().of(eventNamed(traces, name).event))
    texts.push_back(fmt::format("{} {}={}", "irtls"[indexOf(attribute.type)], only(traces).keyName(attribute.key),
                                exactText(valueOf(attribute))));
  return texts;
}

std::int64_t sumOf(const TablePtr& table, std::string_view key, std::string_view name) {
  std::int64_t sum = 0;
  for (std::size_t row = 0; row < table->rowCount(); ++row) {
    if (name.empty() || std::get<std::string>(table->cell(row, 0)) == name)
      sum += std::get<std::int64_t>(table->cell(row, table->findColumn(key).value()));
  }
  return sum;
}

Texts columnOf(const TablePtr& table, std::string_view key) {
  Texts texts(table->rowCount());
  for (std::size_t row = 0; row < texts.size(); ++row)
    texts[row] = exactText(table->cell(row, table->findColumn(key).value()));
  return texts;
}

void addLaunch(TraceBuilder& builder, RowId thread, std::int64_t start, std::int64_t duration, std::int32_t blocks) {
  RowTree& rows = builder.rows();
  const auto correlation = static_cast<std::uint32_t>(start);
  const NameId name = builder.name(EventKind::Kernel, "work");
  const RowId stream = rows.stream(rows.context(rows.gpu(0), rows[thread].process, 1), 7);
  const Launch launch{.name = name, .gpu = rows[stream].gpu, .grid = {blocks, 1, 1}};
  builder.add(stream, {{start + 100}, {start + 100 + duration}, name, builder.detail(launch), correlation});
  builder.add(rows.track(thread, RowKind::Calls),
              {{start}, {start + 5}, builder.name(EventKind::Call, "cudaLaunchKernel"), 0, correlation});
}

}  // namespace warpline::test
