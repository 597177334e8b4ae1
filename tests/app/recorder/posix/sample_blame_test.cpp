#include "app/recorder/sample_blame.h"

#include <random>

#include "tests/support/catch.h"
#include "tests/support/files.h"

using namespace warpline;
using namespace warpline::test;

namespace {

// The lines of tests/data/waits.cu.
constexpr int kAtomicLine = 2;
constexpr int kLoadLine = 9;
constexpr int kUseLine = 10;
constexpr int kDivisionLine = 12;

struct Code {
  explicit Code(std::string cubin) : bytes(std::move(cubin)) {}

  template <typename Test>
  [[nodiscard]] std::size_t first(Test test) const {
    const auto found = std::ranges::find_if(instructions, test);
    REQUIRE(found != instructions.end());
    return static_cast<std::size_t>(found - instructions.begin());
  }

  std::string bytes;
  ElfView elf{bytes};
  CubinLines lines{elf};
  std::vector<Instruction> instructions = kernelCodeOf(elf, lines, "waits");
};

}  // namespace

TEST_CASE("each wait is blamed on the user's line that causes it, in both encodings of branches") {
  const Code code(readFile(dataFile(GENERATE("waits_sm80.cubin", "waits_sm90.cubin"))));
  const std::size_t load = code.first([](const Instruction& one) { return one.kind == InstructionKind::GlobalLoad; });
  const std::size_t use = code.first([&](const Instruction& one) {
    return &one > &code.instructions[load] && (one.awaits & code.instructions[load].sets) != 0 &&
           one.line.number == kUseLine;
  });
  const std::size_t division = code.first([](const Instruction& one) { return !one.callers.empty(); });
  const std::size_t atomic =
      code.first([](const Instruction& one) { return one.kind == InstructionKind::GlobalAtomic; });
  const std::size_t barrier = code.first([](const Instruction& one) { return one.isBarrier; });

  const auto only = [&](std::size_t position, std::string_view reason) {
    const std::map<BlamedLine, double> lines = blame(code.instructions, {{{position, reason}, 100}});
    REQUIRE(lines.size() == 1);
    CHECK(lines.begin()->second == Approx(100));
    CHECK(lines.begin()->first.cause.file.ends_with("/waits.cu"));
    return lines.begin()->first;
  };
  CHECK(only(use, "long_scoreboard").cause.number == kLoadLine);
  CHECK(only(use, "long_scoreboard").waiting.number == kUseLine);
  CHECK(only(use, "wait").cause.number == kUseLine);
  CHECK(only(division, "wait").cause.number == kDivisionLine);
  CHECK(only(division, "wait").instruction == InstructionKind::SlowMath);
  CHECK(only(atomic, "lg_throttle").cause.number == kAtomicLine);

  double atBarrier = 0;
  for (const auto& [line, count] : blame(code.instructions, {{{use, "wait"}, 10}, {{barrier + 1, "barrier"}, 70}}))
    atBarrier += line.reason == "barrier" && line.cause.number == kUseLine ? count : 0;
  CHECK(atBarrier == Approx(70));
}

TEST_CASE("on an unknown architecture a wait stays where it was seen") {
  std::string cubin = readFile(dataFile("waits_sm90.cubin"));
  const std::size_t use =
      Code(cubin).first([](const Instruction& one) { return one.line.number == kUseLine && one.awaits != 0; });
  cubin[offsetof(Elf64_Ehdr, e_flags) + 1] = 127;
  const Code code(cubin);
  const BlamedLine line = blame(code.instructions, {{{use, "long_scoreboard"}, 1}}).begin()->first;
  CHECK(line.cause.number == kUseLine);
  CHECK(line.instruction == InstructionKind::Unknown);
}

TEST_CASE("no sample is lost or made up, however damaged the cubin is") {
  const std::string whole = readFile(dataFile("waits_sm90.cubin"));
  std::mt19937 random(1);
  InstructionCounts counts;
  for (std::size_t i = 0; i < 300; ++i) counts[{i, std::array{"long_scoreboard", "barrier", "drain"}.at(i % 3)}] = 1;
  for (int round = 0; round < 300; ++round) {
    std::string cubin = whole;
    for (int i = 0; i < round / 4; ++i) cubin[random() % cubin.size()] = static_cast<char>(random());
    const Code code(cubin);
    double all = 0;
    for (const auto& [line, count] : blame(code.instructions, counts)) all += count;
    CHECK(all == Approx(300));
  }
}
