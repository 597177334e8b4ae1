#include <fmt/format.h>

#include "tests/support/command.h"
#include "tests/support/traces.h"
#include "timeline/analysis/source/event_source.h"
#include "timeline/base/text.h"
#include "timeline/names/stack_frame.h"

using namespace warpline;
using namespace warpline::test;

TEST_CASE("each kernel leads to the line that launched it, also from a graph") {
  const std::string file = dataFile(GENERATE("pipeline_stacks.sqlite", "pipeline_graph_stacks.sqlite")).string();
  Json lines;
  for (const Json& row : report({"stats", file, "--by", "line"})) {
    CHECK(row["source_file"] == "/home/user/workloads/pipeline.cu");
    lines[row["heaviest_kernel"].get<std::string>()] = {row["line"], row["kernels"]};
  }
  CHECK(lines == Json{{"stencil", {76, 35}}, {"halo", {78, 35}}, {"residual", {81, 35}}, {"relax", {56, 1400}}});
  const Traces traces = open(file);
  const EventSource source = sourceOf(*traces, eventNamed(traces, "relax"), Job());
  CHECK(source.relation == (contains(file, "graph") ? "Captured at" : "Launched at"));
  CHECK(source.definition.value_or(SourcePlace()).title == "pipeline.cu:25");
}

TEST_CASE("the samples' lines are those of their sources, in C++ and in Python") {
  const auto [trace, source, mark] =
      GENERATE(table<std::string, std::string, std::string>({{"pipeline.sqlite", "pipeline.cu", "blur_columns<<<"},
                                                             {"decode.sqlite", "decode.py", "self.up("},
                                                             {"decode_fixed.sqlite", "decode.py", "self.up("}}));
  const Json heaviest = report({"stats", sourceFile("resources/samples/" + trace), "--by", "line"})[0];
  const std::string text = readFile(sourceFile("resources/samples/" + source));
  CHECK(heaviest["line"] == std::ranges::count(text.substr(0, text.find(mark)), '\n') + 1);
}

TEST_CASE("every finding names its line") {
  const Json findings = report({"findings", dataFile("pipeline_stacks.sqlite")});
  REQUIRE(findings.size() > 4);
  for (const Json& finding : findings) {
    CHECK_THAT(finding["message"], mentions("pipeline.cu:" + finding["line"].dump()));
    if (finding["code"] == "pageable_copy") CHECK(finding["line"] == 74);
    if (finding["code"] == "allocation_in_loop") CHECK_THAT(finding["message"], mentions("calls it 10 times"));
  }
}

TEST_CASE("a graph's kernels have the ranges of their capture, and its edges are on the path") {
  const std::string file = dataFile("graph_branches.sqlite").string();
  const Traces traces = open(file);
  const EventSource source = sourceOf(*traces, eventNamed(traces, "count_up"), Job());
  REQUIRE(source.capturedIn.size() == 1);
  CHECK(traces->shortName(traces->nameOf(source.capturedIn[0])) == "capture");
  // Of its branches of 1 and 2 ms, only the longer one counts, in each of five launches.
  CHECK(report({"path", file, "--by", "name"})[0]["total_ns"].get<double>() == Approx(10e6).epsilon(0.01));
  CHECK(report({"predict", file, "--kernel", "linger=0.5"})["change_percent"].get<double>() == Approx(-48).margin(1));
}

TEST_CASE("NCCL's ranges close, and give the sizes of collectives") {
  const std::string file = dataFile("nccl_payloads.sqlite").string();
  CHECK(diagnostics(open(file)).empty());
  CHECK(report({"stats", file, "--range", "ncclCommInitRankConfig"}).empty());
  const Json first = report({"stats", file, "--by", "collective"})[0];
  CHECK(Json{first["name"], first["bytes"], first["group_size"]} == Json{"all_reduce", (512 * 512 + 512) * 4, 2});
}

TEST_CASE("stacks are read from call chains and from PyTorch's frames, and a trace without any says how to get them") {
  const Path chains = database(R"(
      INSERT INTO StringIds VALUES (9001, 'cudaLaunchKernel'), (9002, '/app/sim'), (9003, 'advance(World&)'), (9004, '0x7f00');
      CREATE TABLE CUDA_CALLCHAINS (id, symbol, module, unresolved, originalIP, stackDepth);
      INSERT INTO CUDA_CALLCHAINS VALUES (1, 9004, 9002, 1, 32512, 2), (1, 9003, 9002, 0, 4096, 1), (1, 9001, 9002, 0, 64, 0);
      UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET callchainId = 1)",
                               dataFile("stalls.sqlite"));
  const Json row = report({"stats", chains, "--by", "line"})[0];
  CHECK_THAT(row["function"], mentions("advance"));
  CHECK(row["line"].is_null());
  const Json python = report({"stats", dataFile("torch_stacks.json.gz"), "--by", "line"})[0];
  CHECK(Json{python["function"], python["line"], python["kernels"]} == Json{"step", 26, 980});
  CHECK_THAT(run({"stats", dataFile("stalls.sqlite"), "--by", "line"}).out, mentions("use warpline record"));
}

TEST_CASE("the user's own frame is the innermost that is no stub, framework or package") {
  const auto ownOf = [](std::string_view stack) {
    const std::vector<StackFrame> frames = parseStack(stack);
    const StackFrame* own = innermostOwn(frames);
    return own == nullptr ? "none" : own->place();
  };
  CHECK(ownOf("app(0x10): cudaLaunchKernel\n/tmp/a.cudafe1.stub.c(13): __device_stub__Z4haloi\n/s/a.cu(5): "
              "halo\n/s/a.cu(40): main") == "a.cu:40");
  CHECK(ownOf("libtorch_cuda.so(0x10): at::add\n/v/site-packages/torch/nn/x.py(3): f\n/v/site-packages/timm/y.py(4): "
              "g\nC:\\a (b)\\train.py(88): step") == "train.py:88");
  CHECK(ownOf("/v/site-packages/torch/x.py(3): f\n/v/site-packages/vllm/y.py(4): g") == "y.py:4");
  CHECK(ownOf("libcuda.so.1(0x10)\napp(0x1a2b)") == "none");
  CHECK(parseFrame("app(0x1a2b)").place() == "app+0x1a2b");
}

TEST_CASE(
    "a line with nearly all the time gives way to the lines of its package, and a finding takes the line with most") {
  // Twelve short waits at line 5 take longer than one long wait at line 9.
  std::string events;
  const auto add = [&](std::string_view category, std::string_view name, int start, int length, int id,
                       std::string_view stack) {
    events += fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": 1, "ts": {}, "dur": {}, )"
                          R"("args": {{"correlation": {}, "device": 0, "stream": 7{}}}}},)",
                          category, name, start, length, id,
                          stack.empty() ? "" : fmt::format(R"(, "Call stack": "{}")", stack));
  };
  for (int i = 0; i < 13; ++i) {
    const int start = 1000 + 200 * i;
    add("cuda_runtime", "cudaLaunchKernel", start, 5, 2 * i + 1,
        fmt::format("/x/site-packages/model/layers.py({}): forward;main.py(3): run;", 40 + i % 2));
    add("kernel", "work", start + 10, 50, 2 * i + 1, "");
    add("cuda_runtime", "cudaStreamSynchronize", start + 6, i == 4 ? 80 : 60, 2 * i + 2,
        i == 4 ? "main.py(9): run;" : "main.py(5): run;");
  }
  events.pop_back();
  const std::string file = writeFile(R"({"traceEvents": [)" + events + "]}", newPath("lines.json")).string();
  const Json lines = report({"stats", file, "--by", "line"});
  REQUIRE(lines.size() == 2);
  CHECK((lines[0]["line"] == 40 && lines[1]["line"] == 41));
  const Json findings = report({"findings", file, "--whole-trace"});
  const auto waits =
      std::find_if(findings.begin(), findings.end(), [](const Json& one) { return one["code"] == "frequent_sync"; });
  REQUIRE(waits != findings.end());
  CHECK((*waits)["line"] == 5);
}
