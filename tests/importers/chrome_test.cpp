#include <fmt/core.h>

#include "importers/chrome/chrome_importer.h"
#include "importers/chrome/json_repair.h"
#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/analysis/launches/launch_table.h"
#include "timeline/analysis/statistics/range_stats.h"
#include "timeline/base/text.h"

using namespace warpline;
using namespace warpline::test;

namespace {

std::string kernel(int start, int duration) {
  return fmt::format(
      R"({{"ph":"X","cat":"kernel","name":"scale","pid":0,"tid":7,"ts":{},"dur":{},"args":{{"context":1,"grid":[9,1,1],)"
      R"("block":[256,1,1],"registers per thread":32,"shared memory":65536,"est. achieved occupancy %":0}}}})",
      start, duration);
}

std::string document(const std::vector<std::string>& events,
                     const std::string& gpu = R"("computeMajor":9,"computeMinor":0)") {
  return R"({"traceEvents":[)" + joined(events, ",\n") + R"(],"deviceProperties":[{"id":0,"name":"G",)" + gpu + "}]}";
}

/// Imports in pieces of several sizes, which must all give the same.
Traces read(const std::string& text) {
  const Path path = writeFile(text);
  Traces whole = open(path);
  for (const std::size_t pieceBytes : {7UL, 200UL}) {
    const Traces pieces = build(
        [&](TraceBuilder& builder) {
          Job job;
          importChrome(path, builder, job, pieceBytes);
        },
        TraceFormat{"chrome"});
    REQUIRE(outline(pieces) == outline(whole));
    REQUIRE(diagnostics(pieces) == diagnostics(whole));
  }
  return whole;
}

std::string widened(std::string_view ascii, bool isBigEndian) {
  std::string text;
  for (const char c : ascii) text += isBigEndian ? std::string(1, '\0') + c : c + std::string(1, '\0');
  return text;
}

Value blocksPerSm(const Traces& traces) {
  const TablePtr table = launchTable({traces}, Job());
  return table->cell(0, table->findColumn("blocks_per_sm").value());
}

constexpr const char* kTwoKernels = "GPU 0 · G\n Context 1\n  Stream 7 | scale 0+10000 scale 100000+5000\n";

}  // namespace

TEST_CASE("a PyTorch trace gives GPU rows, operators with shapes, frames, ranges and the allocator") {
  const Traces traces = open(dataFile("torch_stacks.json.gz"));
  CHECK(std::vector{totals(traces).kernels, totals(traces).kernelTime.ns, totals(traces).linkedKernels,
                    totals(traces).copyBytes} == std::vector<std::int64_t>{980, 25529340, 980, 453115912});
  for (const char* row :
       {"GPU 0 · NVIDIA H200\n Context 1\n  Stream 7 |", "  Python |", "  Operators |", " PyTorch allocated "})
    CHECK(contains(outline(traces), row));
  CHECK(contains(joined(attributesOf(traces, "aten::addmm"), "\n"), "l Input Dims=[["));
  CHECK(sumOf(rangeTable({traces}, Job()), "kernels", "train_step") == 980);
  CHECK(diagnostics(traces).empty());
}

TEST_CASE("a JAX trace links a graph's kernels to their launch") {
  const Traces traces = open(dataFile("jax.trace.json.gz"));
  CHECK(std::vector{totals(traces).kernels, totals(traces).kernelTime.ns, totals(traces).linkedKernels} ==
        std::vector<std::int64_t>{100, 2092505, 100});
  CHECK(outline(traces).starts_with("GPU 0\n Context 1\n  Stream 14 |"));
}

TEST_CASE("a kernel is known by its launch even under another category") {
  std::string renamed = kernel(1, 1);
  CHECK(totals(read(document({renamed.replace(renamed.find("kernel"), 6, "GPU op")}))).kernels == 1);
}

TEST_CASE("PyTorch's newer exporter describes copies, streams and graphs in its own way") {
  const Traces traces = read(document(
      {R"({"ph":"X","cat":"gpu_memcpy","name":"Memcpy","pid":0,"tid":61,"ts":1,"dur":2,"args":{"original_stream":7,
           "stream":61,"context":1,"bytes":8,"copy kind":"HtoD","src kind":"Pageable","dst kind":"Device"}})",
       R"({"ph":"X","cat":"cuda_sync","name":"Stream Sync","pid":0,"tid":1000007,"ts":2,"dur":2,"args":{"context":1}})",
       R"({"ph":"X","cat":"graph_event_node","name":"EventRecord","pid":0,"tid":7,"ts":4,"dur":0})",
       R"({"ph":"X","cat":"graph_host_node","name":"HostNode","pid":0,"tid":7,"ts":5,"dur":9,"args":{"correlation":0}})",
       R"({"ph":"s","cat":"ac2g","name":"ac2g","id":1099511627777,"pid":0,"tid":7,"ts":1})"}));
  const Trace& trace = only(traces);
  const Event copy = traces->event(eventNamed(traces, "HtoD"));
  CHECK(trace.row(trace.rowOf(copy.id)).number == 7);
  CHECK(trace.transferOf(copy).source == MemoryKind::Pageable);
  CHECK(trace.transferOf(copy).target == MemoryKind::Device);
  CHECK(trace.waitOf(traces->event(eventNamed(traces, "Stream Sync"))).stream == 7);
  CHECK(traces->kindOf(eventNamed(traces, "HostNode")) == EventKind::MirroredRange);
  CHECK(!contains(outline(traces), "Process"));
  CHECK(std::ranges::find(trace.diagnostics(), Problem::NotShown, &Diagnostic::problem)->count == 2);
}

TEST_CASE("occupancy is computed above 48 KiB of shared memory, but not for an AMD GPU") {
  CHECK(std::get<std::int64_t>(blocksPerSm(read(document({kernel(1, 1)})))) == 3);
  CHECK(blocksPerSm(read(document({kernel(1, 1)}, R"("computeMajor":9,"computeMinor":0,"warpSize":64)"))).index() == 0);
}

TEST_CASE("encoding, compression, key order and the spelling of numbers change nothing") {
  const std::string plain = document({kernel(100, 10), kernel(200, 5)});
  const std::vector<std::string> forms{
      plain,
      "\xEF\xBB\xBF\r\n " + plain + "\r\n",
      "\xFF\xFE" + widened(plain, false),
      widened(plain, true),
      gzipped(plain.substr(0, 90)) + gzipped(plain.substr(90)) + std::string(9, '\0'),
      document({kernel(100, 10), kernel(200, 5), "{}"}),
      document(
          {kernel(100, 10),
           R"({ "args" : { "context" : "1", "x" : inf, "y": [{"name":"a"},{"name":"b"}] } , "dur":"5.0" ,"ts":2E+2,"tid":"7","pid":"0",)"
           "\r\t"
           R"("name":"sc\u0061le","cat":"kernel","ph":"X" })"})};
  const Traces traces = read(forms[GENERATE_COPY(range<std::size_t>(0, forms.size()))]);
  CHECK(outline(traces) == kTwoKernels);
  CHECK(diagnostics(traces).empty());
}

TEST_CASE("a broken string costs at most its own event, wherever it is") {
  const std::string damage = GENERATE(as<std::string>(), R"(lib\site\x.py)", R"(f("a)", R"(f("a"))", "a\nb",
                                      "a\x01\xFF", R"(C:\dir\)", R"(x"}, y)", R"(x"}])", R"({"k":"v"})", R"(","ph)");
  const std::string frame = R"({"ph":"X","cat":"python_function","pid":1,"tid":1,"ts":100,"dur":1,)";
  const std::string broken = GENERATE_COPY(frame + R"("name":")" + damage + R"(","args":{}})",
                                           frame + R"("name":"f","args":{"a":[")" + damage + R"("]}})",
                                           frame + R"("name":")" + damage + R"("})",
                                           frame + R"("name":")" + damage + "}", frame + "\"" + damage + R"(":1})");
  const std::size_t position = GENERATE(0UL, 1UL, 2UL);
  std::vector events{kernel(100, 10), kernel(200, 5)};
  events.insert(events.begin() + static_cast<std::ptrdiff_t>(position), broken);
  CAPTURE(broken, position);
  const Traces traces = read(document(events));
  CHECK(totals(traces).kernelTime.ns == 15000);
  if (measureJson(broken).state != JsonState::Whole) CHECK_FALSE(diagnostics(traces).empty());
}

TEST_CASE("a repaired name keeps its text, and a broken member beside the events costs none of them") {
  const auto nameOf = [](const std::string& raw) {
    return outline(read(R"([{"ph":"X","name":")" + raw + R"(","pid":1,"tid":1,"ts":1,"dur":1}])"));
  };
  CHECK_THAT(nameOf(R"(lib\site\new.py)"), mentions(R"(| lib\site\new.py 0+1000)"));
  CHECK_THAT(nameOf(R"(f("a"))"), mentions(R"(| f("a") 0+1000)"));
  CHECK(outline(read(R"({"traceName":"say "hi" C:\x\",)" + document({kernel(100, 10), kernel(200, 5)}).substr(1))) ==
        kTwoKernels);
}

TEST_CASE("JSON or gzip that is cut anywhere gives every whole event before the cut, and a warning") {
  const std::string text = document({kernel(100, 10), kernel(200, 5), kernel(300, 1)});
  for (std::size_t size = text.find('[') + 1; size < text.size(); size += 3) {
    CAPTURE(size);
    std::int64_t whole = 0;
    for (std::size_t end = text.find("0}}"); end != std::string::npos && end + 3 <= size;
         end = text.find("0}}", end + 1))
      ++whole;
    const Traces traces = read(text.substr(0, size));
    REQUIRE(totals(traces).kernels == whole);
    REQUIRE(diagnostics(traces).contains("cut_short"));
  }
  const std::string packed = readFile(dataFile("torch_stacks.json.gz"));
  const Traces half = open(writeFile(packed.substr(0, packed.size() / 2)));
  CHECK(only(half).eventCount() > 5000);
  CHECK(diagnostics(half).contains("cut_short"));
  CHECK(diagnostics(read("[" + kernel(1, 1) + ",\n")).empty());
}

TEST_CASE("a generic trace gives pairs, async spans, instants and counters, in any order") {
  const Traces traces = read(
      R"([{"ph":"E","pid":1,"tid":2,"ts":9,"args":{"a":2}},{"ph":"B","name":"outer","pid":1,"tid":"2","ts":0,"args":{"a":1,"b":1}},
    {"ph":"B","name":"inner","pid":1,"tid":2,"ts":1},{"ph":"E","pid":1,"tid":2,"ts":3},{"ph":"E","pid":1,"tid":2,"ts":10},
    {"ph":"e","cat":"net","name":"get","id":"0x1","pid":1,"tid":3,"ts":7},{"ph":"b","cat":"net","name":"get","id":"0x1","pid":1,"tid":2,"ts":2},
    {"ph":"i","name":"go","pid":1,"tid":2,"ts":0},{"ph":"C","name":"queue","pid":1,"ts":4,"args":{"jobs":3}},{"ph":"C","name":"queue","pid":1,"ts":5,"args":{"jobs":NaN}},
    {"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"main"}}])");
  CHECK(outline(traces) ==
        "Process 1\n main\n  Ranges | outer 0+9000 | inner 1000+2000\n  Marks | go 0+0\n net | get 2000+5000\n queue · "
        "jobs 4000=3\n");
  CHECK(diagnostics(traces) == Counts{{"not_finite", 1}, {"unopened_range", 1}});
  CHECK(attributesOf(traces, "outer") == Texts{"i a=2", "i b=1"});
}

TEST_CASE("what TensorFlow repeats of a GPU's time is not counted as work") {
  const Traces traces = read(
      R"([{"ph":"X","name":"MatMul","pid":3,"tid":0,"ts":1,"dur":2},{"ph":"X","name":"MatMul","pid":5,"tid":0,"ts":1,"dur":2},
    {"ph":"M","name":"process_name","pid":3,"args":{"name":"/device:GPU:1/stream:all Compute"}},
    {"ph":"M","name":"process_name","pid":5,"args":{"name":"/device:GPU:1/stream:14 Compute"}}])");
  CHECK(outline(traces) == "GPU 1\n Context\n  Stream 14 | MatMul 0+2000\n stream:all Compute | MatMul 0+2000\n");
  CHECK(totals(traces).kernels == 1);
}

TEST_CASE("passing a limit of nesting or length is refused by name") {
  const auto withArgument = [](const std::string& value) {
    return writeFile(document({kernel(1, 1), R"({"ph":"i","args":{"a":)" + value + "}}", kernel(2, 1)}));
  };
  CHECK_THROWS_WITH(open(withArgument(std::string(100000, '[') + std::string(100000, ']'))), mentions("512 levels"));
  CHECK_THROWS_WITH(open(withArgument('"' + std::string(kLongestJsonString + 1, 'x') + '"')),
                    mentions("longer than 64 MiB"));
}

TEST_CASE("an argument that only ends like XLA's leaves a kernel as it is") {
  const Traces traces =
      open(writeFile(R"([{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 1, "dur": 2,
    "args": {"device": 0, "stream": 7, "shared memory": 4096, "op_details": "x"}}])"));
  CHECK(only(traces).launches()[0].sharedBytes == 4096);
}

TEST_CASE("XLA's copies count once, although the host lists them too") {
  const Traces traces = open(dataFile("jax_copies.json.gz"));
  CHECK(std::tuple(totals(traces).copies, totals(traces).copyBytes, only(traces).gpus().size()) ==
        std::tuple(10, 104857600, 1));
  CHECK(only(traces).callOf(eventNamed(traces, "HtoD").event) != EventId::None);
  const Traces unnamed = read(
      R"([{"ph":"X","name":"MemcpyH2D","pid":701,"tid":1,"ts":1,"dur":1,"args":{"correlation_id":"1","memcpy_details":"size:8"}}])");
  CHECK(outline(unnamed) == "Process 701\n Thread 1\n  CUDA calls | MemcpyH2D 0+1000\n");
}

TEST_CASE("a copy's direction is read in every spelling") {
  const auto [name, arguments, direction] =
      GENERATE(table<std::string, std::string, std::string>({{"Memcpy HTOD (PAGEABLE -> DEVICE)", "", "HtoD"},
                                                             {"Memcpy D2H (Device -> Pinned)", "", "DtoH"},
                                                             {"Memcpy DEVICE_TO_DEVICE", "", "DtoD"},
                                                             {"MemcpyHostToDeviceArray", "", "HtoA"},
                                                             {"Memcpy PtoP (Device -> Device)", "", "PtoP"},
                                                             {"CopyDeviceToHost", "", "DtoH"},
                                                             {"Memcpy Unified DtoH", "", "Unified DtoH"},
                                                             {"Memcpy", R"("kind": "HtoD")", "HtoD"},
                                                             {"Memcpy <unknown> (Device -> Device)", "", "Memcpy"}}));
  CHECK_THAT(outline(read(fmt::format(
                 R"([{{"ph":"X","cat":"gpu_memcpy","name":"{}","pid":0,"tid":7,"ts":1,"dur":1,"args":{{{}}}}}])", name,
                 arguments))),
             mentions("| " + direction + " 0+1000"));
}

TEST_CASE("PyTorch's records of CUDA events make no process, and do not stretch the trace") {
  const Traces traces = read(document(
      {kernel(100, 10),
       R"({"ph":"X","cat":"cuda_event","name":"CUDA_Event","pid":0,"tid":7,"ts":0,"dur":0.001,"args":{"event_id":3,"stream":7}})",
       kernel(200, 5)}));
  CHECK(outline(traces) == kTwoKernels);
  CHECK(diagnostics(traces, Severity::Info).at("not_shown") == 1);
}

TEST_CASE("async ids count within their scope and process, unless they are global") {
  const Traces traces = read(
      R"([{"ph":"b","cat":"c","name":"n","id":1,"scope":"x","pid":1,"ts":1},{"ph":"b","cat":"c","name":"n","id":1,"scope":"y","pid":1,"ts":2},
{"ph":"e","cat":"c","name":"n","id":1,"scope":"x","pid":1,"ts":3},{"ph":"e","cat":"c","name":"n","id2":{"local": "1"},"scope":"y","pid":1,"ts":9},
{"ph":"b","cat":"g","name":"far","id2":{"global":"0x1"},"pid":1,"ts":4},{"ph":"e","cat":"g","name":"far","id2":{ "global" : "0x1" },"pid":2,"ts":6}])");
  CHECK(outline(traces) == "Process 1\n c | n 0+2000 | n 1000+7000\n g | far 3000+2000\n");
  CHECK(diagnostics(traces).empty());
}

TEST_CASE("an ONNX Runtime profile gives launches with their sizes, copies and operators") {
  const Traces traces =
      read(R"([{"cat":"Node","pid":8,"tid":8,"dur":3,"ts":1,"ph":"X","name":"add_kernel_time","args":{"op_name":"Add"}},
{"cat":"Kernel","pid":-1,"tid":-1,"dur":1,"ts":2,"ph":"X","name":"MemcpyHostToDevice","args":{"stream":"13","grid_x":"-1","block_x":"-1"}},
{"cat":"Kernel","pid":-1,"tid":-1,"dur":1,"ts":4,"ph":"X","name":"add","args":{"stream":"13","grid_x":"7","grid_y":"3","grid_z":"1","block_x":"32","block_y":"4","block_z":"1"}}])");
  CHECK(outline(traces) ==
        "GPU\n Context\n  Stream 13 | HtoD 1000+1000 add 3000+1000\nProcess 8\n Thread 8\n  Operators | "
        "add_kernel_time 0+3000\n");
  CHECK(std::pair(only(traces).launches()[0].grid, only(traces).launches()[0].block) ==
        std::pair(Dim3{7, 3, 1}, Dim3{32, 4, 1}));
}

TEST_CASE("all documents of a file are read, unless they are of different ranks or clocks") {
  const std::string first = GENERATE(document({kernel(100, 10)}), "[" + kernel(100, 10) + "]");
  const Traces traces = read(first + GENERATE("\n", "\r\n", "") + "[]\n" + document({kernel(200, 5)}) + "\n");
  CHECK(outline(traces) == kTwoKernels);
  CHECK(diagnostics(traces).empty());
  CHECK(diagnostics(read(first + "\n" + kernel(200, 5))).contains("damaged_data"));
  CHECK_THROWS_WITH(
      read(R"({"baseTimeNanoseconds": 1, "traceEvents": []} {"baseTimeNanoseconds": 2, "traceEvents": []})"),
      mentions("several traces"));
}

TEST_CASE("XLA's work without details lies in its context, and a whole graph is no kernel") {
  const Traces traces = read(
      R"j([{"ph":"M","name":"process_name","pid":1,"args":{"name":"/device:GPU:0"}},{"ph":"M","name":"thread_name","pid":1,"tid":14,"args":{"name":"Stream #14(Compute)"}},
{"ph":"X","name":"CudaGraphExec:12","pid":1,"tid":14,"ts":1,"dur":2,"args":{"correlation_id":"1","context_id":"$$1"}}])j");
  CHECK(outline(traces) == "GPU 0\n Context 1\n  Stream 14 | Graph 12 0+2000\n");
  CHECK(totals(traces).kernels == 0);
}
