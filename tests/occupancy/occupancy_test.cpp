#include "occupancy/waves.h"
#include "occupancy/what_if.h"
#include "tests/support/catch.h"
#include "timeline/analysis/occupancy/occupancy_text.h"
#include "timeline/table/launch_fit.h"

using namespace warpline;

namespace {

GpuLimits gpu(const char* capability) { return limitsOf(parseCapability(capability).value()).value(); }

}  // namespace

TEST_CASE("resident blocks are those of NVIDIA's calculator") {
  struct Case {
    const char* capability;
    BlockNeeds needs;
    int blocks;
  };
  const Case c = GENERATE(values<Case>({{"9.0", {256, 128, 24000, 8}, 2},
                                        {"9.0", {32, 16, 0}, 32},
                                        {"9.0", {64, 32, 0, 4}, 16},
                                        {"9.0", {384, 168, 232448}, 1},
                                        {"9.0", {384, 168, 232449}, 0},
                                        {"9.0", {128, 32, 8192, 1, 25}, 7},
                                        {"9.0", {128, 32, 0, 1, 0}, 8},
                                        {"8.0", {96, 40, 0}, 16},
                                        {"8.0", {128, 32, 49152}, 3},
                                        {"8.0", {800, 80, 0}, 0},
                                        {"8.6", {1024, 32, 0}, 1},
                                        {"7.5", {256, 64, 20000}, 3},
                                        {"6.0", {32, 88, 0}, 22},
                                        {"6.1", {32, 88, 0}, 20},
                                        {"12.0", {64, 32, 0, 2}, 12},
                                        {"3.0", {64, 29, 6341}, 7},
                                        {"9.0", {1025, 16, 0}, 0}}));
  CAPTURE(c.capability, c.needs.threads, c.needs.registers, c.needs.sharedBytes);
  CHECK(computeOccupancy(gpu(c.capability), c.needs).blocksPerSm == c.blocks);
}

TEST_CASE("a carve-out that the driver fitted to the launch is not named as its limiter") {
  CHECK(computeOccupancy(gpu("9.0"), {.threads = 32, .registers = 16, .carveOutBytes = 32768}).limiters() ==
        std::vector{Resource::Blocks});
  CHECK(computeOccupancy(gpu("9.0"), {.threads = 32, .registers = 16, .carveOutBytes = 16384}).limiters() ==
        std::vector{Resource::SharedMemory});
}

TEST_CASE("the nearest change fits one more block, and one step less of it does not") {
  const GpuLimits limits = knownGpus()[GENERATE(range<std::size_t>(0, knownGpus().size()))];
  int changes = 0;
  for (int registers = 24; registers <= std::min(limits.registersPerThread, 76); registers += 13) {
    for (int shared = 0; shared < 48000; shared += 9000) {
      const BlockNeeds needs{256, registers, shared};
      const std::optional<NextBlock> next = nearestChange(limits, needs);
      if (!next) continue;
      ++changes;
      const int before = computeOccupancy(limits, needs).blocksPerSm;
      const BlockNeeds changed{next->threads.value_or(256), next->registers.value_or(registers),
                               next->sharedBytes.value_or(shared)};
      CHECK(computeOccupancy(limits, changed).blocksPerSm > before);
      if (next->registers)
        CHECK(computeOccupancy(limits, withKnob(changed, Knob::Registers, changed.registers + 1)).blocksPerSm ==
              before);
      if (next->sharedBytes)
        CHECK(computeOccupancy(limits, withKnob(changed, Knob::SharedBytes, changed.sharedBytes + 1)).blocksPerSm ==
              before);
    }
  }
  CHECK(changes > 0);
}

TEST_CASE("the explanation names the limiter and the change") {
  CHECK(
      explainOccupancy(gpu("9.0"), {256, 128, 0}) ==
      "Registers allow 2 blocks per SM. 80 registers would allow 3 (37.5%), but spills may cost more than that gains.");
  CHECK(explainOccupancy(gpu("9.0"), {256, 128, 0}, Suggestions::LeftOut) == "Registers allow 2 blocks per SM.");
  CHECK(explainOccupancy(gpu("9.0"), {32, 16, 0}) ==
        "An SM holds at most 32 blocks. Blocks of 64 threads would reach 100%.");
}

TEST_CASE("registers are used, free or stranded") {
  const ResourceUse registers = resourceUse(gpu("9.0"), {256, 40, 100000}).at(2);
  CHECK(std::tuple(registers.used, registers.free, registers.stranded) == std::tuple(20480, 40960, 4096));
}

TEST_CASE("waves allow for the tail, a small grid and clusters") {
  const Occupancy two = computeOccupancy(gpu("9.0"), {256, 128, 0});
  const Waves tail = computeWaves(two, {300, 132}).value();
  CHECK(std::tuple(tail.tailBlocks, tail.tailTimePercent) == std::tuple(36, 50.0));
  CHECK(tail.fillPercent == Approx(56.82).epsilon(0.001));
  CHECK(explainWaves(computeWaves(two, {1, 132}).value(), {1, 132}) ==
        "The grid of 1 block allows only 0.1% and leaves 131 of 132 SMs idle.");
  CHECK(computeWaves(two, {1000, 132, 8, 30})->blocksPerWave == 240);
}

TEST_CASE("the file's limits come first, and an unknown or foreign GPU has none") {
  CHECK(limitsOf(Gpu{.major = 12, .blocksPerSm = 32}, std::nullopt)->blocksPerSm == 32);
  CHECK_FALSE(limitsOf(Gpu{.major = 42}, std::nullopt));
  CHECK(limitsOf(Gpu{.major = 42}, ComputeCapability{8, 6})->warpsPerSm == 48);
  CHECK_FALSE(limitsOf(Gpu{.major = 9, .isForeign = 1}, ComputeCapability{9, 0}));
}
