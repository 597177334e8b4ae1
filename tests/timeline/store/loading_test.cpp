
#include <future>

#include "importers/open_trace.h"
#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/analysis/statistics/range_stats.h"
#include "timeline/platform/folders.h"

using namespace warpline;
using namespace warpline::test;

namespace {

Traces openPart(const char* name, const LoadOptions& load) {
  Job job;
  return openTraces({dataFile(name)}, {.load = load}, job);
}

Path freshCopy() { return writeFile(readFile(dataFile("train_b16.sqlite"))); }

}  // namespace

TEST_CASE("a stretch of time keeps the origin, and its kernels' calls and ranges") {
  const char* name = GENERATE("stalls.sqlite", "train_b16.sqlite", "torch_stacks.json.gz");
  const Traces whole = open(dataFile(name));
  const Column<EventId>& kernels = only(whole).kernelsByStart();
  const TimeRange time{only(whole).event(kernels[kernels.size() - 30]).start,
                       only(whole).event(kernels[kernels.size() - 10]).start};
  const Traces part = openPart(name, {.time = time});
  CHECK(std::pair(totals(part).kernels, totals(part).linkedKernels) == std::pair<std::int64_t, std::int64_t>(20, 20));
  CHECK(sumOf(launchTable({part}, Job()), "queued_ns") ==
        sumOf(launchTable({whole, {.time = time}}, Job()), "queued_ns"));
  CHECK(only(part).event(only(part).kernelsByStart()[0]).start == time.start);
  CHECK(sumOf(rangeTable({part}, Job()), "kernels") >= 20);
  CHECK(only(part).eventCount() < only(whole).eventCount() / 5);
  CHECK(diagnostics(part) == Counts{{"partial_load", 1}});
}

TEST_CASE("one process, or only the threads that launch, can be loaded") {
  const Traces both = open(dataFile("two_processes.sqlite"));
  const std::int64_t pid = only(both).row(only(both).children(kRootRow).back()).number;
  const Traces one = openPart("two_processes.sqlite", {.process = pid});
  CHECK(std::pair(totals(one).linkedKernels, only(one).children(only(one).children(kRootRow)[0]).size()) ==
        std::pair<std::int64_t, std::size_t>(116, 3));
  CHECK_THROWS_WITH(openPart("two_processes.sqlite", {.process = 1}), mentions(std::to_string(pid)));

  const Traces threads = openPart("train_b16.sqlite", {.gpuThreadsOnly = true});
  CHECK(only(threads).children(only(threads).children(kRootRow).back()).size() == 2);
  CHECK(sumOf(rangeTable({threads}, Job()), "kernels", "backward") == 2368);
}

TEST_CASE("a cache folder that cannot be written to gives way to a temporary one") {
  const std::string before = cacheFolder().string();
  const Path temporary = newPath().parent_path();
  const Path file = freshCopy();
  setEnvironmentVariable("WARPLINE_CACHE_DIR", (file / "below a file").string());
  const Path usualTemporary = std::filesystem::temp_directory_path();
  const char* variable = kIsWindows ? "TMP" : "TMPDIR";
  setEnvironmentVariable(variable, temporary.string());
  CHECK(totals(open(file)).kernels == 4070);
  CHECK(writableCacheFolder().parent_path() == temporary);
  setEnvironmentVariable(variable, usualTemporary.string());
  setEnvironmentVariable("WARPLINE_CACHE_DIR", before);
}

TEST_CASE("imports of one file at the same time all give the right figures") {
  const Path file = freshCopy();
  std::vector<std::future<Traces>> imports(4);
  for (std::future<Traces>& one : imports) one = std::async(std::launch::async, [&] { return open(file); });
  for (std::future<Traces>& one : imports) CHECK(sumOf(launchTable({one.get()}, Job()), "duration_ns") == 101934052);
}
