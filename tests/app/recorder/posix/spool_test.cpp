#include "app/recorder/launch_history.h"
#include "app/recorder/output_name.h"
#include "app/recorder/spool_converter.h"
#include "tests/support/catch.h"
#include "tests/support/traces.h"
#include "timeline/platform/folders.h"

using namespace warpline;
using namespace warpline::test;

namespace {

/// tests/gpu/scenarios.cu's `everything` on an H200 gave both that spool and recording_1.sqlite.
std::string realSpool() { return readFile(dataFile("everything.events")); }

struct Later {
  static constexpr std::uint32_t kType = 999;
  std::int64_t value = 0;
};

Conversion convert(const std::vector<std::string>& spools) {
  std::vector<Path> files(spools.size());
  std::ranges::transform(spools, files.begin(), [](const std::string& bytes) { return writeFile(bytes); });
  return convertSpools({{.origin = 1798209804778546885}, "", "vm", ""}, files, newPath(), "");
}

}  // namespace

TEST_CASE("a recording of version 1 opens whole, and its spool still gives the same") {
  const Traces stored = open(dataFile("recording_1.sqlite"));
  CHECK(diagnostics(stored, Severity::Info).empty());
  CHECK(std::vector{totals(stored).kernels, totals(stored).linkedKernels, totals(stored).copyBytes} ==
        std::vector<std::int64_t>{4, 4, 4096});
  const Launch& launch = only(stored).launchOf(stored->event(eventNamed(stored, "linger")));
  CHECK(std::vector{launch.grid.x, launch.block.x, launch.registers, launch.sharedBytes} ==
        std::vector{2, 64, 16, 1024});
  CHECK(only(stored).gpus()[0].smCount == 132);
  CHECK_THAT(outline(stored), mentions("Stream 13 · producer") && mentions("before CUDA") && mentions("größe") &&
                                  mentions("library | work") && mentions("Memory in use"));
  CHECK(outline(open(convert({realSpool()}).trace)) == outline(stored));
}

TEST_CASE("a spool that is cut anywhere gives every record before the cut, and is marked incomplete") {
  const std::string whole = realSpool();
  const bool isZeroFilled = GENERATE(false, true);
  std::size_t start = 0;
  std::int64_t kernels = 0;
  bool hasCuda = false;
  for (std::string_view rest = whole; const auto record = spool::takeRecord(rest); start = whole.size() - rest.size()) {
    CAPTURE(start);
    const std::size_t cut = isZeroFilled ? start : start + (start / 4 % 2 == 0 ? 3 : record->bytes.size() + 7);
    const Conversion result = convert({whole.substr(0, cut) + std::string(isZeroFilled ? 4096 : 0, '\0')});
    const Traces traces = open(result.trace);
    REQUIRE(totals(traces).kernels == kernels);
    REQUIRE(diagnostics(traces).contains("incomplete_recording"));
    // Before CUDA starts nothing waits in a buffer, so a spool may end after any record.
    REQUIRE(convert({whole.substr(0, start)}).breaks.empty() == (start > 0 && !hasCuda));
    kernels += record->as<spool::Kernel>() ? 1 : 0;
    hasCuda = hasCuda || record->as<spool::CudaStarted>();
  }
  CHECK(kernels == 4);
}

TEST_CASE("a process and the one that it becomes by exec stay apart, on one GPU") {
  const Traces traces = open(convert({realSpool(), realSpool()}).trace);
  CHECK(std::vector{totals(traces).linkedKernels, totals(traces).contextsWithKernels} ==
        std::vector<std::int64_t>{8, 2});
  CHECK(only(traces).gpus().size() == 1);
}

TEST_CASE("dropped and unfinished records are counted and named, and records of later versions are skipped") {
  std::string bytes = realSpool();
  spool::appendRecord(bytes, Later());
  spool::appendRecord(bytes, spool::Dropped{1200});
  spool::appendRecord(bytes, spool::Text{500}, {"_Z5stuckv"});
  for (int i = 0; i < 2; ++i) spool::appendRecord(bytes, spool::Kernel{.name = 500});
  const Conversion result = convert({bytes});
  REQUIRE(result.warnings.size() == 2);
  CHECK_THAT(result.warnings[0], mentions("dropped 1,200 records"));
  CHECK_THAT(result.warnings[1], mentions("2 records had not finished") && mentions("stuck × 2"));
  CHECK(diagnostics(open(result.trace)) == Counts{{"recorder_lost_data", 2}});
}

TEST_CASE("the calls with which the recorder holds a launch are left out, and do not take its kernel") {
  std::string bytes = realSpool();
  spool::Work held;
  for (std::string_view rest = bytes; const auto record = spool::takeRecord(rest);) {
    if (const auto kernel = record->as<spool::Kernel>(); kernel && held.start == 0) held = kernel->work;
  }
  spool::appendRecord(bytes, spool::HeldCall{0, held.end, held.correlation});
  spool::appendRecord(bytes, spool::Text{500}, {"cuEventCreate"});
  spool::appendRecord(bytes, spool::Call{held.start - 900, held.start - 800, 1, held.correlation, 500});
  spool::appendRecord(bytes, spool::Polling{{held}, 1}, {"cuEventQuery"});
  CHECK(outline(open(convert({bytes}).trace)) == outline(open(convert({realSpool()}).trace)));
}

TEST_CASE("an output's name takes the pid, the host and variables") {
  setEnvironmentVariable("SOME_RANK", "../3");
  CHECK(expandOutputName("%h/%p-%q{SOME_RANK}-%q{NO_SUCH}-100%%", "node", 42) == "node/42-.._3-unset-100%");
  for (const char* bad : {"a%", "%x", "%q{open", "%q"}) CHECK_FALSE(expandOutputName(bad, "node", 42));
}

TEST_CASE("a launch without a stack gets that of launches with its history, and none where those differ") {
  // A step launches kernel 1 from ten lines, then kernel 2 from one that alternates for no reason in the history.
  constexpr std::uint32_t kStep = 11;
  constexpr std::uint32_t kTaken = 200 * kStep;
  constexpr std::uint32_t kAll = kTaken + 3 * kStep;
  const auto lineOf = [](std::uint32_t launch) { return launch % kStep + (launch % kStep == 10 ? launch % 2 : 0); };
  const auto callOf = [](std::uint32_t launch) { return spool::Call{.thread = 1, .correlation = launch + 1}; };
  LaunchHistory history;
  for (std::uint32_t i = 0; i < kAll; ++i) history.noteKernel(i + 1, i % kStep == 10 ? 2 : 1);
  history.noteKernel(kAll + 1, 3);
  for (std::uint32_t i = 0; i <= kAll; ++i)
    history.learn(callOf(i), i < kTaken ? std::optional(spool::Stacks{lineOf(i)}) : std::nullopt);
  for (std::uint32_t i = 0; i < kAll; ++i) {
    const std::optional<spool::Stacks> found = history.recall(callOf(i));
    if (i >= kTaken) CHECK(found == (i % kStep == 10 ? std::nullopt : std::optional(spool::Stacks{lineOf(i)})));
  }
  CHECK_FALSE(history.recall(callOf(kAll)));
}

TEST_CASE("the migrations and faults of unified memory are written as Nsight Systems writes them") {
  constexpr std::int64_t kTime = 1798209805778546885;
  std::string bytes = realSpool();
  spool::appendRecord(bytes, spool::Copy{.work = {kTime, kTime + 900}, .bytes = 8192, .kind = spool::kMigrationToHost});
  spool::appendRecord(bytes, spool::PageFaults{kTime, kTime + 500, 4096, 3, 0});
  spool::appendRecord(bytes, spool::PageFaults{kTime, kTime, 4096, 1});
  CHECK_THAT(outline(open(convert({bytes}).trace)),
             mentions("Unified DtoH") && mentions("GPU page fault") && mentions("CPU page fault"));
}
