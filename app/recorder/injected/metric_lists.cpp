#include "app/recorder/injected/metric_lists.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "timeline/names/metric_names.h"

namespace warpline::injected {
namespace {

std::vector<std::string> hardwareMetrics() {
  using namespace metric;
  std::vector<std::string> names{
      kDuration,          kAchievedOccupancy, kIssueSlots,       kActiveSms,    kDram,
      kDramBytes,         kL2Sectors,         kL2Requests,       kL1Wavefronts, kAllWavefronts,
      kPeakBytesPerCycle, kDramClock,         kPeakFmasPerCycle, kSmClock,      kTensorCores,
      kBankConflicts,     kSpecialFunctions,  kDoublePipe,       kL1Misses,     kIntegerPipe,
      kLoadStorePipe,     kWarpLatency};
  for (const StallReason& reason : kStallReasons) names.push_back(stalledBy(reason.key));
  return names;
}

std::vector<std::string> instructionMetrics() {
  using namespace metric;
  std::vector<std::string> names{kLoadedBytesUsed, kStoredBytesUsed, kLoadedBytes,        kStoredBytes, kLocalSectors,
                                 kGlobalSectors,   kInstructions,    kThreadInstructions, kLoads,       kStores};
  for (const std::string_view instruction : kArithmetic) names.push_back(executed(instruction));
  return names;
}

std::shared_ptr<CUpti_Profiler_Host_Object> hostObjectFor(const CuptiLibrary& cupti, const std::string& chip) {
  CUpti_Profiler_Host_Initialize_Params made{sizeUpTo(&decltype(made)::pHostObject), nullptr,
                                             CUPTI_PROFILER_TYPE_RANGE_PROFILER, chip.c_str()};
  requireCounters(cupti, cupti.call("cuptiProfilerHostInitialize", &made));
  return {made.pHostObject, [&cupti](CUpti_Profiler_Host_Object* host) {
            CUpti_Profiler_Host_Deinitialize_Params freed{sizeUpTo(&decltype(freed)::pHostObject), nullptr, host};
            cupti.call("cuptiProfilerHostDeinitialize", &freed);
          }};
}

}  // namespace

void requireCounters(const CuptiLibrary& cupti, CUptiResult result) {
  switch (result) {
    case CUPTI_SUCCESS:
      return;
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      throw std::runtime_error(
          "This user may not read the GPU's counters (ERR_NVGPUCTRPERM). Run as root, give the container "
          "--cap-add=SYS_ADMIN, or load the driver with NVreg_RestrictProfilingToAdminUsers=0. Under WSL, allow it in "
          "the NVIDIA Control Panel.");
    case CUPTI_ERROR_HARDWARE_BUSY:
      throw std::runtime_error(
          "Another program holds the GPU's counters, such as DCGM or a profiler. End it, or run: dcgmi profile "
          "--pause");
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
      throw std::runtime_error(
          "This MIG instance shares units with others, and those cannot be measured. Use a whole GPU.");
    default:
      break;
  }
  if (cupti.find<void()>("cuptiRangeProfilerEnable") == nullptr)
    throw std::runtime_error("This CUPTI is too old for counters. Name one of CUDA 12.8 or later in WARPLINE_CUPTI.");
  const char* name = "an unknown error";
  cupti.call("cuptiGetResultString", result, &name);
  throw std::runtime_error(std::string("CUPTI cannot measure counters here (") + name +
                           "). It needs libnvperf_host.so beside it, and a GPU that is not shared through MIG, MPS or "
                           "a sandbox. See: warpline record --check");
}

MetricList::MetricList(const CuptiLibrary& cupti, const std::string& chip, std::span<const std::string> names)
    : cupti_(&cupti), host_(hostObjectFor(cupti, chip)), names_(names.begin(), names.end()) {
  std::vector<const char*> texts = pointers();
  CUpti_Profiler_Host_ConfigAddMetrics_Params added{sizeUpTo(&decltype(added)::numMetrics), nullptr, host_.get(),
                                                    texts.data(), texts.size()};
  requireCounters(cupti, cupti.call("cuptiProfilerHostConfigAddMetrics", &added));
  CUpti_Profiler_Host_GetConfigImageSize_Params size{sizeUpTo(&decltype(size)::configImageSize), nullptr, host_.get()};
  requireCounters(cupti, cupti.call("cuptiProfilerHostGetConfigImageSize", &size));
  configuration_.resize(size.configImageSize);
  CUpti_Profiler_Host_GetConfigImage_Params image{sizeUpTo(&decltype(image)::pConfigImage), nullptr, host_.get(),
                                                  configuration_.size(), configuration_.data()};
  requireCounters(cupti, cupti.call("cuptiProfilerHostGetConfigImage", &image));
  CUpti_Profiler_Host_GetNumOfPasses_Params counted{sizeUpTo(&decltype(counted)::numOfPasses), nullptr,
                                                    configuration_.size(), configuration_.data()};
  requireCounters(cupti, cupti.call("cuptiProfilerHostGetNumOfPasses", &counted));
  passes_ = counted.numOfPasses;
}

std::vector<std::string> MetricList::known(const CuptiLibrary& cupti, const std::string& chip,
                                           std::vector<std::string> wanted) {
  const std::shared_ptr<CUpti_Profiler_Host_Object> host = hostObjectFor(cupti, chip);
  std::erase_if(wanted, [&](const std::string& name) {
    CUpti_Profiler_Host_GetMetricProperties_Params asked{sizeUpTo(&decltype(asked)::metricType), nullptr, host.get(),
                                                         name.c_str()};
    return cupti.call("cuptiProfilerHostGetMetricProperties", &asked) != CUPTI_SUCCESS;
  });
  return wanted;
}

std::vector<const char*> MetricList::pointers() const {
  std::vector<const char*> texts;
  texts.reserve(names_.size());
  for (const std::string& name : names_) texts.push_back(name.c_str());
  return texts;
}

std::vector<double> MetricList::evaluate(std::span<const std::uint8_t> counterData) const {
  std::vector<const char*> texts = pointers();
  std::vector<double> values(texts.size());
  CUpti_Profiler_Host_EvaluateToGpuValues_Params read{sizeUpTo(&decltype(read)::pMetricValues),
                                                      nullptr,
                                                      host_.get(),
                                                      counterData.data(),
                                                      counterData.size(),
                                                      0,
                                                      texts.data(),
                                                      texts.size(),
                                                      values.data()};
  requireCounters(*cupti_, cupti_->call("cuptiProfilerHostEvaluateToGpuValues", &read));
  return values;
}

MetricLists::MetricLists(const CuptiLibrary& cupti, std::string chip, spool::CounterMode mode)
    : cupti_(cupti), chip_(std::move(chip)), mode_(mode), waiting_{hardwareMetrics(), instructionMetrics()} {
  if (mode == spool::CounterMode::Full) {
    waiting_[0].insert(waiting_[0].end(), waiting_[1].begin(), waiting_[1].end());
    waiting_[0].insert(waiting_[0].end(), {metric::kCompute, metric::kMemory});
    waiting_.pop_back();
  }
  for (std::vector<std::string>& names : waiting_) names = MetricList::known(cupti_, chip_, std::move(names));
}

const MetricList* MetricLists::at(std::size_t position) {
  while (position >= lists_.size() && !waiting_.empty()) {
    std::vector<std::string> names = std::move(waiting_.front());
    waiting_.pop_front();
    if (names.empty()) continue;
    // The longest start of them that takes one pass, by bisection.
    std::size_t fits = mode_ == spool::CounterMode::Full ? names.size() : 0;
    for (std::size_t most = names.size(); fits < most;) {
      const std::size_t tried = (fits + most + 1) / 2;
      if (MetricList(cupti_, chip_, std::span(names).first(tried)).passes() <= 1) {
        fits = tried;
      } else {
        most = tried - 1;
      }
    }
    // One that takes two passes on its own is left out, and does not end the list.
    if (fits < names.size() && MetricList(cupti_, chip_, std::span(names).subspan(fits, 1)).passes() > 1) {
      names.erase(names.begin() + static_cast<std::ptrdiff_t>(fits));
      waiting_.push_front(std::move(names));
      continue;
    }
    lists_.emplace_back(cupti_, chip_, std::span(names).first(fits));
    waiting_.emplace_back(names.begin() + static_cast<std::ptrdiff_t>(fits), names.end());
  }
  return position < lists_.size() ? &lists_[position] : nullptr;
}

}  // namespace warpline::injected
