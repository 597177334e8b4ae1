#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "app/recorder/injected/clock.h"
#include "app/recorder/injected/cubin.h"
#include "app/recorder/injected/measuring_policy.h"
#include "app/recorder/injected/metric_lists.h"
#include "app/recorder/injected/process_end.h"
#include "app/recorder/injected/stream_captures.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "timeline/names/metric_names.h"

using namespace warpline;
using namespace warpline::injected;

namespace {

/// Plays launches to a policy as the measurer does, with kernels that end at once and lists that cost 25 ms each.
class Launches {
 public:
  explicit Launches(const std::string& wanted = {}, std::int64_t budget = 4'000'000'000)
      : policy({.counters = {budget, spool::CounterMode::Overview}, .measuredKernels = wanted}) {
    policy.noteListCount(3);
  }

  /// For each: '.' if it is only traced, 't' for a trial, or the number of its list.
  std::string play(std::initializer_list<const char*> names, int rounds) {
    std::string result;
    for (int round = 0; round < rounds; ++round) {
      for (const char* name : names) result += launch(*names_.insert(name).first);
    }
    return result;
  }

  MeasuringPolicy policy;
  /// At the last launch.
  bool wantsSamples = false;

 private:
  char launch(const std::string& name) {
    const auto [configuration, list, isTimeToSample] = policy.choose({nullptr, &name}, name);
    wantsSamples = isTimeToSample;
    if (configuration == nullptr) return '.';
    policy.noteDuration(*configuration, name.starts_with("heavy") ? 1e7 : 1000);
    if (std::exchange(configuration->stage, MeasuringPolicy::Stage::Measuring) == MeasuringPolicy::Stage::Untried)
      return 't';
    configuration->lists.set(list);
    policy.spend(std::chrono::milliseconds(25));
    return static_cast<char>('0' + list);
  }

  std::set<std::string> names_;
};

}  // namespace

TEST_CASE("every chip has one-pass lists, whose first few suffice for a verdict, and a full list") {
  const std::string chip = GENERATE("TU104", "GA100", "GA102", "AD102", "GH100", "GB100", "GB202");
  INFO(chip);
  const CuptiLibrary cupti;
  MetricLists overview(cupti, chip, spool::CounterMode::Overview);
  std::map<std::string, std::size_t> listOf;
  for (std::size_t i = 0; overview.at(i) != nullptr; ++i) {
    CHECK(overview.at(i)->passes() <= 1);
    for (const std::string& name : overview.at(i)->names()) listOf.emplace(name, i);
  }
  using namespace metric;
  for (const char* name : {kDuration, kAchievedOccupancy, kIssueSlots, kDramBytes, kPeakBytesPerCycle, kDramClock,
                           kL2Sectors, kL1Wavefronts, kLoadedBytesUsed, kThreadInstructions}) {
    INFO(name);
    CHECK(listOf.at(name) < (chip == "TU104" ? 3 : 2));
  }
  for (const char* name : {kTensorCores, kBankConflicts, kWarpLatency}) CHECK(listOf.contains(name));
  CHECK(listOf.contains(stalledBy("gmma")) == (chip == "GH100"));
  MetricLists full(cupti, chip, spool::CounterMode::Full);
  CHECK(std::ranges::count(full.at(0)->names(), std::string(kCompute)) == 1);
  CHECK(full.at(1) == nullptr);
}

TEST_CASE("each obstacle to counters is named with its remedy") {
  const CuptiLibrary cupti;
  CHECK_THROWS_WITH(requireCounters(cupti, CUPTI_ERROR_INSUFFICIENT_PRIVILEGES),
                    mentions("NVreg_RestrictProfilingToAdminUsers"));
  CHECK_THROWS_WITH(requireCounters(cupti, CUPTI_ERROR_HARDWARE_BUSY), mentions("dcgmi profile --pause"));
  CHECK_THROWS_WITH(requireCounters(cupti, CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED), mentions("MIG"));
}

TEST_CASE("all kernels get one list before any gets the next, after a trial, and none that communicates is measured") {
  Launches two;
  CHECK(two.play({"a", "b"}, 1) == "tt");
  CHECK(two.wantsSamples);
  CHECK(two.play({"a", "b"}, 3) == "0011..");
  CHECK_FALSE(two.wantsSamples);
  CHECK(two.play({"a", "b"}, 6) == "............");
  CHECK(two.wantsSamples);
  Launches ranks;
  CHECK(ranks.play({"ncclDevKernel_AllReduce_Sum_f32_RING_LL"}, 3) == "...");
  CHECK_THAT(ranks.policy.omissions().at(0), mentions("communicate") && mentions("ncclDevKernel"));
}

TEST_CASE("named kernels have a trial too, and the budget ends the measuring") {
  CHECK(Launches("^b").play({"a", "b"}, 4) == ".t.0.1.2");
  Launches none("z");
  CHECK(none.play({"a"}, 2) == "..");
  CHECK(none.policy.omissions().at(0) == "No kernel matched --counters-kernel.");
  Launches poor({}, 25'000'000);
  CHECK(poor.play({"a", "b"}, 3) == "tt0...");
  CHECK_THAT(poor.policy.omissions().at(0), mentions("--counters-budget") && mentions(": b."));
}

TEST_CASE("a program with many kernels is measured only once a whole round has brought no new one") {
  const auto all = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m"};
  Launches launches;
  CHECK(launches.play(all, 2) == "ttttttttttttt............0");
}

TEST_CASE("light kernels that come first leave the budget to a heavy one that comes last") {
  Launches launches({}, 1'000'000'000);
  CHECK(launches.play({"heavy first"}, 4) == "t01.");
  std::string light;
  for (char name = 'a'; name <= 'z'; ++name) light = launches.play({std::string(1, name).c_str()}, 4);
  CHECK(light == "t...");
  CHECK_THAT(launches.play({"heavy last"}, 4), mentions("0") && mentions("1"));
}

TEST_CASE("a stream that waits for a captured event is captured until that capture ends") {
  StreamCaptures captures;
  const int event = 0;
  CHECK_FALSE(captures.recordEvent(&event, 1));
  captures.begin(1);
  CHECK_FALSE(captures.waitForEvent(2, &event));
  CHECK(captures.recordEvent(&event, 1));
  CHECK(captures.waitForEvent(2, &event));
  captures.end(1);
  CHECK_FALSE(captures.isAnyActive());
}

TEST_CASE("a cubin gives its kernels' local memory, and one that is cut gives no more than it holds") {
  const std::string cubin = test::readFile(test::dataFile("spill.cubin"));
  const CubinContents contents = readCubin(cubin);
  REQUIRE(contents.kernels.size() == 1);
  CHECK(contents.kernels[0].name == "spill");
  CHECK(contents.kernels[0].localBytes == 256);
  CHECK(contents.hasLines);
  for (std::size_t size = 0; size < cubin.size(); size += 37)
    CHECK(readCubin(cubin.substr(0, size)).kernels.size() <= 1);
}

TEST_CASE("CUPTI's times land on the wall clock whichever clock it counts by") {
  for (const clockid_t clock : {CLOCK_MONOTONIC_RAW, CLOCK_REALTIME}) {
    const auto read = [clock] {
      timespec time{};
      ::clock_gettime(clock, &time);
      return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
    };
    followClockOf(read());
    const std::int64_t before = now();
    const std::int64_t converted = fromCupti(read());
    CHECK((before <= converted && converted <= now()));
    CHECK(std::abs(converted / 1'000'000'000 - std::time(nullptr)) < 3600);
  }
}

TEST_CASE("a process saves before it ends in any way that skips atexit, and keeps its status") {
  using Ending = void (*)();
  const Ending ending = GENERATE(
      as<Ending>(), [] { ::_exit(7); }, [] { std::_Exit(7); }, [] { std::quick_exit(7); },
      [] { ::execlp("sh", "sh", "-c", "exit 7", nullptr); },
      [] {
        std::signal(SIGTERM, [](int /*signal*/) { ::_exit(7); });
        std::raise(SIGTERM);
      },
      [] {
        const bool failsAsUsual = ::execl("/no/such", "", nullptr) == -1 && errno == ENOENT;
        ::_exit(failsAsUsual ? 7 : 0);
      });
  static std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const pid_t child = ::fork();
  if (child == 0) {
    if (callBeforeProcessEnds([] { [[maybe_unused]] const ssize_t written = ::write(ends[1], "s", 1); })) ending();
    std::abort();
  }
  ::close(ends[1]);
  int status = 0;
  ::waitpid(child, &status, 0);
  std::array<char, 8> said{};
  CHECK(::read(ends[0], said.data(), said.size()) == 1);
  ::close(ends[0]);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 7));
}

TEST_CASE("the sizes of CUPTI's structs are those of CUDA 12.8, whatever the Toolkit") {
  CHECK(sizeUpTo(&CUpti_Profiler_Host_Initialize_Params::pHostObject) == 48);
  CHECK(sizeUpTo(&CUpti_Profiler_Host_GetMetricProperties_Params::metricType) == 60);
  for (const char* file : {"metric_lists.cpp", "range_profiler.cpp"})
    CHECK_THAT(test::readFile(test::sourceFile("app/recorder/injected") / file), !mentions("_STRUCT_SIZE"));
}
