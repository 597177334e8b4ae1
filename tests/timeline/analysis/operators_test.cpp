#include <cmath>

#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"
#include "timeline/analysis/flame/flame_graph.h"
#include "timeline/analysis/operators/breakdown.h"
#include "timeline/analysis/operators/kernel_groups.h"
#include "timeline/analysis/operators/operator_cost.h"
#include "timeline/analysis/operators/operator_facts.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/query/autograd_links.h"
#include "timeline/query/stack_walker.h"

using namespace warpline;
using namespace warpline::test;

namespace {

OperatorCost costWith(std::string_view name, std::string_view dims, std::string_view types = "",
                      std::string_view values = "", std::string_view strides = "") {
  return costOf(name, InputReader::parse({dims, strides, types, values}));
}

ReportRequest training() { return {open(dataFile("torch_stacks.json.gz"))}; }

}  // namespace

TEST_CASE("Products, convolutions and attention have their FLOPs and bytes") {
  const char* halves = R"(["c10::Half","c10::Half"])";
  CHECK(costWith("aten::mm", "[[3,5],[5,7]]", halves).flops == 210);
  CHECK(costWith("aten::mm", "[[3,5],[5,7]]", halves).bytes == 2 * (15 + 35 + 21));
  CHECK(costWith("aten::mm", "[[3,5],[5,7]]", halves).precision == Precision::Fp16);
  CHECK(costWith("aten::addmm", "[[7],[3,5],[5,7],[],[]]").flops == 210);
  CHECK(costWith("aten::baddbmm", "[[2,3,7],[2,3,5],[2,5,7]]").flops == 420);
  // 32 by 32 with a padding of 1 and a stride of 2 gives 16 by 16.
  CHECK(costWith("aten::cudnn_convolution", "[[2,4,32,32],[8,2,3,3],[],[],[],[]]", "",
                 R"(["","","[1, 1]","[2, 2]","[1, 1]","2"])")
            .flops == 2 * 2 * 256 * 144);
  CHECK(costWith("aten::convolution_backward", "[[2,8,16,16],[2,4,32,32],[8,2,3,3],[],[],[],[],[],[],[],[]]", "",
                 R"(["","","","","","","","False","","","[False, True, True]"])")
            .flops == 2 * 2 * 256 * 144);
  const char* heads = "[[2,4,16,8],[2,1,16,8],[2,1,16,8],[],[],[],[]]";
  CHECK(costWith("aten::_scaled_dot_product_cudnn_attention", heads, "", R"(["","","","","","","False"])").flops ==
        2 * 2 * 4 * 16 * 16 * 16);
  CHECK(costWith("aten::_scaled_dot_product_cudnn_attention", heads, "", R"(["","","","","","","True"])").flops ==
        2 * 4 * 16 * 16 * 16);
  CHECK(costWith("aten::add", "[[4,8],[8],[]]", R"(["float","float","Scalar"])").bytes == 4 * (32 + 8 + 32));
  CHECK(costWith("aten::mul", "[[4,8],[4,8]]", R"(["float","float"])", "", "[[8,1],[0,1]]").bytes == 4 * (32 + 8 + 32));
}

TEST_CASE("Packed, complex and grouped products have their FLOPs") {
  const char* packed = R"(["c10::Float4_e2m1fn_x2","c10::Float4_e2m1fn_x2"])";
  for (const char* name : {"aten::_scaled_mm", "aten::_scaled_mm_v2"}) {
    CHECK(costWith(name, "[[3,5],[5,7]]", packed).flops == 420);
    CHECK(costWith(name, "[[3,5],[5,7]]", packed).precision == Precision::Fp4);
    CHECK(std::isnan(costWith(name, "[[3,5],[5,7]]").flops));
  }
  CHECK(costWith("aten::mm", "[[3,5],[5,7]]", R"(["c10::complex<float>","c10::complex<float>"])").flops == 840);
  CHECK(costWith("aten::_grouped_mm", "[[3,5],[4,5,7],[4]]").flops == 210);
  CHECK(costWith("aten::_grouped_mm", "[[4,3,5],[5,7],[4]]").flops == 210);
  CHECK(costWith("aten::_grouped_mm", "[[4,3,5],[4,5,7],[]]").flops == 840);
  CHECK(costWith("aten::_grouped_mm", "[[3,5],[5,7],[4]]", R"(["float","float","int"])").bytes ==
        4 * (15 + 35 + 4 * 21));
}

TEST_CASE("A grouped product that would exceed the peak has padding, and so no FLOPs") {
  LaunchSites sites;
  sites.shapes.resize(1);
  sites.shapes[0].cost = costWith("aten::_grouped_mm", "[[12288,2048],[8,2048,4096],[8]]");
  const auto flopsIn = [&](int microseconds) {
    LaunchSite site;
    site.kernelTime = kMicrosecond * microseconds;
    site.precision = Precision::Bf16;
    return sumsOf(sites, site, peaksOf("NVIDIA H200", 132)).flops;
  };
  CHECK(flopsIn(300) == 2.0 * 12288 * 2048 * 4096);
  CHECK(std::isnan(flopsIn(150)));
}

TEST_CASE("A sliding window has the FLOPs of the keys within it") {
  const auto flopsWith = [](const std::string& causal, const std::string& before, const std::string& after) {
    return costWith("aten::_flash_attention_forward",
                    "[[1,16,1,8],[1,16,1,8],[1,16,1,8],[],[],[],[],[],[],[],[],[],[]]", "",
                    R"(["","","","","","","","",")" + causal + R"(","","",")" + before + R"(",")" + after + R"("])")
        .flops;
  };
  CHECK(flopsWith("True", "3", "0") == 32 * (1 + 2 + 3 + 13 * 4));
  CHECK(flopsWith("False", "1", "1") == 32 * (2 + 14 * 3 + 2));
  CHECK(flopsWith("False", "-1", "") == 32 * 256);
  CHECK(flopsWith("True", "99", "0") == 32 * 128);
}

TEST_CASE("Softmax and normalization have their bytes") {
  const char* types = R"(["c10::Half","Scalar","Scalar"])";
  CHECK(costWith("aten::_softmax", "[[4,8],[],[]]", types, R"(["","-1","False"])").bytes == 32 * (2 + 2));
  CHECK(costWith("aten::_softmax", "[[4,8],[],[]]", types, R"(["","-1","True"])").bytes == 32 * (2 + 4));
  CHECK(costWith("aten::native_layer_norm", "[[4,8],[],[8],[8]]", R"(["float","ScalarList","float","float"])").bytes ==
        4 * (32 + 8 + 8 + 32));
}

TEST_CASE("Odd or missing shapes give no figure") {
  for (const char* dims : {"", "[", "[[3,5]]", "[[3,5],[6,7]]", "[[3,-5],[-5,7]]", "[[3,5.5],[5.5,7]]",
                           "[[[3,5]],[5,7]]", "{}", "[[4000000000000,4000000000000],[4000000000000,4000000000000]]"}) {
    CAPTURE(dims);
    CHECK(std::isnan(costWith("aten::mm", dims).flops));
  }
  CHECK(std::isnan(costWith("aten::mm", "[[3,5],[5,7]]").bytes));
  CHECK(std::isnan(costWith("aten::cudnn_convolution", "[[2,4,32,32],[8,4,3,3],[],[],[],[]]").flops));
  CHECK(std::isnan(
      costWith("aten::cudnn_convolution", "[[2,4,32,32],[8,4,3,3],[],[],[]]", "", R"(["","","[1]","[0]","[1]"])")
          .flops));
  CHECK(std::isnan(costWith("aten::_flash_attention_forward", "[[64,4,8],[64,4,8],[64,4,8],[3],[3],[],[],[],[]]", "",
                            R"(["","","","","","","","","False"])")
                       .flops));
  CHECK(std::isnan(costWith("aten::add", "[[4],[4]]", R"(["float","c10::Half"])").bytes));
}

TEST_CASE("A GPU's peaks go by its name and its SMs") {
  const auto bf16 = [](std::string_view name, int sms) {
    return peaksOf(name, sms).teraflops[indexOf(Precision::Bf16)];
  };
  CHECK(bf16("NVIDIA H100 80GB HBM3", 132) == 989);
  CHECK(bf16("NVIDIA B300 SXM6 AC", 148) == 2250);
  CHECK(bf16("NVIDIA GB200", 152) == 2500);
  CHECK(bf16("NVIDIA H20", 78) == 148);
  CHECK(peaksOf("NVIDIA B200", 148).gigabytesPerSecond == 7672);
  CHECK(bf16("NVIDIA H100 PCIe", 114) == 756);
  CHECK(bf16("NVIDIA A100-SXM4-40GB MIG 3g.20gb", 54) == 156);
  CHECK(peaksOf("NVIDIA A100 80GB PCIe", 108).gigabytesPerSecond == 1935);
  for (const char* other :
       {"NVIDIA GeForce RTX 4090 Laptop GPU", "NVIDIA A10", "NVIDIA L40", "NVIDIA GH200 480GB", "Tesla T4"})
    CHECK(bf16(other, 76) == 0);
}

TEST_CASE("The walker gives each call the chain that it has") {
  const ReportRequest request = training();
  const Trace& trace = only(request.traces);
  StackWalker walker(trace);
  std::size_t differing = 0;
  for (const EventId work : trace.launchedByCall().all())
    differing += std::ranges::equal(walker.at(trace.callOf(work)),
                                    RangeOwnership::of(trace).chainOf(trace.callOf(work)), {}, &StackWalker::Frame::id)
                     ? 0
                     : 1;
  CHECK(trace.launchedByCall().size() > 500);
  CHECK(differing == 0);
}

TEST_CASE("Backward kernels count for their forward's module, and each row can be the scope") {
  const ReportRequest request = training();
  const std::vector<KernelGroup> rows =
      kernelGroupsOf(request, std::array{GroupLevel::Module, GroupLevel::Operator}, Job());
  const auto attention = std::ranges::find(rows, "MultiheadAttention", &KernelGroup::name);
  REQUIRE(attention != rows.end());
  const auto backward = std::find_if(
      attention, rows.end(), [](const KernelGroup& row) { return row.name == "aten::_cudnn_attention_backward"; });
  REQUIRE(backward != rows.end());
  CHECK(backward->parent == static_cast<std::size_t>(attention - rows.begin()));
  CHECK(backward->sums.flops == Approx(std::round(backward->sums.calls) * 2 * 16 * 12 * 512 * 512 * 5 * 64));
  CHECK(sumOf(kernelTable({request.traces, {.group = attention->target.group}}, Job()), "total_ns") ==
        attention->sums.time.ns);

  const std::vector<Fact> facts = modelFactsOf(request, backward->sums.longest, Job());
  REQUIRE(facts.back().label == "Forward");
  CHECK_THAT(facts.back().value, Catch::Contains("attention"));
  CHECK(modelFactsOf(request, facts.back().link.value(), Job()).back().label == "Backward");
}

TEST_CASE("A flame graph holds all the time, either way up") {
  const ReportRequest request = training();
  const auto named = [](const std::vector<FlameNode>& nodes, std::string_view start) {
    return std::ranges::count_if(nodes, [&](const FlameNode& node) { return node.name.starts_with(start); });
  };
  const std::vector<FlameNode> topDown = flameGraphOf(request, {}, Job());
  CHECK(topDown[0].total == totals(request.traces).kernelTime);
  CHECK(named(topDown, "torch/") == 0);
  CHECK(named(flameGraphOf(request, {.showsFramework = true}, Job()), "torch/") > 0);
  const std::vector<FlameNode> bottomUp = flameGraphOf(request, {.isBottomUp = true}, Job());
  CHECK(bottomUp[1].total == kernelRows(request, Job())[0].durations.total);
  const Column<EventId>& kernels = only(request.traces).kernelsByStart();
  const Duration span =
      only(request.traces).event(kernels[kernels.size() - 1]).end() - only(request.traces).event(kernels[0]).start;
  CHECK(flameGraphOf(request, {.isOfIdleTime = true}, Job())[0].total == span - totals(request.traces).kernelBusy);
}
