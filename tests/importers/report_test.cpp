#include <fmt/format.h>

#include <random>

#include "importers/nsys/nvtx_payloads.h"
#include "importers/nsys_report/report_tables.h"
#include "importers/open_trace.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/protobuf_traces.h"
#include "tests/support/stand_in.h"
#include "tests/support/traces.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"

using namespace warpline;
using namespace warpline::test;

namespace {

const ImportOptions kWithoutNsys{"/nowhere/nsys"};

Traces openReport(const ReportWriter& report, const ImportOptions& options = kWithoutNsys) {
  Job job;
  return openTraces({writeFile(report.pack())}, options, job);
}

ImportOptions nsysThatExportsTheSample() { return {standIn("export")}; }

std::string replaced(std::string bytes, std::string_view from, std::string_view to) {
  return bytes.replace(bytes.find(from), from.size(), to);
}

std::vector<std::string> examplesOf(const Traces& traces, Problem problem) {
  for (const Notice& notice : traces->noticesOf(TraceId{})) {
    if (notice.problem == problem) return notice.examples;
  }
  return {};
}

}  // namespace

TEST_CASE("a report gives the same trace as its export") {
  const std::string name =
      GENERATE("contexts.sqlite", "two_processes.sqlite", "graph_level.sqlite", "stalls.sqlite", "train_b16.sqlite");
  // No report has shown where it keeps these.
  const Path exported = database(
      "DROP TABLE IF EXISTS TARGET_INFO_NVTX_CUDA_STREAM; DROP TABLE IF EXISTS TARGET_INFO_NVTX_CUDA_CONTEXT; DROP "
      "TABLE IF EXISTS TARGET_INFO_NVTX_CUDA_DEVICE",
      dataFile(name));
  const Path packed = writeFile(reportOf(exported).pack());
  INFO(name);
  REQUIRE(totals(open(packed)).kernels > 0);
  CHECK((outline(open(packed)) == outline(open(exported))));
  for (const char* table : {"kernels", "copies", "calls", "threads", "gpus", "idle_by_cause"}) {
    INFO(table);
    const std::string query = std::string("SELECT * FROM ") + table;
    CHECK((report({"sql", packed, query}) == report({"sql", exported, query})));
  }
}

TEST_CASE("a report gives each kind of record, in whatever order its batches come") {
  ReportWriter report = smallReport();
  std::shuffle(report.batches.begin(), report.batches.end(), std::mt19937(GENERATE(1U, 2U, 3U)));
  const Traces traces = openReport(report);
  for (const char* row : {"GPU 3 · H200\n Context 1\n  Stream 7 | scale 200+50 HtoD 260+50 Memset 320+50\n  Stream 8 | "
                          "Graph 12 380+50\n  Waits | Stream waits for event 120+50\n",
                          " Memory in use 50=512\n", " Sampled metrics\n  SMs Active 210=80\n  Warps 210=197121\n",
                          "Process 40 · solver\n MPI Rank 5\n  Running | CPU 6 80+120\n  Ranges | step 90+310\n  NCCL "
                          "| ncclSend 95+20\n  Marks | here 91+0\n",
                          "  cuDNN | cudnnAddTensor 98+10\n  CUDA calls | cudaLaunchKernel 100+10 cudaStreamWaitEvent "
                          "120+10\n  OS calls | poll 140+10\n worker\n"})
    CHECK_THAT(outline(traces), mentions(row));
  const Trace& trace = only(traces);
  const Wait& wait = trace.waitOf(traces->event(eventNamed(traces, "Stream waits for event")));
  CHECK(std::tuple(wait.stream, wait.event, wait.awaitedStream) == std::tuple(8, 11, 7));
  const Transfer& copy = trace.transferOf(traces->event(eventNamed(traces, "HtoD")));
  CHECK(std::tuple(copy.bytes, copy.source, copy.target) == std::tuple(4096, MemoryKind::Pageable, MemoryKind::Device));
  CHECK(attributesOf(traces, "ncclSend") == Texts{"i Peer rank=-1", "i Message size [bytes]=4096"});
  CHECK(std::tuple(totals(traces).linkedKernels, trace.facts().rank, trace.fullName(trace.facts().host)) ==
        std::tuple(1, 5, "node7"));
  CHECK(diagnostics(traces, Severity::Info) == Counts{{"opaque_graphs", 1}});
}

TEST_CASE("a report's wall clock comes from the offsets of old releases, or the reading of new ones") {
  ReportWriter report = smallReport();
  CHECK(only(openReport(report)).facts().wallClockOrigin == 1'800'000'000'000'000'000);
  report.recording = Proto().numbers(17, {5000, 6000});
  CHECK(only(openReport(report)).facts().hasWallClock == 0);
  const auto group = [](std::int64_t calendar, double rate) {
    return Proto().message(3, Proto().message(1, Proto().numbers(1, {calendar, 4000})).real(2, rate));
  };
  report.timeConversion.message(2, Proto()
                                       .message(1, group(1'700'000'000'000'000'000, 0.5))
                                       .message(1, group(1'800'000'000'000'000'000, 1))
                                       .message(1, group(7, 1)));
  CHECK(only(openReport(report)).facts().wallClockOrigin == 1'800'000'000'000'001'000);
}

TEST_CASE("a report of 2020 describes its GPU in the old way, with its memory in either unit") {
  ReportWriter report = smallReport();
  report.threads = {};
  const Proto gpu = Proto()
                        .text(1, "V100")
                        .number(3, GENERATE(std::int64_t{16'384}, std::int64_t{16} << 30))
                        .number(9, 80)
                        .numbers(22, {7, 0, 0});
  report.target =
      Proto().message(1, Proto().message(2, Proto().message(1, gpu).message(7, Proto().number(1, 0).text(2, "V100"))));
  const Traces traces = openReport(report);
  const Gpu& described = only(traces).gpus()[0];
  CHECK(std::tuple(described.major, described.smCount, described.memoryBytes) ==
        std::tuple(7, 80, std::int64_t{16} << 30));
}

TEST_CASE("the environment in a report reaches neither the cache nor an export") {
  const Path source = writeFile(smallReport().pack());
  for (const char* name : {"out.json", "out.sqlite"}) {
    const Path target = newPath(name);
    REQUIRE(run({"export", source, "-o", target}).status == ExitStatus::Done);
    CHECK_FALSE(contains(readFile(target), "secret"));
  }
  for (const auto& entry : std::filesystem::directory_iterator(cacheFolder()))
    CHECK_FALSE(contains(readFile(entry.path()), "TOKEN="));
}

TEST_CASE("CPU samples become nested frames, and one of another shape is left out") {
  ReportWriter report = smallReport();
  const std::int64_t first = report.addString("inner()");
  for (const char* text : {"outer()", "/bin/app"}) report.addString(text);
  for (const std::int64_t time : {1000, 2000, 3000})
    report.addEvent(31, 104,
                    Proto()
                        .number(1, time)
                        .message(4, Proto().numbers(1, {first, first + 2}))
                        .message(4, Proto().numbers(1, {first + 1, first + 2}))
                        .number(11, 16777217)
                        .number(12, 1));
  report.addEvent(31, 104, Proto().text(1, "soon").number(11, 16777217));
  CHECK_THAT(outline(openReport(report)), mentions("outer 500+3000") && mentions("inner 501+2999"));
}

TEST_CASE("unknown records are counted, with the way to see them, and unknown fields are skipped") {
  ReportWriter report = smallReport();
  addKernel(report, Proto().text(50, "new"), Proto().real(60, 1).number(900, 1));
  for (int i = 0; i < 2; ++i) report.addEvent(120, 125, {});
  report.addEvent(48, 108, Proto().number(6, 53));
  report.addEvent(151, 107, Proto().message(110, {}));
  report.addEvent(31, 104, {});
  for (const Proto& payload : {Proto().number(1, 5), Proto().text(9, "\xFF")})
    report.addEvent(34, 102, Proto().numbers(1, {34, 5}).message(8, payload));
  report.addSample(Proto().number(1, 9));
  const Traces traces = openReport(report);
  CHECK(totals(traces).kernels == 2);
  CHECK(examplesOf(traces, Problem::OnlyInExport) == Texts{"GPU page faults (2)", "NVTX payloads (1)",
                                                           "calls of class 53 (1)",
                                                           "samples other than GPU metrics (1)"});
  CHECK(examplesOf(traces, Problem::NotShown) == Texts{"NVTX payloads without a schema that fits"});
  CHECK(diagnostics(traces) == Counts{{"unknown_gpu_records", 1}});
  CHECK(contains(infoOf(Problem::OnlyInExport).message, "--use-nsys"));
}

TEST_CASE("a report that fails a check is refused with its release and the cause") {
  using Change = std::function<void(ReportWriter&)>;
  const auto kernel = [](const Proto& activity, const Proto& launch) -> Change {
    return [=](ReportWriter& r) { addKernel(r, activity, launch); };
  };
  const auto counts = [](const Proto& change) -> Change {
    return [=](ReportWriter& r) { r.counts = Proto(r.counts.bytes() + change.bytes()); };
  };
  const auto event = [](std::uint32_t field, const Proto& payload) -> Change {
    return [=](ReportWriter& r) { r.addEvent(1, field, payload); };
  };
  const auto activity = [](std::int64_t kind) { return Proto().numbers(1, {1, 2, 3, 0, 1, 7, kind, kReportProcess}); };
  const std::vector<std::pair<Change, std::string>> cases{
      {counts(Proto().text(9, "zstd")), "LZ4"},
      {counts(Proto().number(10, 2)), "unknown way"},
      {counts(Proto().number(1, 3)), "as many events"},
      {counts(Proto().number(15, 3)), "as many samples"},
      {counts(Proto().number(3, 3)), "as many strings"},
      {counts(Proto().number(5, 3)), "as many threads"},
      {kernel(Proto().number(7, 1), {}), "kind does not fit"},
      {kernel(Proto().number(8, kReportThread), {}), "names no process"},
      {kernel(Proto().number(4, 1), {}), "another GPU"},
      {kernel({}, Proto().number(3, 9999)), "name is not among"},
      {kernel({}, Proto().number(11, 0)), "grid is empty"},
      {kernel({}, Proto().number(14, 5)), "over 1,024"},
      {kernel({}, Proto().number(21, 256)), "255 registers"},
      {kernel({}, Proto().text(22, "x")), "field 22 has another type"},
      {event(107, Proto().numbers(1, {1, 2}).message(102, {})), "GPU record lacks"},
      {event(107, activity(3).message(101, {})), "kernel lacks"},
      {event(107, activity(5).message(105, Proto().number(1, 1))), "wait has no type"},
      {event(108, Proto().number(6, 0)), "call lacks"},
      {event(108, Proto().numbers(1, {1, 2, 3}).numbers(6, {1, -1}).number(13, 1)), "name is not among"},
      {event(102, Proto("\x3A\x7F")), "past the end"},
      {[](ReportWriter& r) {
         for (int i = 0; i < 2; ++i) addKernel(r, Proto().number(1, 99'000'000'000'000));
       },
       "outside the recording"}};
  for (const auto& [change, cause] : cases) {
    ReportWriter report = smallReport();
    change(report);
    CHECK_THROWS_WITH(openReport(report),
                      mentions("Nsight Systems 2025.3.2 ") && mentions(cause) && mentions("nsys export --type sqlite"));
  }
}

TEST_CASE("a damaged container is refused, and names the release of an old report too") {
  ReportWriter report = smallReport();
  report.version = "1";
  const std::string whole = report.pack();
  Job job;
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {replaced(whole, "QDTEXT00", "QDTEXT01"),
            "2022.4.1 that is damaged, or laid out in a way that Warpline does not know: it has no known section"},
           {replaced(whole, "Report 1.", "Report .1"), "do not follow"},
           {replaced(whole, "QDTEXT00", "QDTEXT00+"), "damaged"}})
    CHECK_THROWS_WITH(openTrace(writeFile(bytes), kWithoutNsys, job), mentions(cause));
}

TEST_CASE("a report that is cut anywhere is called truncated, and nsys is not asked") {
  const std::string whole = smallReport().pack();
  Job job;
  const ImportOptions options = nsysThatExportsTheSample();
  for (std::size_t size = 30; size < whole.size(); size += 37)
    CHECK_THROWS_WITH(openTrace(writeFile(whole.substr(0, size)), options, job), mentions("report is truncated"));
}

TEST_CASE("nsys converts a report only if a check fails or the user asks") {
  ReportWriter report = smallReport();
  const Path path = writeFile(report.pack());
  ImportOptions options = nsysThatExportsTheSample();
  Job job;
  CHECK(openTrace(path, options, job)->facts().totals.kernels == 1);
  options.load.usesNsys = true;
  CHECK(openTrace(path, options, job)->facts().totals.kernels == 272);
  report.counts.number(12, 2);
  CHECK(totals(openReport(report, nsysThatExportsTheSample())).kernels == 272);

  setEnvironmentVariable("WARPLINE_NSYS", options.nsys.string());
  CHECK(test::report({"info", writeFile(readFile(path)), "--use-nsys"})["kernels"] == 272);
  setEnvironmentVariable("WARPLINE_NSYS", "");
}

TEST_CASE("nsys is run without a shell, and nothing is left beside the report") {
  const Path report = writeFile("NVIDIA Tegra Profiler Report 1.12345678U3w[END]", newPath("it's $(a) run.nsys-rep"));
  Job job;
  CHECK_THROWS_WITH(openTrace(report, kWithoutNsys, job),
                    mentions("nsys export --type sqlite -o '") &&
                        mentions(kIsWindows ? "it''s $(a) run.nsys-rep'" : "it'\\''s $(a) run.nsys-rep'"));
  CHECK_THROWS_WITH(openTrace(report, {standIn("complain exit 3")}, job), mentions("status 3): too new"));
  Job canceled;
  canceled.cancel();
  CHECK_THROWS_AS(openTrace(report, {standIn("sleep")}, canceled), Canceled);
  CHECK(openTrace(report, nsysThatExportsTheSample(), job)->facts().totals.kernels == 272);
  CHECK(std::distance(std::filesystem::directory_iterator(report.parent_path()), {}) == 1);
}

TEST_CASE("reading a report's tables moves the progress on, and stops when it is canceled") {
  ReportFile file(writeFile(reportOf(dataFile("stalls.sqlite")).pack()));
  file.readFrames();
  Job job;
  ReportTables tables(file, job);
  job.beginStage("Reading", 1);
  tables.expect({"CUPTI_ACTIVITY_KIND_KERNEL"});
  int rows = 0;
  const auto visit = [&](const SqlRow& /*row*/) {
    if (++rows == 1000) job.cancel();
  };
  CHECK_THROWS_AS(tables.scan("CUPTI_ACTIVITY_KIND_KERNEL", "start", visit), Canceled);
  CHECK(rows < 2000);
  CHECK((job.progress() > 0.3 && job.progress() < 0.8));
}

TEST_CASE("an export gives NCCL's message sizes from blobs or from JSON") {
  const auto blob = [](std::int64_t schema) {
    std::string hex;
    for (const char c :
         exportedPayload(1, schema, std::string_view("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0\0\0\0\1\0\0\0", 16)))
      hex += fmt::format("{:02x}", static_cast<unsigned char>(c));
    return "x'" + hex + "'";
  };
  const Traces traces = open(database(R"(
CREATE TABLE StringIds (id, value); INSERT INTO StringIds VALUES (1, '{"Message size [bytes]": 64}');
CREATE TABLE NVTX_PAYLOAD_SCHEMA_ENTRIES (domainId, schemaId, idx, type, name, offset);
INSERT INTO NVTX_PAYLOAD_SCHEMA_ENTRIES VALUES (1, 9, 0, 18, 'ID', NULL), (1, 9, 1, 22, 'Message size [bytes]', 8), (1, 9, 2, 99, 'Operation', 16), (1, 8, 0, 5, 'A', 0), (1, 8, 0, 5, 'B', 0);
CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, jsonTextId, binaryData);
INSERT INTO NVTX_EVENTS VALUES (1, 2, 59, 'json', 1, 1, NULL), (3, 4, 59, 'blob', 1, NULL, )" +
                                      blob(9) + "), (5, 6, 59, 'unclear', 1, NULL, " + blob(8) + ")"));
  CHECK(attributesOf(traces, "blob") == Texts{"t ID=18446744073709551615", "i Message size [bytes]=4294967296"});
  CHECK(attributesOf(traces, "json").back() == "i Message size [bytes]=64");
  CHECK(attributesOf(traces, "unclear").empty());
  CHECK(diagnostics(traces, Severity::Info).at("not_shown") == 1);
}

TEST_CASE("a wait lies on the GPU of its context, although its own device is always 0") {
  ReportWriter report = smallReport();
  report.target.message(14, Proto().numbers(1, {7, 0, 1, 40, 5, 2}));
  report.addEvent(106, 107,
                  Proto().numbers(1, {500, 510, 9, 0, 2, 17, 5, kReportProcess}).message(105, Proto().number(4, 3)));
  const std::string rows = outline(openReport(report));
  CHECK_THAT(rows, mentions("GPU 5\n Context 2\n  Waits | Stream sync 500+10\n"));
  CHECK(rows.find("Context 2") == rows.rfind("Context 2"));
}
