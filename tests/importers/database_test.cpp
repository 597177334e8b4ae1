
#include "importers/open_trace.h"
#include "tests/support/catch.h"
#include "tests/support/command.h"
#include "tests/support/traces.h"
#include "timeline/base/text.h"
#include "timeline/query/measuring.h"

using namespace warpline;
using namespace warpline::test;

namespace {

Traces changedSample(const std::string& sql) { return open(database(sql, dataFile("contexts.sqlite"))); }

std::ptrdiff_t filesBeside(const Path& path) {
  return std::distance(std::filesystem::directory_iterator(path.parent_path()), {});
}

constexpr const char* kKernels = "CUPTI_ACTIVITY_KIND_KERNEL";

}  // namespace

TEST_CASE("an export gives every context, with its names, kernels and links") {
  const Traces traces = open(dataFile("contexts.sqlite"));
  const Totals& got = totals(traces);
  CHECK(std::vector{got.kernels, got.kernelTime.ns, got.kernelBusy.ns, got.linkedKernels, got.contextsWithKernels,
                    got.streamsWithKernels, got.copies,
                    got.copyBytes} == std::vector<std::int64_t>{272, 15726954, 15100238, 272, 3, 5, 42, 176160768});
  for (const char* row : {"GPU 0 · NVIDIA H200\n Context 1\n", " Context 2 · fluid\n", "  Stream 27 · compute |",
                          " foam\n", "  Waits |", "  Profiler overhead |"}) {
    CHECK(contains(outline(traces), row));
  }
  CHECK(diagnostics(traces, Severity::Info).empty());
}

TEST_CASE("an allocation that is listed for three contexts counts once") {
  CHECK(contains(outline(open(dataFile("contexts.sqlite"))), "Memory in use 1042357963=4194304 1042827521=8388608 "));
}

TEST_CASE("processes with the same ids stay apart, and whole graphs are not kernels") {
  const Traces two = open(dataFile("two_processes.sqlite"));
  CHECK(totals(two).contextsWithKernels == 6);
  for (const EventId kernel : only(two).kernelsByStart().all()) {
    REQUIRE(only(two).row(only(two).rowOf(kernel)).process ==
            only(two).row(only(two).rowOf(only(two).callOf(kernel))).process);
  }
  const Traces graphs = open(dataFile("graph_level.sqlite"));
  CHECK(totals(graphs).kernels == 50);
  CHECK(diagnostics(graphs, Severity::Info) == Counts{{"opaque_graphs", 10}});
}

TEST_CASE("row order, extra columns, quoted numbers and a write-ahead log change nothing") {
  const std::string k = kKernels;
  const auto [sql, keepsLog] = GENERATE_COPY(table<std::string, bool>(
      {{"CREATE TABLE t AS SELECT 'x' AS extra, * FROM " + k + " ORDER BY gridId * 7919 % 101; DROP TABLE " + k +
            "; ALTER TABLE t RENAME TO " + k,
        false},
       {"ALTER TABLE " + k + " RENAME start TO s; ALTER TABLE " + k + " ADD start TEXT; UPDATE " + k +
            " SET start = s, rowid = rowid * 1000003",
        false},
       {"PRAGMA journal_mode = WAL", false},
       {"ALTER TABLE " + k + " RENAME TO t; PRAGMA journal_mode = WAL; ALTER TABLE t RENAME TO " + k, true}}));
  const Path path = database(sql, dataFile("contexts.sqlite"), keepsLog);
  const std::ptrdiff_t before = filesBeside(path);
  CHECK((outline(open(path)) == outline(open(dataFile("contexts.sqlite")))));
  CHECK(filesBeside(path) == before);
}

TEST_CASE("missing tables and columns, dangling ids and bad times cost only what they must") {
  const std::string k = kKernels;
  const auto [sql, kernels, warnings] = GENERATE_COPY(table<std::string, std::int64_t, Counts>(
      {{"DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; DROP TABLE TARGET_INFO_GPU; DROP TABLE ThreadNames; ALTER TABLE "
        "NVTX_EVENTS DROP textId",
        272,
        {}},
       {"ALTER TABLE " + k + " DROP registersPerThread; ALTER TABLE " + k + " DROP mangledName", 272, {}},
       {"UPDATE " + k + " SET mangledName = 9999, demangledName = 9999 WHERE rowid = 5", 272, {{"dangling_id", 1}}},
       {"UPDATE " + k + " SET start = 0, end = 0 WHERE rowid = 5; UPDATE " + k + " SET end = start - 1 WHERE rowid = 6",
        270,
        {{"lost_kernels", 2}, {"missing_time", 1}, {"reversed_time", 1}}},
       {"ALTER TABLE " + k + " DROP end", 0, {{"incomplete_table", 272}}},
       {"UPDATE NVTX_EVENTS SET end = 900000000000000 WHERE eventType = 60", 272, {{"unclosed_range", 1}}},
       {"ALTER TABLE TARGET_INFO_SESSION_START_TIME DROP systemClockNs; ALTER TABLE TARGET_INFO_SESSION_START_TIME ADD "
        "systemClockNs DEFAULT 9000000000000;"
        "UPDATE NVTX_EVENTS SET start = start + 9000000000000, end = start + 9000000000000 WHERE eventType = 60",
        272,
        {{"unclosed_range", 1}}},
       {"UPDATE NVTX_EVENTS SET text = CAST(x'61ff' AS TEXT), textId = NULL WHERE eventType = 60",
        272,
        {{"bad_text", 1}}},
       {"UPDATE DIAGNOSTIC_EVENT SET severity = 2, text = '5 events were lost' WHERE rowid = 1",
        272,
        {{"recorder_lost_data", 1}}},
       {"UPDATE DIAGNOSTIC_EVENT SET severity = 3, text = 'Unable to configure the collection of CPU samples' WHERE "
        "rowid = 1",
        272,
        {}}}));
  CAPTURE(sql);
  const Traces traces = changedSample(sql);
  CHECK(totals(traces).kernels == kernels);
  CHECK(diagnostics(traces) == warnings);
  CHECK(traces->extent().end < Time{} + kSecond * 2);
}

TEST_CASE("a GPU clock that is far from the host's is pointed out") {
  std::string sql;
  for (const char* table : {"KERNEL", "MEMCPY", "MEMSET"})
    sql +=
        std::string("UPDATE CUPTI_ACTIVITY_KIND_") + table + " SET start = start + 9000000000, end = end + 9000000000;";
  CHECK(diagnostics(changedSample(sql), Severity::Info) == Counts{{"clock_offset", 1}});
}

TEST_CASE("metrics, scheduling and NVTX domains get rows, and the environment is never kept") {
  const Traces traces = open(database(R"(
    CREATE TABLE StringIds (id, value); INSERT INTO StringIds VALUES (1, 'TOKEN=secret');
    CREATE TABLE META_DATA_CAPTURE (name, value); INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'TOKEN=secret');
    CREATE TABLE TARGET_INFO_GPU_METRICS (typeId, metricId, metricName); INSERT INTO TARGET_INFO_GPU_METRICS VALUES (256, 3, 'SMs Active [Throughput %]');
    CREATE TABLE GPU_METRICS (timestamp, typeId, metricId, value); INSERT INTO GPU_METRICS VALUES (20, 256, 3, 80), (10, 256, 3, 5);
    CREATE TABLE SCHED_EVENTS (start, cpu, isSchedIn, globalTid); INSERT INTO SCHED_EVENTS VALUES (9, 2, 0, 16777218), (4, 2, 1, 16777218);
    CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, domainId);
    INSERT INTO NVTX_EVENTS VALUES (5, 8, 59, 'send', 16777218, 1), (1, NULL, 75, 'NCCL', 16777218, 1), (6, NULL, 34, 'here', 16777218, 0);
    CREATE TABLE VULKAN_API (start, end); INSERT INTO VULKAN_API VALUES (1, 2);)"));
  CHECK(outline(traces) ==
        "GPU 0\n Sampled metrics\n  SMs Active 10=5 20=80\nProcess 1\n Thread 2\n  Running | CPU 2 4+5\n  NCCL | send "
        "5+3\n  Marks | here 6+0\n");
  CHECK(diagnostics(traces, Severity::Info) == Counts{{"no_kernels", 1}, {"not_shown", 1}});
  for (std::size_t i = 0; i < traces->nameCount(); ++i)
    CHECK_FALSE(contains(traces->fullName(idAt<SharedName>(i)), "secret"));
}

TEST_CASE("an nvprof database's samples have their lines and reasons") {
  const Traces traces = open(database(R"(
    CREATE TABLE StringTable (_id_, value); INSERT INTO StringTable VALUES (1, '_Z5scalePfi'), (2, 'scale.cu');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId, correlationId, name);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1040, 1050, 0, 1, 7, 2, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_FUNCTION (id, name); INSERT INTO CUPTI_ACTIVITY_KIND_FUNCTION VALUES (3, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_SOURCE_LOCATOR (id, lineNumber, fileName);
    INSERT INTO CUPTI_ACTIVITY_KIND_SOURCE_LOCATOR VALUES (5, 12, 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_PC_SAMPLING (sourceLocatorId, functionId, samples, stallReason);
    INSERT INTO CUPTI_ACTIVITY_KIND_PC_SAMPLING VALUES (5, 3, 300, 4), (5, 9, 70, 4), (5, 3, -1, 99);)"));
  const Trace& trace = (*traces)[TraceId{}];
  REQUIRE(trace.kernelSamples().size() == 1);
  const KernelSample& sample = trace.kernelSamples()[0];
  CHECK(trace.findKernel(sample.kernel) != nullptr);
  CHECK(trace.fullName(sample.cause) == "scale.cu(12)");
  CHECK(trace.fullName(sample.reason) == "long_scoreboard");
  CHECK(sample.count == 300);
}

TEST_CASE("an nvprof database's metrics give a verdict, and the gaps around them are not the program's") {
  // On a Volta, DRAM is at level 9, a quarter of the loaded bytes are used, and 1,000 loads need 16,000 sectors. The
  // occupancy is flagged as invalid, and the last metric is unknown.
  const Path path = database(R"(
    CREATE TABLE StringTable (_id_, value); INSERT INTO StringTable VALUES (1, '_Z6gatherPf'), (2, '_Z5scalePfi');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId, correlationId, name);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1000, 2000, 0, 1, 7, 1, 2), (500000, 600000, 0, 1, 7, 2, 1),
      (900000, 901000, 0, 1, 7, 3, 2), (905000, 906000, 0, 1, 7, 4, 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_METRIC (id, value, correlationId, flags);
    INSERT INTO CUPTI_ACTIVITY_KIND_METRIC VALUES (0x140003d, x'09000000FFFFFFFF', 2, 0),
      (0x140002f, x'0000000000003940', 2, 0), (0x1400010, x'803E000000000000', 2, 0), (0x140008c, x'E803000000000000', 2, 0),
      (0x1400076, x'000000000000E03F', 2, 2), (77, x'00', 2, 0);)");
  const Json rows = report({"counters", path});
  REQUIRE(rows.size() == 1);
  CHECK_THAT(rows[0]["verdict"].get<std::string>(),
             mentions("Memory-bound at 85% of DRAM bandwidth, but only 25% of the bytes loaded are used"));
  CHECK(rows[0]["achieved_occupancy_percent"].is_null());
  const Traces traces = open(path);
  CHECK(totals(traces).kernels == 4);
  CHECK(Measuring::of(only(traces)).within({{0}, {1'000'000}}).ns == 498'000 + 300'000);
}

TEST_CASE("an nvprof database gives both kernel tables, calls by id, markers, peer copies and unified memory") {
  const Traces traces = open(database(R"(
    CREATE TABLE StringTable (_id_, value); INSERT INTO StringTable VALUES (1, '_Z5scalePfi'), (2, 'step');
    CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (start, end, deviceId, contextId, streamId, correlationId, name);
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT * FROM CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (1020, 1030, 0, 1, 7, 1, 1);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1040, 1050, 0, 1, 7, 2, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (cbid, start, end, processId, threadId, correlationId);
    CREATE TABLE CUPTI_ACTIVITY_KIND_DRIVER AS SELECT * FROM CUPTI_ACTIVITY_KIND_RUNTIME;
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (211, 1001, 1005, 9, -2, 1), (9999, 1010, 1011, 9, -2, 5);
    INSERT INTO CUPTI_ACTIVITY_KIND_DRIVER VALUES (307, 1006, 1008, 9, -2, 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER (flags, timestamp, id, objectId, name);
    INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (4, 1015, 1, x'09000000FEFFFFFF', 0), (2, 1000, 1, x'09000000FEFFFFFF', 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY2 (start, end, deviceId, contextId, streamId, bytes, copyKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY2 VALUES (1060, 1070, 0, 1, 7, 64, 10);
    CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER (counterKind, value, start, end, srcId, dstId, processId);
    INSERT INTO CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER VALUES (1, 4096, 1021, 1025, 0, 0, 9), (3, 77, 1080, 0, 0, 0, 9), (4, 2, 1020, 1026, 0, 0, 9);)"));
  CHECK(outline(traces) ==
        "GPU 0\n Context 0 · unified memory\n  Stream 0 | Unified HtoD 21+4\n Context 1\n  Stream 7 | scale 20+10 "
        "scale 40+10 PtoP 60+10\n"
        " Unified memory faults | GPU page fault 20+6\nProcess 9\n Unified memory faults | CPU page fault 80+0\n "
        "Thread 4294967294\n"
        "  Ranges | step 0+15\n  CUDA calls | cudaLaunchKernel 1+4 cuLaunchKernel 6+2 runtime call 9999 10+1\n");
  CHECK(std::tuple(totals(traces).linkedKernels, totals(traces).copyBytes) == std::tuple(2, 4160));
}

TEST_CASE("a file that cannot be shown is named for what it is, with what to do") {
  using namespace std::string_literals;
  const std::string sample = readFile(dataFile("contexts.sqlite"));
  const auto [content, words] =
      GENERATE_COPY(table<std::string, std::string>({{"", "empty"},
                                                     {gzipped(""), "empty"},
                                                     {sample.substr(0, 60), "truncated"},
                                                     {sample.substr(0, 8192), "truncated"},
                                                     {gzipped(sample.substr(0, 8192)), "truncated"},
                                                     {"NVR\0abc"s, "Nsight Compute"},
                                                     {"U3w[END]NVIDIA Nsight Systems Stream 2025.1!", "QdstrmImporter"},
                                                     {"\n[\x12\x09/host:CPU", "xplane"},
                                                     {"<?xml version='1.0'?><session/>", "Visual Profiler"},
                                                     {R"({"a": 1})", "traceEvents"},
                                                     {"[1, 2]", "traceEvents"},
                                                     {"hello", "not a trace"},
                                                     {readFile(database("CREATE TABLE rocpd_op (a)")), "rocprofiler"},
                                                     {readFile(database("CREATE TABLE songs (a)")), "songs"}}));
  const Path path = writeFile(content);
  CHECK_THROWS_WITH(open(path), mentions(words) && mentions(path.string()));
}

TEST_CASE("a peer copy names its GPUs as the rows do, whatever the process calls them") {
  const Traces traces = open(database(R"(
    INSERT INTO TARGET_INFO_CUDA_DEVICE (pid, cudaId, gpuId) VALUES (782, 1, 3);
    UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET copyKind = 10, srcDeviceId = 0, dstDeviceId = 1)",
                                      dataFile("contexts.sqlite")));
  const Transfer& transfer = only(traces).transferOf(traces->event(eventNamed(traces, "PtoP")));
  CHECK(std::pair<int, int>(transfer.sourceGpu, transfer.targetGpu) == std::pair(0, 3));
}
