#include "timeline/analysis/findings/findings.h"

#include "tests/support/catch.h"
#include "tests/support/scene.h"
#include "timeline/analysis/findings/rules.h"
#include "timeline/counters/kernel_verdict.h"

using namespace warpline;
using namespace warpline::test;

namespace {

using Play = std::function<void(Scene&)>;

std::vector<Finding> findingsIn(const Play& play) {
  const ReportRequest request{stage(play)};
  return findingsOf(request, Job());
}

/// Kernels of `length` µs with `pause` µs after each, in which `between` is given the pause's start.
Play loop(int count, std::int64_t length, std::int64_t pause, void (*between)(Scene&, std::int64_t) = nullptr) {
  return [=](Scene& scene) {
    for (std::int64_t i = 0; i <= count; ++i) {
      const std::int64_t start = 100 + i * (length + pause);
      scene.kernel({start, start + length});
      if (between != nullptr && i < count) between(scene, start + length);
    }
  };
}

/// One kernel of 1,003 µs, of which 1,000 can be saved; and perhaps another beside it.
Play lone(const Scene::Kernel& kernel, bool hasCompany = false) {
  return [=](Scene& scene) {
    scene.kernel({100, 1103}, kernel);
    if (hasCompany) scene.kernel({100, 1103}, {.name = "other", .calledAt = 50, .stream = 8});
  };
}

void copyPageable(Scene& scene, std::int64_t at) { scene.copy({at, at + 50}, 1 << 20, MemoryKind::Pageable); }
void copyPinned(Scene& scene, std::int64_t at) { scene.copy({at, at + 50}, 1 << 20, MemoryKind::Pinned); }
void synchronize(Scene& scene, std::int64_t at) { scene.call({at - 20, at + 7}, "cudaStreamSynchronize"); }
void allocate(Scene& scene, std::int64_t at) { scene.call({at, at + 40}, "cudaMalloc"); }

struct Case {
  std::string_view code;
  Play fires;
  std::int64_t costMicroseconds;
  std::vector<Play> quiet;
};

std::vector<Case> cases() {
  const Launch nearCliff = shapeOf(132 * 12, 66);
  return {
      {"pageable_copy", loop(2, 100, 60, copyPageable), 100, {loop(2, 100, 60, copyPinned)}},
      {"frequent_sync", loop(10, 100, 30, synchronize), 270, {loop(9, 100, 30, synchronize)}},
      {"short_kernels", loop(100, 5, 10), 970, {loop(99, 5, 10), loop(100, 50, 10), loop(100, 5, 0)}},
      {"allocation_in_loop", loop(5, 100, 60, allocate), 200, {loop(4, 100, 60, allocate)}},
      {"slow_set_up",
       loop(1, 100, 30'100,
            [](Scene& s, std::int64_t at) {
              s.call({at, at + 30'000}, "cudaFree");
            }),
       30'000,
       {loop(5, 100, 60, allocate)}},
      {"host_bound", loop(1, 100, 503), 502, {loop(1, 50'000, 503)}},
      {"small_grid",
       lone({.shape = shapeOf(33)}),
       750,
       {lone({.shape = shapeOf(132)}), lone({.shape = shapeOf(33)}, true),
        lone({.name = "sm90_xmma_gemm", .shape = shapeOf(128)})}},
      {"wave_tail",
       lone({.shape = shapeOf(132 * 10)}),
       375,
       {lone({.shape = shapeOf(132 * 16)}), lone({.shape = shapeOf(132 * 82)})}},
      {"occupancy_cliff",
       lone({.shape = nearCliff}),
       250,
       {lone({.shape = shapeOf(132 * 12, 128)}), lone({.name = "cutlass_gemm", .shape = nearCliff})}},
      {"exposed_communication",
       [](Scene& scene) {
         scene.kernel({100, 300});
         scene.kernel({200, 800}, {.name = "ncclAllReduce", .stream = 8});
       },
       500,
       {lone({.name = "ncclAllReduce"}, true), lone({.name = "ncclAllReduce"})}},
      {"exposed_copy", loop(2, 100, 60, copyPinned), 100, {loop(2, 100, 60, copyPageable)}},
      {"unified_memory",
       loop(2, 100, 60,
            [](Scene& s, std::int64_t at) {
              s.copy({at - 40, at}, 4096, MemoryKind::Managed);
            }),
       80,
       {loop(2, 100, 60, copyPinned)}},
      {"dependency",
       [](Scene& scene) {
         scene.kernel({100, 200});
         scene.streamWait(150, 14);
         scene.kernel({700, 800}, {.calledAt = 160});
       },
       500,
       {loop(1, 100, 500)}},
      {"host_communication",
       loop(2, 100, 60,
            [](Scene& s, std::int64_t at) {
              s.range({at, at + 50}, "MPI_Allreduce");
            }),
       100,
       {loop(2, 100, 60)}},
      {"unknown_idle",
       [](Scene& scene) {
         scene.kernel({100, 200});
         scene.kernel({700, 800}, {.hasCall = false});
       },
       0,
       {loop(1, 100, 500)}},
      {"partial_warps",
       lone({.shape = {.grid = {9000, 1, 1}, .block = {48, 1, 1}}}),
       250,
       {lone({.shape = {.grid = {9000, 1, 1}, .block = {8, 8, 1}}})}},
      {"opaque_graphs", lone({.kind = EventKind::Graph}), 0, {lone({})}},
  };
}

}  // namespace

TEST_CASE("each rule fires with its cost and evidence, and keeps quiet just short of that") {
  const std::vector<Case> all = cases();
  // The rules about models and counters need operators and metrics, and are tested with those.
  const std::vector<Rule> ofModels = modelRules();
  for (const Rule& rule : findingRules()) {
    if (std::ranges::count(ofModels, rule.code, &Rule::code) > 0) continue;
    if (rule.code != "small_grid" && std::ranges::count(kSlowCauses, rule.code, &SlowCauseInfo::key) > 0) continue;
    INFO(rule.code);
    const auto test = std::ranges::find(all, rule.code, &Case::code);
    REQUIRE(test != all.end());
    const std::vector<Finding> findings = findingsIn(test->fires);
    const auto found = std::ranges::find(findings, rule.code, &Finding::code);
    REQUIRE(found != findings.end());
    CHECK(found->cost.ns == test->costMicroseconds * 1000);
    CHECK((found->target.event || found->target.span));
    for (const Play& play : test->quiet) CHECK(std::ranges::count(findingsIn(play), rule.code, &Finding::code) == 0);
  }
}

TEST_CASE("low occupancy alone is no finding") { CHECK(findingsIn(lone({.shape = shapeOf(132 * 4, 255)})).empty()); }

TEST_CASE("no finding saves more than all of its scope") {
  const ReportRequest request{open(dataFile("stalls.sqlite")), {.rangeName = "C"}};
  const Finding first = findingsOf(request, Job()).at(0);
  // Pinned, the copies still take a fifth of their time.
  CHECK(first.costPercent == Approx(78).margin(1));
  CHECK_THAT(first.message, mentions("5 transfers"));
}

TEST_CASE("findings are ranked by what they could save") {
  CHECK(columnOf(findingTable(findingsIn(loop(6, 100, 200, allocate))), "code") ==
        Texts{"host_bound", "allocation_in_loop"});
}

TEST_CASE("a dependency names the stream that is awaited") {
  const std::vector<Case> all = cases();
  CHECK_THAT(findingsIn(std::ranges::find(all, "dependency", &Case::code)->fires).at(0).message,
             mentions("an event of stream 14"));
}
