#include <fmt/format.h>

#include <set>

#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/manual.h"
#include "tests/support/ranks.h"
#include "tests/support/scene.h"
#include "tests/support/traces.h"
#include "timeline/analysis/launches/launch_groups.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/base/text.h"
#include "timeline/table/arrangement.h"
#include "timeline/table/event_facts.h"
#include "timeline/table/event_fields.h"
#include "timeline/table/field_catalog.h"
#include "timeline/table/field_sample.h"
#include "timeline/table/field_sources.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("the manual lists every field as the catalog describes it") {
  std::vector<ManualRow> rows{{"Key, and short names for a search", "Meaning"}};
  std::set<std::string_view> keys;
  for (const EventField& field : builtInFields()) {
    CHECK(keys.insert(field.info.key).second);
    std::string names = fmt::format("`{}`", field.info.key);
    for (const std::string_view alias : field.aliases) names += fmt::format(", `{}`", alias);
    rows.push_back({names, std::string(field.info.help)});
  }
  checkManualTable("fields.md", rows);
}

TEST_CASE("a field's value follows from what it says it depends on") {
  const ReportRequest request{GENERATE(false, true) ? realRanks() : open(dataFile("contexts.sqlite"))};
  const TraceSet& traces = *request.traces;
  for (const EventField& field : FieldCatalog::of(traces).all()) {
    CAPTURE(field.info.key);
    FieldMemo<Value> remembered(request, field, [](const Value& value) { return value; });
    int wrong = 0;
    for (const TraceId id : traces.ids()) {
      for (std::size_t i = 0; i < traces[id].eventCount(); i += 7) {
        const EventRef event{id, idAt<EventId>(i)};
        if (field.kinds.contains(traces.kindOf(event)) && remembered(event) != field.value({request, event})) ++wrong;
      }
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("launches sort by every column as their cells compare") {
  const TablePtr table = launchTable({realRanks()}, Job());
  REQUIRE(table->findColumn("args.In msg nelems"));
  for (std::size_t column = 0; column < table->columns().size(); ++column) {
    const ColumnInfo& info = table->columns()[column];
    CAPTURE(info.key);
    const Arrangement sorted(*table, {column, true}, Job());
    std::vector<std::pair<std::optional<double>, std::string>> keys;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      const Value value = table->cell(sorted[i], column);
      keys.emplace_back(isNumeric(info.type) ? numberOf(value) : std::nullopt,
                        isNumeric(info.type) ? "" : collationKey(displayText(value, info.type)));
    }
    CHECK(std::ranges::is_sorted(keys, std::greater<>()));
  }
}

TEST_CASE("the panel and the tooltip say what the catalog has of an event") {
  const ReportRequest request{stage([](Scene& scene) {
    Launch shape = shapeOf(64);
    shape.sharedBytes = 3072;
    shape.dynamicSharedBytes = 1024;
    shape.localBytes = 48;
    scene.kernel({10, 2010}, {.shape = shape});
    scene.copy({3000, 3002}, 4096, MemoryKind::Pageable);
    scene.streamWait(4000, 9);
  })};
  const auto panel = [&](std::string_view name) {
    std::string text;
    for (const Fact& fact : factsOf(request, eventNamed(request.traces, name)))
      text += fact.label + ": " + fact.value + (fact.link ? " ->" : "") + "\n";
    return text;
  };
  CHECK(panel("work") ==
        "Duration: 2.000 000 ms\nQueued for: 1.00 µs\nGrid: 64\nBlock: 256\nRegisters per thread: 32, and 48 B of "
        "local memory\nShared memory: "
        "2,048 B static + 1,024 B dynamic\n"
        "Start: 0.000 010 000 s\nEnd: 0.002 010 000 s\nGPU: 0\nContext: 1\nStream: "
        "7\nCorrelation id: 1\nLaunched by: cudaLaunchKernel ->\n");
  CHECK_THAT(panel("cudaLaunchKernel"), mentions("Process: 1\nThread: 1\nCorrelation id: 1\nOn the GPU: work ->\n"));
  CHECK_THAT(panel("Memcpy HtoD"),
             mentions("Size: 4,096 B\nBandwidth: 2.05 GB/s\nFrom: pageable memory\nTo: device memory\n"));
  CHECK_THAT(panel("Stream wait event"), mentions("Stream: 7\nWaits for event: 1\nWaits for stream: 9\n"));
  CHECK(tooltipOf(request, eventNamed(request.traces, "work")) ==
        "grid 64, block 256, 32 registers, 48 B of local memory, 100% theoretical occupancy");
  CHECK(tooltipOf(request, eventNamed(request.traces, "Memcpy HtoD")) == "2.05 GB/s");
}

TEST_CASE("the panel lists arguments in the file's order, and leaves a stack to its own section") {
  const ReportRequest request{
      open(writeFile(R"([{"ph":"i","name":"m","ts":1,"args":{"z":1234567,"Call stack":"f;g","a":null}}])"))};
  Texts lines;
  for (const Fact& fact : factsOf(request, eventNamed(request.traces, "m")))
    lines.push_back(fact.label + "=" + fact.value);
  CHECK_THAT(joined(lines, " "), mentions("z=1234567 a=null"));
}

TEST_CASE("grouping by a field that differs for every launch keeps all the time, and a sample stands for it") {
  constexpr std::int64_t kLaunches = kMostLaunchGroups + 50;
  const ReportRequest request{build([](TraceBuilder& builder) {
    const RowId thread = builder.rows().thread(builder.rows().process(1, 1), 1);
    for (std::int64_t i = 1; i <= kLaunches; ++i) addLaunch(builder, thread, i * 100, 10);
  })};
  const FieldCatalog& catalog = FieldCatalog::of(*request.traces);
  const TablePtr table = launchGroupTable(request, *catalog.find("start"), Job());
  CHECK(table->rowCount() == kMostLaunchGroups + 1);
  CHECK(sumOf(table, "total_ns") == 10 * kLaunches);
  CHECK(table->cell(0, table->findColumn("count").value()) == Value(std::int64_t{50}));
  CHECK_THAT(table->note(), mentions("more than 100,000 values"));

  const std::vector<WeightedValue> sample = sampleKernels(request, *catalog.find("stream"));
  Duration weight;
  for (const WeightedValue& one : sample) weight += one.weight;
  CHECK(sample.size() < 10'000);
  CHECK(weight.real() == Approx(10 * kLaunches).epsilon(0.05));
}
