#include <algorithm>
#include <functional>
#include <string>

#include "importers/open_trace.h"
#include "tests/support/command.h"
#include "tests/support/snapshots.h"
#include "tests/support/traces.h"

using namespace warpline;
using namespace warpline::test;

namespace {

constexpr std::int64_t kMiB = SnapshotWriter::kMiB;

std::string verdictOnFile(const Path& file) { return report({"info", file})["verdict"]; }
std::string verdictOnSnapshot(const SnapshotWriter& snapshot) { return verdictOnFile(writeFile(snapshot.pickle())); }

/// Weights at line 1, and steps with temporaries at lines 10 and 11, after which `keep` runs.
SnapshotWriter loopOf(int steps, const std::function<void(SnapshotWriter&, int)>& keep) {
  SnapshotWriter snapshot;
  snapshot.reserve(0, 10'000);
  for (int layer = 0; layer < 8; ++layer) snapshot.allocate(50 * layer, 50, 1);
  for (int step = 0; step < steps; ++step) {
    snapshot.allocate(500, 5, 10);
    snapshot.allocate(600, 7, 11, 30);
    snapshot.free(500);
    snapshot.free(600);
    keep(snapshot, step);
  }
  return snapshot;
}

void keepEveryStep(SnapshotWriter& snapshot, int step) { snapshot.allocate(1000 + 2 * step, 2, 12); }

/// 60 MiB of 100 are free, in two pieces, and the request is at line 9.
std::string verdictOnRequest(std::int64_t size, std::int64_t deviceFree) {
  SnapshotWriter snapshot;
  snapshot.reserve(0, 100);
  snapshot.allocate(35, 40, 3);
  snapshot.runOut(size, deviceFree, 9);
  snapshot.free(35);
  return verdictOnSnapshot(snapshot);
}

}  // namespace

TEST_CASE("a snapshot's verdict names the line that grows, and not the one that holds the most") {
  CHECK_THAT(verdictOnSnapshot(loopOf(GENERATE(4, 10, 200), keepEveryStep)),
             mentions("at train.py:12 grows by 2 MiB a step"));
}

TEST_CASE("one tensor that gets larger in every step grows too") {
  const auto extend = [](SnapshotWriter& snapshot, int step) {
    if (step > 0) snapshot.free(1000);
    snapshot.allocate(1000, step + 1, 12);
  };
  CHECK_THAT(verdictOnSnapshot(loopOf(10, extend)), mentions("at train.py:12 grows by 1 MiB a step"));
  CHECK_THAT(verdictOnSnapshot(loopOf(4, extend)), mentions("No line keeps growing"));
}

TEST_CASE("what is made once or is bounded does not count as growth") {
  CHECK_THAT(verdictOnSnapshot(loopOf(20,
                                      [](SnapshotWriter& snapshot, int step) {
                                        if (step == 0) keepEveryStep(snapshot, step);
                                      })),
             mentions("Nothing grows from step to step, over 20 steps."));
  CHECK_THAT(verdictOnSnapshot(loopOf(30,
                                      [](SnapshotWriter& snapshot, int step) {
                                        keepEveryStep(snapshot, step);
                                        if (step >= 18) snapshot.free(1000 + 2 * (step - 18));
                                      })),
             mentions("No line keeps growing"));
  CHECK_THAT(verdictOnSnapshot(loopOf(3, keepEveryStep)), mentions("cannot tell"));
}

TEST_CASE("memory that is freed after a loop counts as growth only if that is the main loop") {
  SnapshotWriter snapshot = loopOf(20, keepEveryStep);
  for (int step = 0; step < 20; ++step) snapshot.free(1000 + 2 * step);
  CHECK_THAT(verdictOnSnapshot(snapshot), mentions("train.py:12 grows") && mentions("is freed only after the loop"));
  SECTION("other work follows") {
    for (int block = 0; block < 30; ++block) snapshot.allocate(2000 + block, 1, 50);
    CHECK_THAT(verdictOnSnapshot(snapshot), mentions("No line keeps growing"));
  }
  SECTION("an error follows") {
    snapshot.runOut(20'000, 0, 50);
    CHECK_THAT(verdictOnSnapshot(snapshot), !mentions("grows"));
  }
}

TEST_CASE("the layers of one forward pass are not taken for steps") {
  SnapshotWriter snapshot;
  snapshot.reserve(0, 1000);
  for (int block = 0; block < 40; ++block) snapshot.allocate(block, 1, 11, 30 + block % 2);
  CHECK_THAT(verdictOnSnapshot(snapshot), mentions("cannot tell"));
}

TEST_CASE("a short loop that sets up the model is not taken for the steps") {
  SnapshotWriter snapshot;
  snapshot.reserve(0, 1000);
  for (int block = 0; block < 30; ++block) snapshot.allocate(block, 1, 1 + block % 5);
  const int steps = GENERATE(20, 100);
  for (int step = 0; step < steps; ++step) {
    for (const int line : {10, 11}) snapshot.allocate(100 + line, 1, line);
    for (const int line : {10, 11}) snapshot.free(100 + line);
  }
  CHECK_THAT(
      verdictOnSnapshot(snapshot),
      mentions(steps == 20 ? "Nothing grows in a loop of 20 steps, but that makes only 57%" : "over 100 steps."));
}

TEST_CASE("a history that has lost its start begins with what was alive") {
  const Path file = writeFile(loopOf(10, [](SnapshotWriter& snapshot, int step) {
                                keepEveryStep(snapshot, step);
                                if (step != 3) return;
                                snapshot.allocate(900, 3, 13);
                                snapshot.forget();
                                snapshot.free(900);
                              }).pickle());
  const Json rows = report({"memory", file, "--at", "0"});
  REQUIRE(rows.size() == 3);
  CHECK((rows[0]["name"] == "train.py:1" && rows[0]["bytes"] == 400 * kMiB));
  CHECK((rows[1]["line"] == 12 && rows[1]["bytes"] == 8 * kMiB && rows[1]["growth_bytes"] == 2 * kMiB));
  CHECK((rows[2]["name"] == "(from before the recording)" && rows[2]["bytes"] == 3 * kMiB));
  CHECK_THAT(run({"memory", file, "--at", "0"}).out, mentions("411 MiB") && mentions("reserved 9.77 GiB"));
}

TEST_CASE("an out-of-memory error is put down to size or to fragmentation, by the state at that moment") {
  CHECK_THAT(verdictOnRequest(70, 5), mentions("at train.py:9 because of size") && mentions("train.py:3, with 40 MiB"));
  CHECK_THAT(verdictOnRequest(50, 5),
             mentions("because of fragmentation") && mentions("largest free block was 35 MiB"));
  CHECK_THAT(verdictOnRequest(63, 5), mentions("because of fragmentation"));
  CHECK_THAT(verdictOnRequest(70, 5000), mentions("because of size") && mentions("set_per_process_memory_fraction"));
  CHECK_THAT(verdictOnRequest(30, 5), mentions("another stream or pool"));
}

TEST_CASE("scraps in the cache of a full GPU are not fragmentation, and a large leak comes before the error") {
  SnapshotWriter snapshot;
  for (int step = 0; step < 10; ++step) {
    snapshot.reserve(100 * step, 100);
    snapshot.allocate(100 * step + 98, 1, 10);
    snapshot.allocate(100 * step, 98, 12);
    snapshot.free(100 * step + 98);
  }
  snapshot.runOut(8, 0, 10);
  CHECK_THAT(verdictOnSnapshot(snapshot), Catch::StartsWith("Memory allocated at train.py:12 grows") &&
                                              mentions("because of size") && !mentions("expandable_segments"));
}

TEST_CASE("neighboring segments make one free block only if they are expandable") {
  const bool isExpandable = GENERATE(false, true);
  SnapshotWriter snapshot;
  for (const int address : {0, 20, 100}) snapshot.reserve(address, 20, isExpandable);
  snapshot.runOut(50, 0, 9);
  CHECK_THAT(verdictOnSnapshot(snapshot), mentions(isExpandable ? "block was 40 MiB" : "block was 20 MiB"));
}

TEST_CASE("a leak that ends in an error is named with it, also in an export") {
  SnapshotWriter snapshot = loopOf(10, keepEveryStep);
  snapshot.runOut(20'000, 0, 10);
  const Path file = writeFile(snapshot.pickle());
  CHECK_THAT(verdictOnFile(file), mentions("train.py:10 because of size") && mentions("train.py:12 grows"));
  CHECK_THAT(run({"memory", file}).out, mentions("At the error, in use were 420 MiB"));
  const Path exported = newPath("out.sqlite");
  REQUIRE(run({"export", file, "-o", exported}).status == ExitStatus::Done);
  CHECK(verdictOnFile(exported) == verdictOnFile(file));
  CHECK(verdictOnFile(writeFile(gzipped(snapshot.pickle()))) == verdictOnFile(file));
}

// These files were written on a GPU by tests/gpu/snapshots.py, whose lines they name.
TEST_CASE("a real leak leads to its line, although the function that leaks has returned") {
  const Path file = dataFile("leak_snapshot.pickle");
  CHECK_THAT(verdictOnFile(file), Catch::StartsWith("Memory allocated at snapshots.py:35 grows by 8 MiB a step"));
  const Json rows = report({"memory", file});
  CHECK(std::ranges::count(rows, Json(), [](const Json& row) { return row["growth_bytes"]; }) == std::ssize(rows) - 1);
}

TEST_CASE("real out-of-memory errors lead to their lines and causes, also from a backward pass") {
  CHECK_THAT(verdictOnFile(dataFile("oom_size.pickle")),
             Catch::StartsWith("Out of memory at snapshots.py:41 because of size: 3.35 GiB") &&
                 mentions("has no recorded line"));
  CHECK_THAT(verdictOnFile(dataFile("oom_fragmented.pickle")),
             Catch::StartsWith("Out of memory at snapshots.py:52 because of fragmentation: 256 MiB"));
  CHECK_THAT(verdictOnFile(dataFile("oom_backward.pickle")),
             Catch::StartsWith("Out of memory at snapshots.py:58 because of size: 256 MiB"));
}

TEST_CASE("a snapshot beside a trace lies on its wall clock, and is no rank") {
  const Path snapshot = writeFile(loopOf(10, keepEveryStep).pickle());
  const Path trace = dataFile("torch_stacks.json.gz");
  Job job;
  const Traces both = openTraces({snapshot, trace}, {}, job);
  CHECK(ranksInOrder(*both) == std::vector{TraceId{0}});
  CHECK(both->clock(TraceId{1}).offset.ns + only(both).facts().wallClockOrigin == 1'790'000'000'000'999'000);
  CHECK(report({"info", trace, snapshot})["verdict"] == report({"info", trace})["verdict"]);
  CHECK(report({"memory", trace, snapshot}) == report({"memory", trace}));
  CHECK(report({"memory", trace, snapshot, "--by", "line"})[0]["name"] == "train.py:1");
  CHECK_THAT(run({"memory", trace, "--by", "line"}).out, mentions("Only a memory snapshot"));
}
