#include <string>
#include <vector>

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/torch_trace.h"
#include "tests/support/traces.h"
#include "timeline/analysis/operators/launch_sites.h"
#include "timeline/store/packed_attributes.h"

using namespace warpline;
using namespace warpline::test;

namespace {

constexpr const char* kProduct = "nvjet_tst";
constexpr const char* kActivation = "silu_kernel";

/// Captures a product of `rows` rows and an activation, both in the module Mlp.
void captureMlp(TorchTrace& trace, int at, int rows = 8, const std::string& activation = "aten::silu") {
  trace.host("cuda_runtime", "cudaStreamBeginCapture", at, 1);
  trace.host("python_function", "nn.Module: Mlp_0", at + 2, 30);
  trace.host("cpu_op", "aten::mm", at + 3, 9,
             {{"Input Dims", {{rows, 64}, {64, 32}}}, {"Input type", {"c10::BFloat16", "c10::BFloat16"}}});
  trace.host("cuda_runtime", "cudaLaunchKernel", at + 4, 4);
  trace.host("cuda_driver", "cuLaunchKernel", at + 5, 2);
  trace.host("cpu_op", activation, at + 20, 9);
  trace.host("cuda_runtime", "cudaLaunchKernel", at + 21, 2);
  trace.host("cuda_runtime", "cudaStreamEndCapture", at + 40, 1);
}

/// "operator/module" for each kernel, by start.
std::string placesIn(std::vector<std::string> files) {
  files.insert(files.begin(), "sql");
  files.emplace_back(
      "SELECT ifnull(operator, '') || '/' || ifnull(module, '') AS place FROM kernels ORDER BY start_ns");
  std::string places;
  for (const Json& row : report(files)) places += row["place"].get<std::string>() + " ";
  return places;
}

Json flopsOfProduct(std::vector<std::string> files) {
  files.insert(files.begin(), "stats");
  files.insert(files.end(), {"--by", "operator"});
  for (const Json& row : report(files)) {
    if (row["name"] == "aten::mm") return row["flops"];
  }
  return "no such row";
}

}  // namespace

TEST_CASE("A graph's kernels get the operators and modules of its capture") {
  TorchTrace trace;
  captureMlp(trace, 0);
  trace.graph(100, {kProduct, kActivation});
  trace.graph(200, {kProduct, kActivation});
  const std::string file = trace.save("captured.json");
  CHECK(placesIn({file}) == "aten::mm/Mlp aten::silu/Mlp aten::mm/Mlp aten::silu/Mlp ");
  CHECK(flopsOfProduct({file}) == 2 * (2 * 8 * 64 * 32));
}

TEST_CASE("A capture that does not fit a graph gives it nothing") {
  const auto givesNothing = [](int called, const std::vector<std::string>& kernels, TorchTrace trace = {}) {
    captureMlp(trace, 100);
    trace.graph(called, kernels);
    return placesIn({trace.save("unfit.json")}).find_first_not_of("/ ") == std::string::npos;
  };
  CHECK(!givesNothing(200, {kProduct, kActivation}));
  CHECK(givesNothing(200, {kActivation, kProduct}));
  CHECK(givesNothing(200, {kProduct, kActivation, kActivation}));
  CHECK(givesNothing(0, {kProduct, kActivation}));
  TorchTrace withRival;
  withRival.graph(150, {kProduct, "gelu_kernel"});
  CHECK(givesNothing(200, {kProduct, kActivation}, withRival));
  TorchTrace withBranch;
  withBranch.host("cuda_runtime", "cudaStreamWaitEvent", 115, 1);
  CHECK(givesNothing(200, {kProduct, kActivation}, withBranch));
}

TEST_CASE("The ids of nodes put the kernels of branches in the order of their capture") {
  TorchTrace trace;
  captureMlp(trace, 0);
  trace.host("cuda_runtime", "cudaStreamWaitEvent", 15, 1);
  trace.graph(100, {kActivation, kProduct}, {Json{{"graph node id", 1}}, Json{{"graph node id", 0}}});
  CHECK(placesIn({trace.save("branches.json")}) == "aten::silu/Mlp aten::mm/Mlp ");
}

TEST_CASE("Of several captures that fit, only what they agree on holds") {
  TorchTrace trace;
  captureMlp(trace, 0, 8);
  captureMlp(trace, 50, 16, "aten::gelu");
  trace.graph(100, {kProduct, kActivation});
  const std::string file = trace.save("two_captures.json");
  CHECK(placesIn({file}) == "aten::mm/Mlp /Mlp ");
  CHECK(flopsOfProduct({file}).is_null());
}

TEST_CASE("A capture in a trace beside the replay gives operators and modules, but no sizes") {
  TorchTrace capture;
  captureMlp(capture, 0);
  TorchTrace replay;
  replay.graph(100, {kProduct, kActivation});
  const std::vector<std::string> files{replay.save("replay.json"), capture.save("capture.json")};
  CHECK(placesIn({files[0]}) == "/ / ");
  CHECK(placesIn(files) == "aten::mm/Mlp aten::silu/Mlp ");
  CHECK(flopsOfProduct(files).is_null());
}

TEST_CASE("A recording that dates its nodes needs no inference") {
  const Traces traces = build([](TraceBuilder& builder) {
    RowTree& rows = builder.rows();
    const RowId process = rows.process(1, 1);
    const RowId thread = rows.thread(process, 5);
    rows[thread].number = 5;
    builder.add(rows.track(thread, RowKind::Ranges),
                {{0}, {100}, builder.name(EventKind::Range, "aten::mm, op_id = 1")});
    builder.add(rows.track(thread, RowKind::Calls),
                {{200}, {210}, builder.name(EventKind::Call, "cudaGraphLaunch"), 0, 9});
    std::string node;
    appendAttribute(node, kCapturedAtKey, std::int64_t{50});
    appendAttribute(node, kCapturedByKey, std::int64_t{5});
    const RowId gpu = rows.gpu(0);
    const Launch launch{builder.name(EventKind::Kernel, kProduct), rows[gpu].gpu};
    builder.add(rows.stream(rows.context(gpu, process, 1), 7),
                {{300}, {400}, launch.name, builder.detail(launch), 9, builder.attributes(node)});
  });
  const LaunchSites& sites = launchSitesOf(only(traces), Job());
  CHECK(sites.shapes[sites.of(eventNamed(traces, kProduct).event).shape].name == "aten::mm");
}

TEST_CASE("PyTorch's annotations name the operator and the module of a graph's kernel") {
  TorchTrace trace;
  trace.graph(0, {kProduct, kActivation}, {Json{{"module_fqn", "layers.0.mlp"}, {"name", "up"}}});
  const std::string file = trace.save("annotated.json");
  CHECK(placesIn({file}) == "up/layers.0.mlp / ");
  CHECK_THAT(run({"stats", file, "--by", "module"}).out, Catch::Contains("layers.0 "));
}

TEST_CASE("A server's steps have their tokens, and kernels have their step") {
  TorchTrace trace;
  trace.host("user_annotation", "execute_context_2(500)_generation_0(0)", 0, 1000);
  trace.kernel(kProduct, 1, 900);
  for (int i = 1; i <= 4; ++i) {
    trace.host("user_annotation", "execute_context_0(0)_generation_2(2)", 1000 * i, 1000);
    trace.kernel(kProduct, 1000 * i + 1, 900);
  }
  trace.kernel(kActivation, 9000, 5);
  const std::string file = trace.save("serving.json");
  const Json steps = report({"steps", file});
  REQUIRE(steps.size() == 5);
  CHECK(steps[0]["tokens"] == 500);
  CHECK(steps[0]["time_per_token_ns"] == steps[0]["duration_ns"].get<int>() / 500);
  CHECK(steps[2]["tokens_per_second"] == Approx(2000));
  CHECK(steps[2]["time_per_token_ns"] == 1'000'000);
  CHECK_THAT(run({"steps", file}).out, Catch::Contains("The decode steps do 2000 tokens a second."));
  CHECK(report({"sql", file, "SELECT group_concat(ifnull(step, '-'), '') AS steps FROM kernels"})[0]["steps"] ==
        "12345-");
}

TEST_CASE("A module with much time in unknown kernels has no FLOPs") {
  const auto moduleWith = [](int unknownLength) {
    TorchTrace trace;
    trace.host("python_function", "nn.Module: Layer_0", 0, 50);
    trace.product(1, 4096, 200);
    trace.host("cpu_op", "custom::experts", 20, 9);
    trace.kernel("run_experts", 21, unknownLength);
    return report({"stats", trace.save("opaque" + std::to_string(unknownLength) + ".json"), "--by", "module"}).at(0);
  };
  CHECK(moduleWith(2)["flops"] == std::int64_t{2} * 4096 * 4096 * 4096);
  CHECK(moduleWith(400)["flops"].is_null());
}
