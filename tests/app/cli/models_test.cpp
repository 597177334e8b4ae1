#include <fstream>

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/torch_trace.h"

using namespace warpline;
using namespace warpline::test;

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
