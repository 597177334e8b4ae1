// What recording adds to a launch. `warpline record` has this measured in a process of its own, once the program has
// ended, since CUPTI can be started with these settings only once in a process.

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "app/recorder/injected/driver_library.h"
#include "app/recorder/injected/guarded.h"
#include "app/recorder/injected/recorder.h"

namespace warpline::injected {
namespace {

/// Of the fastest batch, which is the one that was least disturbed. A batch is too short to fill the GPU's queue.
std::chrono::nanoseconds timeOfLaunch(const DriverLibrary& driver, CUfunction kernel) {
  constexpr int kBatches = 40;
  constexpr int kLaunches = 100;
  auto fastest = std::chrono::nanoseconds::max();
  for (int batch = 0; batch < kBatches; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kLaunches; ++i) driver.launch(kernel);
    fastest = std::min(fastest, (std::chrono::steady_clock::now() - start) / kLaunches);
    driver.require("cuCtxSynchronize");
  }
  return fastest;
}

std::int64_t measureLaunchCost() {
  const DriverLibrary driver;
  driver.require("cuInit", 0U);
  Recorder* recorder = Recorder::existing();
  if (recorder == nullptr || recorder->session() == nullptr) return 0;
  CUfunction kernel = driver.emptyKernelOn(0);
  const std::chrono::nanoseconds recorded = timeOfLaunch(driver, kernel);
  recorder->finish();
  recorder->session()->library().require(recorder->session()->library().call("cuptiFinalize"));
  return (recorded - timeOfLaunch(driver, kernel)).count();
}

}  // namespace
}  // namespace warpline::injected

/// In nanoseconds, or 0 if it cannot be measured. The calling process must be one that is being recorded.
// NOLINTNEXTLINE(readability-identifier-naming): named like the other entry points
extern "C" std::int64_t MeasureLaunchCost() {
  return warpline::injected::guarded(warpline::injected::measureLaunchCost);
}
