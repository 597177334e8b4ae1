#include "tests/support/ranks.h"

#include <random>

#include "app/files/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/analysis/diagnosis/diagnosis.h"
#include "timeline/analysis/ranks/clock_fit.h"
#include "timeline/analysis/ranks/rank_table.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/summary/trace_info.h"

using namespace warpline;
using namespace warpline::test;

namespace {

ReportRequest openAll(const std::vector<Path>& given) {
  Job job;
  return {openRun(given, {}, job)};
}

}  // namespace

TEST_CASE("a clock is fitted through noise and outliers") {
  std::mt19937 random(GENERATE(range(1U, 11U)));
  const auto truth = [](Time own) { return own + Duration{1'700'000'000'000'000'000 + own.ns / 25'000}; };
  std::vector<TimePair> pairs;
  for (std::int64_t i = 0; i < 80; ++i) {
    const Time own{i * 100'000'000};
    const auto noise = static_cast<std::int64_t>(random() % 2001) - 1000;
    pairs.push_back({own, truth(own) + Duration{i % 5 == 0 ? 9'000'000 : noise}});
  }
  const ClockFit fit = fitClock(pairs).value();
  CHECK(fit.clock.drift == Approx(40e-6).epsilon(0.005));
  for (const TimePair& pair : {pairs.front(), pairs.back()})
    CHECK(std::abs((fit.clock.toShared(pair.own) - truth(pair.own)).ns) < 600);
  CHECK(fit.error.ns < 1000);
  CHECK_FALSE(fitClock(std::span(pairs).first(2)));
}

TEST_CASE("planted offsets, drift and a slow rank are found") {
  const ReportRequest request =
      openAll({generateRanks(4, 2, GENERATE(bench::Form::NsysSqlite, bench::Form::PyTorchJson))});
  const TablePtr ranks = rankTable(request, Job());
  CHECK(columnOf(ranks, "rank") == Texts{"0", "1", "2", "3"});
  CHECK(columnOf(ranks, "is_straggler") == Texts{"0", "0", "1", "0"});
  CHECK_THAT(ranks->note(), mentions("Rank 2 is the straggler: it came last to 200 of 200"));
  for (int rank = 0; rank < 4; ++rank) {
    const auto figure = [&](std::string_view key) { return std::stod(columnOf(ranks, key).at(rank)); };
    CHECK(figure("drift_ppm") == Approx(-5.0 * rank).margin(0.01));
    CHECK(figure("clock_error_ns") <= 1);
    CHECK(figure("waiting_ns") == Approx(rank == 2 ? 0 : 200 * 300e3).margin(2000));
    CHECK(figure("communication_ns") == Approx(200 * 150e3).margin(2000));
  }
  const Time amidCollective = request.traces->spanOf(ranks->target(0).event.value()).start + kMicrosecond * 100;
  const Texts timesLast =
      columnOf(rankTable({request.traces, {.time = {kAllTime.start, amidCollective}}}, Job()), "times_last");
  for (const int rank : {0, 1, 3}) CHECK((timesLast.at(rank) == "0" || timesLast.at(rank).empty()));
  // Every file has the same pid, GPU, stream and correlation ids.
  CHECK(sumOf(kernelTable(request, Job()), "count") == std::int64_t{4} * 200 * 61);
}

TEST_CASE("even ranks have no straggler, and a pattern opens what matches") {
  const TablePtr ranks = rankTable(openAll({generateRanks(3, -1) / "rank[02].sqlite"}), Job());
  CHECK(columnOf(ranks, "rank") == Texts{"0", "2"});
  CHECK_THAT(ranks->note(), mentions("No single rank stands out"));
}

TEST_CASE("collectives of different jobs do not pair up, and the table says so") {
  const Path other = newPath();
  bench::generate(
      {.events = std::int64_t{124} * 200, .shape = bench::Shape::OneStream, .seed = 2, .rank = bench::Rank{1}}, other);
  const TablePtr ranks = rankTable(openAll({generateRanks(1, -1), other}), Job());
  CHECK(columnOf(ranks, "placed_by") == Texts{"wall_clock", "wall_clock"});
  CHECK(columnOf(ranks, "waiting_ns") == Texts{"", ""});
  CHECK_THAT(ranks->note(), mentions("no collectives that pair up"));
}

TEST_CASE("a folder without a trace is an error") {
  CHECK_THROWS_AS(openAll({writeFile("notes", newPath("README.txt")).parent_path()}), InputError);
}

TEST_CASE("a pattern may match folders, and a file that is named twice opens once") {
  const Path folder = generateRanks(2, -1);
  std::string pattern = folder.string();
  pattern.insert(pattern.size() - 1, "[") += "]";
  CHECK(expandPaths({pattern, folder / "." / "rank1.sqlite"}) ==
        std::vector{folder / "rank0.sqlite", folder / "rank1.sqlite"});
}

TEST_CASE("a real straggler is found without a common clock, with what it did meanwhile") {
  const TablePtr ranks = rankTable({realRanks()}, Job());
  CHECK(columnOf(ranks, "is_straggler") == Texts{"0", "0", "1", "0"});
  CHECK(columnOf(ranks, "placed_by") == Texts(4, "wall_clock"));
  CHECK_THAT(ranks->note(), mentions("it spent 78.") && mentions("longer in “load”"));
  CHECK(diagnose({realRanks()}, Job()).findings.at(0).code == "straggler");
}

TEST_CASE("a rank that comes twice counts once, and missing ranks are named") {
  const Path folder = newPath().parent_path();
  for (const char* name : {"rank0.json.gz", "rank2.json.gz"})
    writeFile(readFile(dataFile("ranks") / name), folder / name);
  std::filesystem::create_hard_link(folder / "rank0.json.gz", folder / "same.json.gz");
  const ReportRequest request = openAll({folder});
  CHECK(request.traces->size() == 2);
  const TablePtr notices = diagnosticTable(*request.traces);
  CHECK(columnOf(notices, "code").front() == "duplicate_file");
  CHECK(std::ranges::count(columnOf(notices, "examples"), "1; 3") == 1);
  CHECK_THAT(rankTable(request, Job())->note(), mentions("2 ranks more"));
}
