#include "app/recorder/injected/range_profiler.h"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <stdexcept>
#include <utility>

namespace warpline::injected {

std::string measurableChip(const CuptiLibrary& cupti, CUdevice device) {
  if (cupti.find<void()>("cuptiRangeProfilerEnable") == nullptr) requireCounters(cupti, CUPTI_ERROR_NOT_SUPPORTED);
  CUpti_Profiler_Initialize_Params started{sizeUpTo(&decltype(started)::pPriv)};
  requireCounters(cupti, cupti.call("cuptiProfilerInitialize", &started));
  CUpti_Profiler_DeviceSupported_Params support{sizeUpTo(&decltype(support)::api), nullptr, device};
  requireCounters(cupti, cupti.call("cuptiProfilerDeviceSupported", &support));
  for (const auto& [level, obstacle] :
       {std::pair(support.architecture,
                  "This CUPTI cannot measure this GPU. Name one of the GPU's age in WARPLINE_CUPTI."),
        std::pair(support.sli, "Counters cannot be measured with SLI. Turn it off."),
        std::pair(support.vGpu,
                  "This virtual GPU does not offer counters. Its administrator can enable profiling for it."),
        std::pair(support.confidentialCompute,
                  "Confidential computing forbids counters. Use its developer mode, or another GPU."),
        std::pair(support.cmp, "A mining card has no counters. Use another GPU."),
        std::pair(support.wsl, "This WSL does not offer counters. It needs Windows 11 and driver 525 or later.")}) {
    if (support.isSupported != CUPTI_PROFILER_CONFIGURATION_SUPPORTED &&
        (level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED || level == CUPTI_PROFILER_CONFIGURATION_DISABLED))
      throw std::runtime_error(obstacle);
  }
  CUpti_Device_GetChipName_Params chip{sizeUpTo(&decltype(chip)::pChipName), nullptr, static_cast<std::size_t>(device)};
  requireCounters(cupti, cupti.call("cuptiDeviceGetChipName", &chip));
  return chip.pChipName;
}

RangeProfiler::RangeProfiler(const CuptiLibrary& cupti, CUcontext context, const MetricList& list)
    : cupti_(cupti), context_(context), list_(list) {
  CUpti_RangeProfiler_Enable_Params enabled{sizeUpTo(&decltype(enabled)::pRangeProfilerObject), nullptr, context};
  requireCounters(cupti, cupti.call("cuptiRangeProfilerEnable", &enabled));
  object_ = enabled.pRangeProfilerObject;
}

RangeProfiler::~RangeProfiler() {
  CUpti_RangeProfiler_Disable_Params disabled{sizeUpTo(&decltype(disabled)::pRangeProfilerObject), nullptr, object_};
  cupti_.call("cuptiRangeProfilerDisable", &disabled);
}

void RangeProfiler::start() {
  std::vector<const char*> names = list_.pointers();
  CUpti_RangeProfiler_GetCounterDataSize_Params size{
      sizeUpTo(&decltype(size)::counterDataSize), nullptr, object_, names.data(), names.size(), 1, 1};
  requireCounters(cupti_, cupti_.call("cuptiRangeProfilerGetCounterDataSize", &size));
  counterData_.assign(size.counterDataSize, 0);
  CUpti_RangeProfiler_CounterDataImage_Initialize_Params cleared{sizeUpTo(&decltype(cleared)::pCounterData), nullptr,
                                                                 object_, counterData_.size(), counterData_.data()};
  requireCounters(cupti_, cupti_.call("cuptiRangeProfilerCounterDataImageInitialize", &cleared));
  CUpti_RangeProfiler_SetConfig_Params configured{.structSize = sizeUpTo(&decltype(configured)::targetNestingLevel),
                                                  .pRangeProfilerObject = object_,
                                                  .configSize = list_.configuration().size(),
                                                  .pConfig = list_.configuration().data(),
                                                  .counterDataImageSize = counterData_.size(),
                                                  .pCounterDataImage = counterData_.data(),
                                                  .range = CUPTI_AutoRange,
                                                  .replayMode = CUPTI_KernelReplay,
                                                  .maxRangesPerPass = 1,
                                                  .numNestingLevels = 1,
                                                  .minNestingLevel = 1,
                                                  .targetNestingLevel = 1};
  requireCounters(cupti_, cupti_.call("cuptiRangeProfilerSetConfig", &configured));
  CUpti_RangeProfiler_Start_Params started{sizeUpTo(&decltype(started)::pRangeProfilerObject), nullptr, object_};
  requireCounters(cupti_, cupti_.call("cuptiRangeProfilerStart", &started));
}

std::vector<double> RangeProfiler::stop() {
  CUpti_RangeProfiler_Stop_Params stopped{sizeUpTo(&decltype(stopped)::isAllPassSubmitted), nullptr, object_};
  requireCounters(cupti_, cupti_.call("cuptiRangeProfilerStop", &stopped));
  CUpti_RangeProfiler_DecodeData_Params decoded{sizeUpTo(&decltype(decoded)::numOfRangeDropped), nullptr, object_};
  requireCounters(cupti_, cupti_.call("cuptiRangeProfilerDecodeData", &decoded));
  CUpti_RangeProfiler_GetCounterDataInfo_Params info{sizeUpTo(&decltype(info)::numTotalRanges), nullptr,
                                                     counterData_.data(), counterData_.size()};
  requireCounters(cupti_, cupti_.call("cuptiRangeProfilerGetCounterDataInfo", &info));
  return info.numTotalRanges == 1 ? list_.evaluate(counterData_) : std::vector<double>();
}

}  // namespace warpline::injected
