#include <numeric>

#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "tests/support/traces.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/analysis/statistics/call_stats.h"
#include "timeline/analysis/statistics/kernel_profile.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/statistics/memory_stats.h"
#include "timeline/analysis/statistics/range_stats.h"
#include "timeline/analysis/summary/trace_info.h"
#include "timeline/query/range_projection.h"
#include "timeline/table/arrangement.h"
#include "timeline/table/table_writer.h"

using namespace warpline;
using namespace warpline::test;

namespace {

using Pair = std::pair<std::int64_t, std::int64_t>;

Pair countAndTime(const TablePtr& table, std::string_view name = {}) {
  return {sumOf(table, "count", name), sumOf(table, "total_ns", name)};
}
Pair credited(const TablePtr& table, std::string_view name) {
  return {sumOf(table, "kernels", name), sumOf(table, "kernel_time_ns", name)};
}

void addRange(TraceBuilder& b, RowId thread, const char* name, std::int64_t start, std::int64_t end) {
  b.add(b.rows().track(thread, RowKind::Ranges), {{start}, {end}, b.name(EventKind::Range, name)});
}

}  // namespace

TEST_CASE("API, memory and range totals are those of nsys stats 2026.1") {
  const auto [file, api, ranges, toDevice, bytes] = GENERATE(table<const char*, Pair, Pair, Pair, std::int64_t>(
      {{"contexts.sqlite", {1100, 559906737}, {164, 232167703}, {2, 1663188}, 343932928},
       {"train_b16.sqlite", {12485, 812429769}, {64, 7474093522}, {83, 51858966}, 2033263496},
       {"stalls.sqlite", {5744, 374463887}, {7, 188803919}, {15, 88517328}, 1006632960}}));
  const ReportRequest request{open(dataFile(file))};
  CHECK(countAndTime(apiTable(request, Job())) == api);
  CHECK(countAndTime(rangeTable(request, Job())) == ranges);
  CHECK(countAndTime(rangeTree(request, Job())) == ranges);
  CHECK(countAndTime(memoryTable(request, Job()), "HtoD") == toDevice);
  CHECK(sumOf(memoryTable(request, Job()), "bytes") == bytes);
}

TEST_CASE("backward is credited with the kernels that the autograd thread launches") {
  const Traces traces = open(dataFile("train_b16.sqlite"));
  const Pair backward{2368, 58136866};
  CHECK(credited(rangeTable({traces}, Job()), "backward") == backward);
  CHECK(credited(rangeTree({traces}, Job()), "backward") == backward);
  CHECK(countAndTime(kernelTable({traces, {.rangeName = "backward"}}, Job())) == backward);
  CHECK(launchTable({traces, {.rangeName = "backward"}}, Job())->rowCount() == 2368);
}

TEST_CASE("a helper's launch belongs to the one thread with a range open, and to none where there are two") {
  const Traces traces = build([](TraceBuilder& b) {
    const auto thread = [&](int id) { return b.rows().thread(b.rows().process(1, 1), id); };
    addRange(b, thread(1), "first", 1000, 3000);
    addRange(b, thread(1), "first", 1200, 1800);
    addRange(b, thread(2), "second", 2000, 4000);
    for (const int start : {500, 1500, 2500, 3500}) addLaunch(b, thread(3), start, start / 100);
    addLaunch(b, thread(2), 2600, 1000);
  });
  const TablePtr table = rangeTable({traces}, Job());
  CHECK(credited(table, "first") == Pair{1, 15});
  CHECK(credited(table, "second") == Pair{2, 1035});
  CHECK(sumOf(table, "self_ns", "first") == 2000);
  std::vector<ProjectedRange> projected;
  projectRanges(only(traces), kAllTime, Job(),
                [&](RowId /*context*/, const ProjectedRange& range) { projected.push_back(range); });
  REQUIRE(projected.size() == 3);
  CHECK(projected.back().span == TimeRange{{2700}, {3700}});
}

TEST_CASE("scopes take events by start or row, and clip busy time") {
  const Traces traces = open(dataFile("contexts.sqlite"));
  CHECK(countAndTime(kernelTable({traces, {.time = {{1060000000}, {1100000000}}}}, Job())) == Pair{117, 7730792});
  CHECK(countAndTime(configurationTable({traces, {.context = 3}}, Job())) == Pair{151, 7909380});
  CHECK(sumOf(apiTable({traces, {.context = 1}}, Job()), "count", "cudaLaunchKernel") == 1);
  const Time start = traces->spanOf(eventNamed(traces, "warm_up")).start;
  const Totals inside = totalsOf({traces, {.time = {start + Duration{100}, start + Duration{300}}}}, Job());
  CHECK(Pair(inside.kernels, inside.kernelBusy.ns) == Pair{0, 200});
  CHECK_THROWS_WITH(checkScope(*traces, {.stream = 99}), mentions("no stream 99"));
}

TEST_CASE("several traces share names and a clock, but never ids") {
  const Traces first = open(dataFile("contexts.sqlite"));
  const Traces second = open(dataFile("graph_level.sqlite"));
  const auto held = [](const Traces& traces) { return std::shared_ptr<const Trace>(traces, &only(traces)); };
  const ClockMap later{kSecond * 10, 1e-6, {}};
  const auto both =
      std::make_shared<const TraceSet>(std::vector<OpenTrace>{{held(first), "a", {}}, {held(second), "b", later}});
  CHECK(countAndTime(kernelTable({both}, Job()), "sph::density<96, float>") == Pair{48, 11141998 + 2199983});
  CHECK(totalsOf({both}, Job()).contextsWithKernels == 6);
  CHECK(launchTable({both, {.time = {Time{} + kSecond * 5, kAllTime.end}}}, Job())->rowCount() == 50);
  CHECK(later.toShared(Time{} + kSecond) == Time{11'000'001'000});
  CHECK(later.toLocal(Time{11'000'001'000}) == Time{} + kSecond);
}

TEST_CASE("a cost for each block is fitted only where the line is good") {
  const auto fit = [](auto durationOf) {
    const Traces traces = build([&](TraceBuilder& b) {
      for (int i = 1; i <= 30; ++i)
        addLaunch(b, b.rows().thread(b.rows().process(1, 1), 1), 100000 * i, durationOf(i), 10 * i);
    });
    return profileKernel({traces}, traces->nameOf(eventNamed(traces, "work")), Job()).cost;
  };
  const CostFit line = fit([](int i) { return 2000 + 70 * i; }).value();
  CHECK(line.fixed == Approx(2000));
  CHECK(line.perBlock == Approx(7));
  CHECK_FALSE(fit([](int i) { return 2000 + i % 2 * 1000 + i; }));
}

TEST_CASE("a tree sorts among siblings, and a filter opens the way to what it finds") {
  const TablePtr table = rangeTree({open(dataFile("train_b16.sqlite"))}, Job());
  const auto names = [&](const ArrangeOptions& options) {
    const Arrangement arrangement(*table, options, Job());
    std::string text;
    for (std::size_t i = 0; i < arrangement.size(); ++i)
      text += std::get<std::string>(table->cell(arrangement[i], 0)) + " ";
    return text;
  };
  CHECK(names({.filter = "BACK"}) == "train_step backward ");
  const std::size_t step = Arrangement(*table, {.filter = "train"}, Job())[0];
  CHECK(names({table->findColumn("kernel_time_ns"), true, "train", {step}}) ==
        "train_step backward forward optimizer load ");
}

TEST_CASE("launches sort by any column as a plain stable sort of their cells does") {
  const TablePtr table = launchTable({open(dataFile("train_b16.sqlite"))}, Job());
  const std::size_t column = table
                                 ->findColumn(GENERATE("duration_ns", "start_ns", "queued_ns", "stream", "registers",
                                                       "waves", "grid_occupancy_percent", "limited_by"))
                                 .value();
  const bool descending = GENERATE(false, true);
  const auto keyOf = [&](std::size_t row) {
    const Value value = table->cell(row, column);
    const std::string text = isNumeric(table->columns()[column].type) ? "" : displayText(value, ColumnType::Text);
    const auto* whole = std::get_if<std::int64_t>(&value);
    const auto* real = std::get_if<double>(&value);
    const bool isKnown = whole != nullptr || real != nullptr || !text.empty();
    return std::tuple(isKnown == descending,
                      (whole != nullptr ? static_cast<double>(*whole) : 0) + (real != nullptr ? *real : 0), text);
  };
  std::vector<std::size_t> expected(table->rowCount());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(
      expected, [&](std::size_t a, std::size_t b) { return descending ? keyOf(b) < keyOf(a) : keyOf(a) < keyOf(b); });
  const Arrangement arrangement(*table, {column, descending}, Job());
  std::vector<std::size_t> got(arrangement.size());
  for (std::size_t i = 0; i < got.size(); ++i) got[i] = arrangement[i];
  CHECK((got == expected));
}

TEST_CASE("CSV keeps names that look like formulas as text, and numbers exact") {
  using Entry = std::pair<std::string, std::int64_t>;
  const TablePtr table = makeTable<Entry>({{{"name", "Name"}, [](const Entry& e) { return e.first; }},
                                           {{"ns", "Time", ColumnType::Time}, [](const Entry& e) { return e.second; }}},
                                          {{"=1+1", -5}, {"@a,\"b\"", 1790857026000000123}, {"+x", 0}, {"-y", 0}});
  std::string text;
  writeTable(
      *table, wholeTable(*table, TableFormat::Csv), TableFormat::Csv, [&](std::string_view piece) { text += piece; },
      Job());
  CHECK(text == "name,ns\n'=1+1,-5\n\"'@a,\"\"b\"\"\",1790857026000000123\n'+x,0\n'-y,0\n");
}

TEST_CASE("a range's own time leaves out children that start after the scope") {
  const Traces traces = stage([](Scene& scene) {
    scene.range({0, 1000}, "outer");
    for (const std::int64_t at : {100, 500, 800}) scene.range({at, at + 100}, "inner");
  });
  const Time end{GENERATE(50'000, 400'000, 2'000'000)};
  CHECK(sumOf(rangeTable({traces, {.time = {kAllTime.start, end}}}, Job()), "self_ns", "outer") == 700'000);
}
