#include <fmt/format.h>

#include "app/files/open_run.h"
#include "tests/support/manual.h"
#include "tests/support/scene.h"
#include "tests/support/torch_trace.h"
#include "timeline/analysis/diagnosis/diagnosis.h"

using namespace warpline;
using namespace warpline::test;

namespace {

using Source = std::function<Traces()>;

Source scene(const std::function<void(Scene&)>& play) {
  return [play] { return stage(play); };
}

Source file(const std::string& name) {
  return [name] {
    Job job;
    return openRun({dataFile(name).string()}, {}, job);
  };
}

/// The last launch of one kernel in a recording with samples; or from "min", all its launches with their counters.
Source sampled(const std::string& kernel, const std::string& from = "max") {
  return [=] {
    const std::string whole = dataFile("kernels_samples.sqlite").string();
    const Json times =
        report({"sql", whole,
                "SELECT " + from + "(start_ns) AS start, max(end_ns) AS end FROM kernels WHERE short_name = '" +
                    kernel + "'"})
            .at(0);
    Job job;
    return openRun({whole},
                   {.load = {.time = {{times["start"].get<std::int64_t>()}, {times["end"].get<std::int64_t>()}}}}, job);
  };
}

Source torch(const std::function<void(TorchTrace&)>& play) {
  return [play] {
    TorchTrace trace;
    play(trace);
    return open(trace.save("rule.json"));
  };
}

/// Kernels of `length` µs with `pause` µs after each, in which `between` is given the pause's start.
Source loop(int count, std::int64_t length, std::int64_t pause, void (*between)(Scene&, std::int64_t) = nullptr) {
  return scene([=](Scene& s) {
    for (std::int64_t i = 0; i <= count; ++i) {
      const std::int64_t start = 100 + i * (length + pause);
      s.kernel({start, start + length});
      if (between != nullptr && i < count) between(s, start + length);
    }
  });
}

/// One kernel of 1,003 µs, of which 1,000 can be saved; and perhaps another beside it.
Source lone(const Scene::Kernel& kernel, bool hasCompany = false) {
  return scene([=](Scene& s) {
    s.kernel({100, 1103}, kernel);
    if (hasCompany) s.kernel({100, 1103}, {.name = "other", .calledAt = 50, .stream = 8});
  });
}

Source copies(MemoryKind source, std::int64_t bytes) {
  return scene([=](Scene& s) {
    s.kernel({5, 100});
    s.blockingCopy({100, 1104}, bytes, source);
    s.kernel({1110, 1200});
  });
}

/// Kernels of 20 µs that were all launched before the first one ended.
Source queued(int count, std::int64_t pause) {
  return scene([=](Scene& s) {
    s.kernel({5, 1000});
    for (std::int64_t i = 0; i < count; ++i)
      s.kernel({1000 + pause + i * (20 + pause), 1020 + pause + i * (20 + pause)}, {.calledAt = 10 + 3 * i});
  });
}

Source product(int columns, int length, const char* kernel) {
  return torch([=](TorchTrace& trace) { trace.product(0, columns, length, kernel); });
}

/// Kernels of PyTorch that were all queued in time, each with its length.
using Kernels = std::vector<std::pair<std::string, int>>;

Source inARow(const Kernels& kernels, int rounds = 1, bool growsEachRound = false) {
  return torch([=](TorchTrace& trace) {
    int called = 0;
    for (int round = 0; round < rounds; ++round) {
      for (const auto& [name, length] : kernels)
        trace.kernel(name, called += 3, length, {{"grid", {1320 + (growsEachRound ? round : 0), 1, 1}}});
    }
  });
}

std::string pass(const std::string& functor) {
  return "void at::native::vectorized_elementwise_kernel<4, at::native::" + functor + ">(int)";
}

const std::string kProduct = "nvjet_tst";
const std::string kSoftmax = "void softmax_warp_forward<c10::Half, c10::Half, float, 11, false, false>(int)";
const std::string kToNhwc = "void cudnn::nchwToNhwcKernel<__half>(int)";
const std::string kConvolution = "sm90_xmma_fprop_implicit_gemm_f16f16";

/// Four times: an upload, a kernel, a download of so many bytes, and some work on the host.
Source trips(std::int64_t downloaded, std::int64_t hostWork = 0) {
  return scene([=](Scene& s) {
    for (std::int64_t at = 0; at < 4 * (310 + hostWork); at += 310 + hostWork) {
      s.blockingCopy({at, at + 100}, 1'000'000);
      s.kernel({at + 104, at + 204}, {.stream = 9});
      s.blockingDownload({at + 205, at + 309}, downloaded);
    }
  });
}

/// In each of five rounds, four threads put a kernel of 1 ms into one stream, wait for it, and then for each other.
Source threadsInOneStream(std::int32_t blocks) {
  return scene([=](Scene& s) {
    for (std::int64_t at = 0; at < 5 * 4050; at += 4050) {
      for (std::int64_t i = 0; i < 4; ++i) {
        s.thread(i + 1);
        s.kernel({at + 10 + 1000 * i, at + 1009 + 1000 * i}, {.calledAt = at + 5 + i, .shape = shapeOf(blocks)});
        s.call({at + 10 + i, at + 1012 + 1000 * i}, "cudaStreamSynchronize");
      }
    }
  });
}

/// Small kernels in two streams, with a tiny one in a third stream between them.
Source aroundThirdStream(StreamKind third) {
  return scene([=](Scene& s) {
    s.describeStream(1, StreamKind::Blocking);
    s.describeStream(2, StreamKind::Blocking);
    s.describeStream(7, third);
    s.kernel({5, 1005}, {.stream = 1, .shape = shapeOf(8)});
    s.kernel({1006, 1008}, {.calledAt = 5, .shape = shapeOf(1)});
    s.kernel({1009, 2009}, {.calledAt = 8, .stream = 2, .shape = shapeOf(8)});
  });
}

Source collectives(int count) {
  return torch([=](TorchTrace& trace) {
    trace.host("user_annotation", "step", 0, 3000);
    for (int i = 0; i < count; ++i)
      trace.kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 3 * i, 40,
                   {{"Collective name", "allreduce"}, {"In msg nelems", 64}, {"dtype", "Float"}, {"Group size", 8}});
  });
}

Source compilingInStep(int slow) {
  return torch([=](TorchTrace& trace) {
    int at = 0;
    for (int step = 0; step < 8; ++step) {
      const int length = step == slow ? 6000 : 1000;
      trace.host("user_annotation", "ProfilerStep#" + std::to_string(step), at, length);
      if (step == slow) trace.host("user_annotation", "_compile.compile_inner (dynamo_timed)", at + 1, 5000);
      trace.product(at + length - 990, 4096, 900);
      at += length;
    }
  });
}

void synchronize(Scene& s, std::int64_t at) { s.call({at - 20, at + 7}, "cudaStreamSynchronize"); }
void allocate(Scene& s, std::int64_t at) { s.call({at, at + 40}, "cudaMalloc"); }
void migrate(Scene& s, std::int64_t at) { s.copy({at - 40, at}, 4096, MemoryKind::Managed); }
void setUp(Scene& s, std::int64_t at) { s.call({at, at + 30'000}, "cudaFree"); }
void reduceOnHost(Scene& s, std::int64_t at) { s.range({at, at + 50}, "MPI_Allreduce"); }
void loadBatch(Scene& s, std::int64_t at) { s.range({at, at + 400}, "enumerate(DataLoader)#_Iter.__next__"); }
void collect(Scene& s, std::int64_t at) { s.sample({at, at + 400}, {"a.py(3): step", "[garbage collection]"}); }
void compute(Scene& s, std::int64_t at) { s.sample({at, at + 400}, {"a.py(3): step"}); }
void tokenize(Scene& s, std::int64_t at) { s.range({at, at + 400}, "tokenize"); }

struct Case {
  std::string_view code;
  Source fires;
  /// Nothing for a real recording, whose gain was not made to measure.
  std::optional<double> savingMicroseconds;
  std::vector<Source> quiet;
};

std::vector<Case> cases() {
  const Launch nearCliff = shapeOf(132 * 12, 66);
  Launch spilling = nearCliff;
  spilling.localBytes = 64;
  const Source counters = file("programs/kernels.sqlite.xz");
  const Source bottlenecks = file("bottlenecks_counters.sqlite");
  const Source unmeasured = file("bottlenecks.sqlite");
  const Source exposed = scene([](Scene& s) {
    s.kernel({100, 300});
    s.kernel({200, 800}, {.name = "ncclAllReduce", .stream = 8});
  });
  const auto pieces = [](int count, std::int64_t bytes) {
    return scene([=](Scene& s) {
      for (std::int64_t i = 0; i < count; ++i) s.blockingCopy({100 + 12 * i, 110 + 12 * i}, bytes);
      s.kernel({104 + 12 * count, 114 + 12 * count});
    });
  };
  using enum MemoryKind;
  return {
      {"small_copies", pieces(21, 500), 240, {pieces(15, 500), pieces(21, 100'000)}},
      {"pipeline_bubble", file("workloads/pipeline"), {}, {file("workloads/straggler")}},
      {"straggler", file("workloads/straggler"), {}, {file("workloads/one_host")}},
      {"pageable_copy", copies(Pageable, 5'000'000), 898, {copies(Pinned, 5'000'000), copies(Pageable, 1000)}},
      {"exposed_copy", copies(Pinned, 5'000'000), 198, {copies(Pageable, 5'000'000), copies(Pinned, 1000)}},
      {"unified_memory", loop(2, 100, 60, migrate), 120, {loop(2, 100, 60)}},
      {"exposed_communication", exposed, 500, {lone({.name = "ncclAllReduce"}, true), lone({.name = "ncclAllReduce"})}},
      {"host_communication", loop(2, 100, 60, reduceOnHost), 100, {loop(2, 100, 60)}},
      {"dependency", queued(50, 4), 200, {queued(49, 4), queued(50, 1)}},
      {"frequent_sync", loop(10, 100, 30, synchronize), 270, {loop(9, 100, 30, synchronize)}},
      {"short_kernels", loop(100, 5, 10), 970, {loop(40, 5, 10), loop(100, 5, 400), loop(100, 5, 0)}},
      {"allocation_in_loop", loop(5, 100, 60, allocate), 200, {loop(4, 100, 60, allocate)}},
      {"slow_set_up", loop(1, 100, 30'100, setUp), 30'000, {loop(5, 100, 60, allocate)}},
      {"recompilation", compilingInStep(4), 5000, {compilingInStep(0)}},
      {"data_loader", loop(1, 100, 503, loadBatch), 400, {loop(1, 100, 503, tokenize)}},
      {"garbage_collection", loop(1, 100, 503, collect), 400, {loop(1, 100, 503, compute)}},
      {"host_bound", loop(1, 100, 503), 502, {loop(1, 50'000, 503), loop(100, 5, 10), loop(1, 100, 503, loadBatch)}},
      {"small_grid",
       lone({.shape = shapeOf(33)}),
       750,
       {lone({.shape = shapeOf(132)}), lone({.shape = shapeOf(33)}, true),
        lone({.name = "sm90_xmma_gemm", .shape = shapeOf(8)})}},
      {"wave_tail",
       lone({.shape = shapeOf(132 * 10)}),
       375,
       {lone({.shape = shapeOf(132 * 16)}), lone({.shape = shapeOf(132 * 82)})}},
      {"occupancy_cliff",
       lone({.shape = nearCliff}),
       250,
       {lone({.shape = shapeOf(132 * 12, 128)}), lone({.shape = spilling}),
        lone({.name = "cutlass_gemm", .shape = nearCliff})}},
      {"partial_warps",
       lone({.shape = {.grid = {9000, 1, 1}, .block = {48, 1, 1}}}),
       250,
       {lone({.shape = {.grid = {9000, 1, 1}, .block = {8, 8, 1}}})}},
      {"fp32_products",
       product(4096, 3020, "sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_ffma"),
       3000 * (1 - 1.25 * 67.0 / 495),
       {product(4096, 3020, "nvjet_tst")}},
      {"fp32_products", product(4096, 3020, "sm90_xmma_gemm_f32f32_tf32f32_f32"), 3000 * (1 - 0.43), {}},
      {"misaligned_products",
       product(4097, 1400, "cutlass_gemm_align1"),
       1169,
       {product(4097, 220, "nvjet_tst"), product(4096, 1400, "nvjet_tst")}},
      {"misaligned_products",
       inARow({{"cutlass_75_tensorop_bf16_s1688gemm_bf16_128x128_tn_align1", 1020}}),
       830,
       {inARow({{"cutlass_80_simt_dgemm_128x128_tn_align1", 1020}}),
        inARow({{"cutlass_80_tensorop_bf16_s16816gemm_nn_align2", 1020}, {kToNhwc, 9}, {kToNhwc, 9}})}},
      {"elementwise_chains",
       inARow({{pass("Mul"), 100}, {pass("Add"), 100}, {pass("Tanh"), 100}}),
       194,
       {inARow({{pass("Mul"), 100}, {pass("Add"), 100}}, 2),
        inARow({{pass("Sum"), 100}, {pass("direct_copy"), 100}, {pass("GeluBackward"), 100}}),
        inARow({{pass("Mul"), 100}, {pass("Add"), 100}, {pass("addcdiv"), 100}}, 16, true)}},
      {"unfused_optimizer",
       inARow({{pass("lerp"), 100}, {pass("addcdiv"), 100}}, 16, true),
       3200 * (1 - 0.38) + 28,
       {inARow({{pass("lerp"), 100}, {pass("addcdiv"), 100}}, 11, true),
        inARow({{pass("lerp"), 100}, {pass("addcdiv"), 100}}, 16)}},
      {"unfused_attention",
       inARow({{kProduct, 200}, {pass("Mul"), 300}, {kSoftmax, 500}, {kProduct, 200}}),
       1003,
       {inARow({{kProduct, 900}, {kSoftmax, 500}, {kProduct, 200}}), inARow({{kProduct, 200}, {kSoftmax, 500}}),
        inARow({{kProduct, 200},
                {"void softmax_warp_forward<float, float, float, 11, true, false>(int)", 500},
                {kProduct, 200}})}},
      {"memory_format",
       inARow({{kToNhwc, 100}, {kConvolution, 300}, {"void at::native::batch_norm_backward_kernel<float>(int)", 520}}),
       410,
       {inARow({{kConvolution, 300}, {"void at::native::batch_norm_backward_kernel<float>(int)", 520}}),
        inARow({{kToNhwc, 100},
                {kConvolution, 300},
                {"void at::native::batch_norm_backward_reduce_channels_last_kernel<4>(int)", 520}})}},
      {"fp64",
       inARow({{pass("MulFunctor<double>"), 1020}}),
       510,
       {inARow({{"void relax<double>(double*)", 1020}}),
        inARow({{"void at::native::scale<float>(float*, double)", 1020}}),
        inARow({{pass("Mul"), 5}, {"sm90_xmma_gemm_f64f64_f64f64_f64_nn", 1020}})}},
      {"round_trip", trips(1'000'000), {}, {trips(500'000)}},
      {"serialized_streams", threadsInOneStream(8), 5 * 2997, {threadsInOneStream(1320), queued(50, 1)}},
      {"serialized_streams", aroundThirdStream(StreamKind::Legacy), 997, {aroundThirdStream(StreamKind::NonBlocking)}},
      {"tiny_collectives", collectives(50), 50 * 36, {collectives(49)}},
      {"opaque_graphs", lone({.kind = EventKind::Graph}), 0, {lone({})}},
      {"uncoalesced", bottlenecks, {}, {unmeasured}},
      {"bank_conflicts", bottlenecks, {}, {unmeasured}},
      {"divergence", bottlenecks, {}, {unmeasured}},
      {"imbalance", bottlenecks, {}, {unmeasured}},
      {"local_memory", counters, {}, {bottlenecks}},
      {"atomics", sampled("histogram_global"), {}, {sampled("histogram_shared")}},
      {"fp64", sampled("decay_double"), {}, {sampled("decay_float")}},
      {"narrow_access", sampled("invert_bytes"), {}, {sampled("invert_vectors")}},
      {"no_reuse", sampled("product_naive", "min"), {}, {sampled("product_tiled", "min")}},
      {"barrier", sampled("sum_by_first_thread"), {}, {sampled("sum_by_shuffles")}},
      {"slow_instructions", sampled("wrap_divided"), {}, {sampled("wrap_masked")}},
  };
}

/// Of the whole trace.
std::optional<Finding> findingIn(const Source& source, std::string_view code) {
  for (const Finding& finding : diagnose({source()}, Job()).findings) {
    if (finding.code == code) return finding;
  }
  return std::nullopt;
}

}  // namespace

TEST_CASE("every rule fires with its gain and evidence, and keeps quiet just short of that") {
  const std::vector<Case> all = cases();
  for (const Rule& rule : allRules()) {
    INFO(rule.code);
    CHECK(std::ranges::any_of(all, [&](const Case& test) { return test.code == rule.code && !test.quiet.empty(); }));
  }
  for (const Case& test : all) {
    INFO(test.code);
    for (const Source& source : test.quiet) CHECK_FALSE(findingIn(source, test.code));
    const std::optional<Finding> found = findingIn(test.fires, test.code);
    CHECK(found);
    if (!found) continue;
    if (test.savingMicroseconds) CHECK(found->saving.real() / 1000 == Approx(*test.savingMicroseconds).epsilon(0.01));
    CHECK(found->evidence.count > 0);
    // A fix also takes away the pauses and the launches that belong to its evidence.
    if (test.code != "serialized_streams") CHECK(found->saving.real() <= 1.1 * found->evidence.time.real());
  }
}

TEST_CASE("an assumed ratio gives a range, and a bound none") {
  const Diagnosis diagnosis = diagnose({inARow({{kProduct, 200}, {kSoftmax, 800}, {kProduct, 200}})()}, Job());
  CHECK(diagnosis.verdict == "Use fused attention. The run would take 100 µs to 280 µs instead of 1.21 ms.");
  CHECK(findingIn(lone({.shape = shapeOf(33)}), "small_grid")->isUpperBound);
}

TEST_CASE("a fix that may be wrong for the program states its condition") {
  CHECK_THAT(findingIn(loop(10, 100, 30, synchronize), "frequent_sync")->action,
             mentions("if the host does not need the result"));
  CHECK_THAT(findingIn(trips(1'000'000), "round_trip")->action, mentions("if each upload brings back"));
  const Finding withHostWork = findingIn(trips(1'000'000, 2000), "round_trip").value();
  CHECK_THAT(withHostWork.action, Catch::StartsWith("Move to the GPU what the host does"));
  CHECK(withHostWork.isUpperBound);
  CHECK(withHostWork.saving > kMillisecond * 6);
}

TEST_CASE("small products in a row are to be batched") {
  const Source source = scene([](Scene& s) {
    for (std::int64_t at = 10; at < 410; at += 20) s.kernel({at, at + 4}, {.name = kProduct, .shape = shapeOf(2)});
  });
  const Finding found = findingIn(source, "short_kernels").value();
  CHECK_THAT(found.action, Catch::StartsWith("Make one batched call"));
  CHECK(found.percent > 95);
}

TEST_CASE("the programs of eager JAX are to be put under one jit") {
  const auto programs = [](std::int64_t pause) {
    return scene([=](Scene& s) {
      for (std::int64_t i = 0; i < 60; ++i) {
        s.range({i * pause, i * pause + 20},
                fmt::format("XlaModule:#hlo_module=jit_{}#", std::string(static_cast<std::size_t>(i + 1), 'a')));
        s.kernel({i * pause + 10, i * pause + 12}, {.name = fmt::format("wrapped_{}", i)});
      }
    });
  };
  CHECK_THAT(diagnose({programs(500)()}, Job()).verdict, Catch::StartsWith("Put the whole step under one jax.jit."));
  CHECK_FALSE(findingIn(programs(5000), "short_kernels"));
}

TEST_CASE("gains are for the run without the profiler's known cost") {
  const Diagnosis diagnosis = diagnose({torch([](TorchTrace& trace) {
                                         for (int at = 0; at < 1500; at += 15) {
                                           for (int depth = 0; depth < 3; ++depth)
                                             trace.host("cpu_op", "aten::add", at + depth, 9 - 2 * depth);
                                           trace.kernel("add", at + 3, 3);
                                         }
                                       })()},
                                       Job());
  CHECK(diagnosis.profilerPercent == Approx(30).margin(1));
  // Of 10.5 µs for each kernel, its 3 µs and the pause in a graph stay.
  CHECK(diagnosis.findings.at(0).percent == Approx(100 * (1 - 3.3 / 10.5)).margin(1.5));
  CHECK_THAT(diagnosis.verdict, mentions("without the profiler"));
}

TEST_CASE("a comparison says which finding a change removed, and what limits the run now") {
  const auto saved = [](const std::string& name, const Kernels& kernels) {
    TorchTrace trace;
    int called = 0;
    for (const auto& [kernel, length] : kernels) trace.kernel(kernel, called += 3, length);
    return trace.save(name);
  };
  const std::string before = saved("before.json", {{kProduct, 200}, {kSoftmax, 800}, {kProduct, 200}});
  const std::string after = saved("after.json", {{"flash_fwd_kernel", 240}});
  CHECK_THAT(run({"diff", before, after}).out,
             mentions("removed the finding unfused_attention, which predicted a gain of 77% to 91%") &&
                 mentions("the measured gain is 80%. Now: No fix stands out"));
  CHECK(report({"diff", before, after, "--by", "finding"}).at(0)["verdict"] == "removed");
  CHECK(report({"diff", before, before, "--by", "finding"}).at(0)["verdict"] == "stays");
  CHECK(report({"diff", after, before, "--by", "finding"}).at(0)["verdict"] == "new");
}

TEST_CASE("pinning claims the large copies, and not the waits in small ones") {
  const Source reads = scene([](Scene& s) {
    s.blockingCopy({0, 104}, 1'000'000);
    for (std::int64_t at = 110; at < 10'000; at += 100) {
      s.kernel({at + 3, at + 50}, {.stream = 9});
      s.blockingCopy({at + 48, at + 90}, 1 << 15);
    }
  });
  CHECK_FALSE(findingIn(reads, "pageable_copy"));
}

TEST_CASE("low occupancy alone is no finding") {
  CHECK(diagnose({lone({.shape = shapeOf(132 * 4, 255)})()}, Job()).findings.empty());
}

TEST_CASE("the manual lists every rule as it describes itself") {
  std::vector<ManualRow> rows{{"Code", "`bound`", "Cites", "Is replayed as"}};
  for (const Rule& rule : allRules()) {
    CHECK_FALSE(rule.cites.empty());
    rows.push_back({fmt::format("`{}`", rule.code),
                    rule.bound == Bound::Unknown ? "" : fmt::format("`{}`", kBoundKeys.at(indexOf(rule.bound))),
                    std::string(rule.cites), std::string(rule.replay)});
  }
  checkManualTable("diagnosis-reference.md", rows);
}

TEST_CASE("a program that allocates from a pool is not told to use one") {
  const auto fromPool = [](Scene& s, std::int64_t at) { s.call({at, at + 40}, "cudaMallocAsync"); };
  const Finding finding = findingIn(loop(5, 100, 60, fromPool), "allocation_in_loop").value_or(Finding());
  CHECK_THAT(std::string(finding.advice), mentions("ReleaseThreshold") && !mentions("cudaMallocAsync"));
}
