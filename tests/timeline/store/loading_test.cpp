#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "importers/open_trace.h"
#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/analysis/statistics/range_stats.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"

using namespace warpline;
using namespace warpline::test;

namespace {

Traces openPart(const char* name, const LoadOptions& load) {
  Job job;
  return openTraces({dataFile(name)}, {.load = load}, job);
}

Path freshCopy() { return writeFile(readFile(dataFile("train_b16.sqlite"))); }

/// Opens the file in a child process that may write no file larger than 100 kB. With `onLimit` SIG_IGN its writes then
/// fail as on a full disk; with SIG_DFL it is killed in the middle of one.
int openWithLittleRoom(const Path& file, void (*onLimit)(int)) {
  if (const pid_t child = fork(); child != 0) {
    int status = 0;
    waitpid(child, &status, 0);
    return status;
  }
  const rlimit limit{100'000, 100'000};
  const rlimit none{0, 0};
  std::signal(SIGXFSZ, onLimit);
  setrlimit(RLIMIT_FSIZE, &limit);
  setrlimit(RLIMIT_CORE, &none);
  try {
    _exit(open(file) ? 1 : 2);
  } catch (const InputError& error) {
    _exit(contains(error.what(), "Free some space") ? 0 : 3);
  }
}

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

TEST_CASE("a full disk gives a message, a kill in mid-import leaves no cache, and the next try succeeds") {
  const Path file = freshCopy();
  CHECK(openWithLittleRoom(file, SIG_IGN) == 0);
  const int killed = openWithLittleRoom(file, SIG_DFL);
  CHECK(WIFSIGNALED(killed));
  CHECK(totals(open(file)).kernelTime.ns == 101934052);
}

TEST_CASE("a cache folder that cannot be written to gives way to a temporary one") {
  const std::string before = cacheFolder();
  const Path temporary = newPath().parent_path();
  const Path file = freshCopy();
  setEnvironmentVariable("WARPLINE_CACHE_DIR", file / "below a file");
  const Path usualTemporary = std::filesystem::temp_directory_path();
  setEnvironmentVariable("TMPDIR", temporary);
  CHECK(totals(open(file)).kernels == 4070);
  CHECK(writableCacheFolder().parent_path() == temporary);
  setEnvironmentVariable("TMPDIR", usualTemporary);
  setEnvironmentVariable("WARPLINE_CACHE_DIR", before);
}

TEST_CASE("imports of one file at the same time all give the right figures") {
  const Path file = freshCopy();
  std::vector<std::future<Traces>> imports(4);
  for (std::future<Traces>& import : imports) import = std::async(std::launch::async, [&] { return open(file);
});
for (std::future<Traces>& import : imports)
  CHECK(sumOf(launchTable({import.get()}, Job()), "duration_ns") == 101934052);
}
