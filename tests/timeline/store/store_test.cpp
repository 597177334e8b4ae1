#include "importers/open_trace.h"
#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/platform/folders.h"
#include "timeline/store/cache.h"
#include "timeline/store/store_file.h"

using namespace warpline;
using namespace warpline::test;

namespace {

RowId threadOne(TraceBuilder& builder) { return builder.rows().thread(builder.rows().process(1, 1), 2); }

}  // namespace

TEST_CASE("ranges nest by depth, and one that crosses another gets a lane of its own") {
  const Traces traces = build([](TraceBuilder& b) {
    const RowId row = b.rows().track(threadOne(b), RowKind::Ranges);
    for (const auto& [name, start, end] :
         {std::tuple("inner", 10, 20), {"cross", 50, 150}, {"outer", 10, 100}, {"next", 100, 120}}) {
      b.add(row, {{start}, {end}, b.name(EventKind::Range, name)});
    }
  });
  CHECK(outline(traces) == "Process 1\n Thread 2\n  Ranges | outer 10+90 next 100+20 | inner 10+10 | cross 50+100\n");
}

TEST_CASE("kernels that overlap take the first free lane, and busy time is their union") {
  const Traces traces = build([](TraceBuilder& b) {
    for (const auto& [start, duration] : {std::pair(100, 50), {120, 50}, {150, 10}, {200, 0}})
      addLaunch(b, threadOne(b), start, duration);
  });
  CHECK_THAT(outline(traces), mentions("Stream 7 | work 200+50 work 250+10 work 300+0 | work 220+50\n"));
  CHECK(std::tuple(totals(traces).kernels, totals(traces).kernelTime.ns, totals(traces).kernelBusy.ns,
                   totals(traces).linkedKernels) == std::tuple(4, 110, 70, 4));
}

TEST_CASE("bad times are counted, and stay out of the extent") {
  const Traces traces = build([](TraceBuilder& b) {
    const RowId row = b.rows().track(threadOne(b), RowKind::Ranges);
    const NameId name = b.name(EventKind::Range, "r");
    const Time far = Time{} + kSecond * 3'000'000;
    for (const TimeRange span : {TimeRange{{10}, {20}},
                                 {{30}, {40}},
                                 {{35}, kNeverEnded},
                                 {},
                                 {kMissingTime, {5}},
                                 {{9}, {8}},
                                 {{15}, far},
                                 {far, far}}) {
      b.add(row, {span.start, span.end, name});
    }
  });
  CHECK(diagnostics(traces) ==
        Counts{{"missing_time", 2}, {"reversed_time", 1}, {"absurd_time", 2}, {"unclosed_range", 1}});
  CHECK(traces->extent() == TimeRange{{10}, {40}});
}

TEST_CASE("the busiest stretch is the shortest with four fifths of the kernel time") {
  const Traces traces = build([](TraceBuilder& b) {
    for (const int start : {100, 9000, 9100, 9200, 9300}) addLaunch(b, threadOne(b), start, 50);
  });
  CHECK(traces->busiest() == TimeRange{{9100}, {9450}});
}

TEST_CASE("records that waited on disk come back in the order they were added") {
  constexpr std::uint64_t kCount = 900'000;
  RowSpool<std::uint64_t> spool(1000);
  for (std::uint64_t i = 0; i < kCount; ++i) spool.add(idAt<RowId>(i % 3), i);
  std::uint64_t expected = 1;
  spool.read(RowId{1}, [&](std::span<const std::uint64_t> records) {
    for (const std::uint64_t record : records) expected += record == expected ? 3 : kCount * 2;
  });
  CHECK(expected == kCount + 1);
}

TEST_CASE("a store that is cut or altered anywhere is found out and removed") {
  const std::string bytes = readFile(build([](TraceBuilder& b) {
                                       for (int i = 1; i < 5000; ++i) addLaunch(b, threadOne(b), 10 * i, 5);
                                     })->path({}));
  const auto readAll = [](const Path& path) {
    const std::shared_ptr<const Trace> trace = openStore(path);
    std::int64_t sum = trace->facts().totals.kernels;
    for (const Lane lane : trace->storedLanes()) sum += lane.all().size() + std::ssize(lane.cells(12, kAllTime));
    return sum + std::ssize(trace->launchedBy({0, 99999})) +
           std::ssize(trace->launchesOf(trace->kernels()[0].name).all());
  };
  CHECK(readAll(writeFile(bytes)) > 0);
  for (std::size_t at = 0; at < bytes.size(); at += at + 30011 < bytes.size() ? 30011 : 997) {
    std::string altered = bytes;
    altered[at] ^= 1;
    for (const Path& path : {writeFile(altered), writeFile(bytes.substr(0, at))}) {
      CHECK_THROWS_AS(readAll(path), DamagedCache);
      CHECK_FALSE(std::filesystem::exists(path));
    }
  }
}

TEST_CASE("the cache is used until the source changes") {
  const Path source = writeFile("one");
  int builds = 0;
  const auto open = [&] {
    StoresInUse inUse;
    return openCached(source, "", inUse, [&](StoreList& stores) {
      ++builds;
      Job job;
      stores.add("", [&job](const Path& store) { TraceBuilder(kNsysFormat).finish(store, job); });
    });
  };
  open();
  open();
  CHECK(builds == 1);
  writeFile("other", source);
  open();
  CHECK(builds == 2);
}

TEST_CASE("trimming the cache removes the stores that were used longest ago, and nothing else") {
  const Path folder = newPath().parent_path();
  int age = 0;
  for (const char* name : {"new.warpline", "old.warpline", "kept.warpline", "notes.txt"}) {
    std::filesystem::last_write_time(writeFile("12345", folder / name),
                                     std::filesystem::file_time_type::clock::now() - std::chrono::hours(30 * age++));
  }
  StoresInUse inUse;
  inUse.add("kept");
  trimCache(folder, 7, inUse);
  CHECK(listCache(folder).size() == 2);
  CHECK_FALSE(std::filesystem::exists(folder / "old.warpline"));
  CHECK(std::filesystem::exists(folder / "notes.txt"));
}

TEST_CASE("a canceled import leaves nothing in the cache") {
  const auto entries = [] { return std::distance(std::filesystem::directory_iterator(writableCacheFolder()), {}); };
  const auto before = entries();
  Job job;
  job.cancel();
  CHECK_THROWS_AS(
      openTrace(writeFile(readFile(dataFile(GENERATE("train_b16.sqlite", "torch_stacks.json.gz")))), {}, job),
      Canceled);
  CHECK(entries() == before);
}
