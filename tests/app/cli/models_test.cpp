#include <fstream>

#include "tests/support/command.h"
#include "tests/support/files.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// Writes a PyTorch trace of one thread and one H100. Times are microseconds.
class TorchTrace {
 public:
  void host(const std::string& category, const std::string& name, int start, int length,
            const Json& arguments = Json::object()) {
    events_.push_back({{"ph", "X"},
                       {"cat", category},
                       {"name", name},
                       {"pid", 1},
                       {"tid", 1},
                       {"ts", start},
                       {"dur", length},
                       {"args", arguments}});
  }

  /// It is launched at `called`, and starts 5 µs later unless the stream is busy.
  void kernel(const std::string& name, int called, int length, Json arguments = Json::object()) {
    host("cuda_runtime", "cudaLaunchKernel", called, 2, {{"correlation", ++correlation_}});
    arguments.update(
        {{"correlation", correlation_}, {"device", 0}, {"stream", 7}, {"grid", {1320, 1, 1}}, {"block", {128, 1, 1}}});
    const int start = std::max(called + 5, busyUntil_ + 1);
    busyUntil_ = start + length;
    events_.push_back({{"ph", "X"},
                       {"cat", "kernel"},
                       {"name", name},
                       {"pid", 0},
                       {"tid", 7},
                       {"ts", start},
                       {"dur", length},
                       {"args", arguments}});
  }

  void product(int at, int columns, int length, const std::string& kernelName = "nvjet_tst") {
    host("cpu_op", "aten::mm", at, 9,
         {{"Input Dims", {{4096, 4096}, {4096, columns}}}, {"Input type", {"c10::BFloat16", "c10::BFloat16"}}});
    kernel(kernelName, at + 1, length);
  }

  void memory(int at, int address, int bytes) {
    allocated_ += bytes;
    events_.push_back({{"ph", "i"},
                       {"cat", "cpu_instant_event"},
                       {"name", "[memory]"},
                       {"pid", 1},
                       {"tid", 1},
                       {"ts", at},
                       {"args",
                        {{"Device Type", 1},
                         {"Device Id", 0},
                         {"Addr", 140'254'723'964'928 + address},
                         {"Bytes", bytes},
                         {"Total Allocated", allocated_},
                         {"Total Reserved", 1 << 20}}}});
  }

  [[nodiscard]] std::string save(const std::string& name, const std::string& gpu = "NVIDIA H100 80GB HBM3") const {
    const Path path = newPath(name);
    std::ofstream(path) << Json{
        {"deviceProperties",
         Json::array({{{"id", 0}, {"name", gpu}, {"computeMajor", 9}, {"computeMinor", 0}, {"numSms", 132}}})},
        {"traceEvents", events_}};
    return path.string();
  }

 private:
  Json events_ = Json::array();
  int correlation_ = 0;
  int busyUntil_ = 0;
  int allocated_ = 1000;
};

/// Null if there is no such finding.
Json findingOf(const TorchTrace& trace, const std::string& code) {
  for (const Json& finding : report({"findings", trace.save("findings.json")})) {
    if (finding["code"] == code) return finding;
  }
  return {};
}

}  // namespace

TEST_CASE("A product's rate is held against the peak, which the user can give") {
  TorchTrace trace;
  trace.product(0, 4096, 200);
  const Json row = report({"stats", trace.save("peak.json"), "--by", "shape"}).at(0);
  CHECK(row["flops"] == std::int64_t{2} * 4096 * 4096 * 4096);
  CHECK(row["shapes"] == "4096×4096, 4096×4096");
  CHECK(row["types"] == "BF16");
  CHECK(row["peak_percent"] == Approx(69.48).margin(0.01));
  const std::string unknown = trace.save("unknown_peak.json", "Some GPU");
  CHECK(report({"stats", unknown, "--by", "operator"})[0]["peak_percent"].is_null());
  CHECK_THAT(run({"stats", unknown, "--by", "operator"}).out, Catch::Contains("--peak-tflops"));
  CHECK(report({"stats", unknown, "--by", "operator", "--peak-tflops", "1000"})[0]["peak_percent"] ==
        Approx(68.72).margin(0.01));
  CHECK(run({"stats", unknown, "--by", "operator", "--peak-tflops", "fast"}).status == ExitStatus::BadInput);
}

TEST_CASE("Ranges from emit_nvtx count as operators, and missing shapes are named") {
  TorchTrace trace;
  trace.host("user_annotation", "aten::mm, seq = 4, op_id = 9, sizes = [[3, 5], [5, 7]], input_op_ids = [(0,0), (0,0)]",
             0, 9);
  trace.kernel("nvjet_tst", 1, 10);
  const Json row = report({"stats", trace.save("nvtx.json"), "--by", "operator"}).at(0);
  CHECK(row["name"] == "aten::mm");
  CHECK(row["flops"] == 210);
  CHECK(row["peak_percent"].is_null());
  CHECK_THAT(run({"stats", dataFile("jax.trace.json.gz").string(), "--by", "module"}).out,
             Catch::Contains("with_stack=True"));
}

TEST_CASE("Two runs compare by operator although their kernels differ") {
  TorchTrace before;
  before.product(0, 4096, 300, "old_gemm");
  TorchTrace after;
  after.product(0, 4096, 200, "new_gemm");
  for (const auto& [by, name] : {std::pair("operator", "aten::mm"), {"class", "matrix_product"}}) {
    const Json rows = report({"diff", before.save("old.json"), after.save("new.json"), "--by", by});
    REQUIRE(rows.size() == 1);
    CHECK(rows[0]["name"] == name);
    CHECK(rows[0]["change_ns"] == -100'000);
  }
}

TEST_CASE("Collectives have a size, a transfer time and a bus bandwidth") {
  const Json alone = report({"stats", dataFile("ranks/rank0.json.gz").string(), "--by", "collective"}).at(0);
  CHECK(alone["name"] == "all_reduce");
  CHECK(alone["waiting_ns"].is_null());
  for (const Json& row : report({"stats", dataFile("ranks").string(), "--by", "collective"})) {
    CHECK(row["transfer_ns"] < row["total_ns"]);
    CHECK(row["bus_bytes_per_second"] ==
          Approx(1.5e9 * row["bytes"].get<double>() * row["count"].get<double>() / row["transfer_ns"].get<double>()));
  }
}

TEST_CASE("NCCL's own ranges give the size, unless that is one rank's part") {
  for (const auto& [range, bytes] : {std::pair("ncclAllReduce", Json(4096)), {"ncclAllGather", Json()}}) {
    TorchTrace trace;
    trace.host("user_annotation", range, 0, 9, {{"Message size [bytes]", 4096}});
    trace.kernel("ncclDevKernel_Generic", 1, 10);
    CHECK(report({"stats", trace.save("nccl.json"), "--by", "collective"}).at(0)["bytes"] == bytes);
  }
}

TEST_CASE("Live memory is grouped by what allocated it") {
  TorchTrace trace;
  for (int step = 0; step < 4; ++step) {
    const int at = 1000 * step;
    trace.host("user_annotation", "ProfilerStep#" + std::to_string(step), at, 1000);
    trace.product(at + 10, 4096, 900);
    trace.host("cpu_op", "aten::empty", at + 14, 3);
    trace.memory(at + 15, 1, 5000);
    trace.memory(at + 30, 100 + step, 200);
    trace.memory(at + 500, 1, -5000);
  }
  const std::string file = trace.save("memory.json");
  const auto bytesByName = [](const Json& rows) {
    std::map<std::string, int> bytes;
    for (const Json& row : rows) bytes[row["name"]] = row["bytes"];
    return bytes;
  };
  using Bytes = std::map<std::string, int>;
  CHECK(bytesByName(report({"memory", file})) ==
        Bytes{{"aten::mm", 5000}, {"(no operator)", 800}, {"(from before the recording)", 1000}});
  CHECK(bytesByName(report({"memory", file, "--by", "range", "--at", "1.6ms"})).size() == 2);
  CHECK_THAT(run({"memory", file}).out, Catch::Contains("reserved 1 MiB. It grows by 200 B a step."));
}

TEST_CASE("A real trace's live memory is in its modules") {
  const Json rows = report({"memory", dataFile("torch_stacks.json.gz").string(), "--by", "module"});
  CHECK(std::ranges::count_if(
            rows, [](const Json& row) { return row["name"] == "MultiheadAttention" && row["bytes"] > 1 << 20; }) == 1);
}

TEST_CASE("Findings about a model fire, and keep quiet where all is well") {
  const auto productOf = [](int columns, int length, const char* kernel) {
    TorchTrace trace;
    trace.product(0, columns, length, kernel);
    return trace;
  };
  CHECK(findingOf(productOf(4096, 3020, "sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_ffma"), "fp32_products")["cost_ns"] ==
        Approx(3e6 * (1 - 67.0 / 495)));
  CHECK(findingOf(productOf(4096, 3020, "sm90_xmma_gemm_f32f32_tf32f32_f32"), "fp32_products").is_null());
  CHECK_THAT(findingOf(productOf(4097, 1400, "cutlass_gemm_align1"), "misaligned_products")["message"],
             Catch::Contains("4097 is no multiple of 8"));
  CHECK(findingOf(productOf(4097, 220, "nvjet_tst"), "misaligned_products").is_null());
  CHECK(findingOf(productOf(4096, 1400, "nvjet_tst"), "misaligned_products").is_null());

  TorchTrace chain;
  for (int i = 0; i < 3; ++i) {
    CHECK(findingOf(chain, "elementwise_chains").is_null());
    chain.kernel("void at::native::vectorized_elementwise_kernel<4>(int)", 3 * i, 100);
  }
  CHECK(findingOf(chain, "elementwise_chains")["cost_ns"] == Approx(200'000).margin(2));

  TorchTrace tiny;
  for (int i = 0; i < 50; ++i) {
    if (i == 49) CHECK(findingOf(tiny, "tiny_collectives").is_null());
    tiny.kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 3 * i, 40,
                {{"Collective name", "allreduce"}, {"In msg nelems", 64}, {"dtype", "Float"}, {"Group size", 8}});
  }
  CHECK(findingOf(tiny, "tiny_collectives")["cost_ns"] == 50 * 36'000);

  for (const int slow : {0, 4}) {
    TorchTrace steps;
    for (int step = 0, at = 0; step < 8; at += step++ == slow ? 6000 : 1000) {
      steps.host("user_annotation", "ProfilerStep#" + std::to_string(step), at, step == slow ? 6000 : 1000);
      if (step == slow) steps.host("user_annotation", "_compile.compile_inner (dynamo_timed)", at + 1, 5000);
      steps.product(at + (step == slow ? 5010 : 10), 4096, 900);
    }
    Json finding = findingOf(steps, "recompilation");
    CHECK(finding["cost_ns"] == (slow == 0 ? Json() : Json(5'000'000)));
  }
}
