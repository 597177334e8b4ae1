// `warpline record --check`. An old CUPTI fails silently on a new GPU, so the only proof is a kernel that is recorded.

#include <array>
#include <atomic>
#include <stdexcept>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/driver_library.h"
#include "app/recorder/injected/range_profiler.h"

namespace warpline::injected {
namespace {

using MessageCallback = void (*)(void* listener, const char* line);

constexpr std::size_t kBufferBytes = std::size_t{1} << 20;

const CuptiLibrary* checked = nullptr;
std::atomic<int> timedKernels = 0;

void lendBuffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(1, kBufferBytes));
  *bytes = kBufferBytes;
  *mostRecords = 0;
}

void countKernels(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                  std::size_t validBytes) {
  for (CUpti_Activity* record = nullptr; checked->nextRecord(buffer, validBytes, record);) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
        reinterpret_cast<CUpti_ActivityKernel9*>(record)->end != 0)
      ++timedKernels;
  }
  std::free(buffer);
}

/// Counters are not needed to record, so what stands in their way is no failure.
std::string tryCounters(const CuptiLibrary& cupti, const DriverLibrary& driver, CUdevice device, CUfunction kernel) {
  try {
    const std::string chip = measurableChip(cupti, device);
    MetricLists lists(cupti, chip, spool::CounterMode::Overview);
    const MetricList* list = lists.at(0);
    if (list == nullptr) throw std::runtime_error("This CUPTI knows no metrics of the chip " + chip + ".");
    CUcontext context = nullptr;
    driver.require("cuCtxGetCurrent", &context);
    RangeProfiler profiler(cupti, context, *list);
    profiler.start();
    driver.launch(kernel);
    if (profiler.stop().empty()) throw std::runtime_error("A test kernel ran but was not measured.");
    return "  Counters work, on the chip " + chip + ".";
  } catch (const std::runtime_error& error) {
    return std::string("  Counters do not work. ") + error.what();
  }
}

template <typename MessageSink>
void check(MessageSink report) {
  // CUPTI 13.2 crashes in its first call where there is no driver.
  const DriverLibrary driver;
  static const CuptiLibrary kCupti;
  checked = &kCupti;
  const int cuptiMajor = kCupti.version() >= kCuda13 ? static_cast<int>(kCupti.version() / 10000) : 12;
  report("CUPTI: for CUDA " + std::to_string(cuptiMajor) + ", version " + std::to_string(kCupti.version()) + ", " +
         kCupti.path());
  int version = 0;
  driver.require("cuDriverGetVersion", &version);
  report("Driver: for CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10));
  if (version / 1000 < cuptiMajor) kCupti.require(CUPTI_ERROR_NOT_INITIALIZED);
  driver.require("cuInit", 0U);
  kCupti.require(kCupti.call("cuptiActivityRegisterCallbacks", &lendBuffer, &countKernels));
  kCupti.require(kCupti.call("cuptiActivityEnable", CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  int count = 0;
  driver.require("cuDeviceGetCount", &count);
  for (CUdevice device = 0; device < count; ++device) {
    std::array<char, 128> name{};
    int major = 0;
    int minor = 0;
    driver.require("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);
    driver.require("cuDeviceGetAttribute", &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    driver.require("cuDeviceGetAttribute", &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    report("GPU " + std::to_string(device) + ": " + name.data() + ", compute capability " + std::to_string(major) +
           "." + std::to_string(minor));
    if (cuptiMajor >= 13 && 10 * major + minor < 75)
      throw std::runtime_error("This GPU is too old for CUPTI 13. Name a libcupti.so.12 in WARPLINE_CUPTI.");
    CUfunction kernel = driver.emptyKernelOn(device);
    driver.launch(kernel);
    driver.require("cuCtxSynchronize");
    kCupti.call("cuptiActivityFlushAll", 1U);
    if (timedKernels.exchange(0) == 0)
      throw std::runtime_error(
          "A test kernel ran but was not recorded. Name a CUPTI as new as the GPU in WARPLINE_CUPTI.");
    report(tryCounters(kCupti, driver, device, kernel));
  }
}

}  // namespace
}  // namespace warpline::injected

/// Says what it finds, line by line, and returns 1 if recording works.
// NOLINTNEXTLINE(readability-identifier-naming): named like the other entry points
extern "C" int CheckRecording(warpline::injected::MessageCallback callback, void* listener) {
  try {
    warpline::injected::check([&](const std::string& line) { callback(listener, line.c_str()); });
    return 1;
  } catch (const std::exception& error) {
    callback(listener, error.what());
    return 0;
  }
}
