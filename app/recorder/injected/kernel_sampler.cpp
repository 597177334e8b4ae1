#include "app/recorder/injected/kernel_sampler.h"

#include <algorithm>
#include <utility>

#include "app/recorder/injected/cubin.h"
#include "app/recorder/injected/driver_library.h"
#include "app/recorder/injected/metric_lists.h"
#include "timeline/names/kernel_class.h"
#include "timeline/names/kernel_name.h"

namespace warpline::injected {
namespace {

/// Nobody can change a library's kernel, so without lines its samples are kept only by their reason.
bool isWorthKeeping(std::string_view cubin) {
  constexpr std::size_t kMostLookedAt = 8;
  const CubinContents contents = readCubin(cubin);
  return contents.hasLines ||
         std::ranges::any_of(std::span(contents.kernels).first(std::min(contents.kernels.size(), kMostLookedAt)),
                             [](const CubinContents::Kernel& kernel) {
                               return !isLibraryKernel(demangle(kernel.name).value_or(std::string(kernel.name)));
                             });
}

std::uint32_t deviceOf(const CuptiLibrary& cupti, CUcontext context) {
  std::uint32_t device = 0;
  cupti.call("cuptiGetDeviceId", context, &device);
  return device;
}

bool isBeforeBlackwell(const CuptiLibrary& cupti, CUcontext context) {
  constexpr int kBlackwell = 10;
  int major = 0;
  DriverLibrary().call("cuDeviceGetAttribute", &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                       static_cast<CUdevice>(deviceOf(cupti, context)));
  return major < kBlackwell;
}

}  // namespace

class KernelSampler::Session {
 public:
  /// Throws a std::runtime_error whose text is for the user.
  Session(KernelSampler& sampler, CUcontext context) : sampler_(sampler), cupti_(sampler.cupti_), context_(context) {
    CUpti_PCSamplingEnableParams enabled{CUpti_PCSamplingEnableParamsSize, nullptr, context};
    requireCounters(cupti_, cupti_.call("cuptiPCSamplingEnable", &enabled));
    try {
      findReasons();
      configure();
    } catch (const std::runtime_error&) {
      disable();
      throw;
    }
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    static_cast<void>(drain());
    disable();
    take();
  }

  /// False if the GPU's buffer has overflowed, after which only a new session gets samples.
  [[nodiscard]] bool drain() {
    do {
      take();
      CUpti_PCSamplingGetDataParams asked{CUpti_PCSamplingGetDataParamsSize, nullptr, context_, &data_};
      if (const CUptiResult result = cupti_.call("cuptiPCSamplingGetData", &asked); result != CUPTI_SUCCESS)
        return result != CUPTI_ERROR_OUT_OF_MEMORY;
    } while (data_.remainingNumPcs > 0);
    take();
    return true;
  }

 private:
  static constexpr std::size_t kMostInstructions = 10'000;

  /// Each reason has a twin that counts a part of its samples again, and two entries are totals. Those are left out.
  void findReasons() {
    constexpr std::string_view kStart = "smsp__pcsamp_warps_issue_stalled_";
    std::size_t count = 0;
    CUpti_PCSamplingGetNumStallReasonsParams counted{CUpti_PCSamplingGetNumStallReasonsParamsSize, nullptr, context_,
                                                     &count};
    requireCounters(cupti_, cupti_.call("cuptiPCSamplingGetNumStallReasons", &counted));
    if (count == 0)
      throw std::runtime_error("This CUPTI is older than the driver. Name a newer one in WARPLINE_CUPTI.");
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
    std::vector<char*> names(count);
    std::ranges::transform(texts, names.begin(), [](auto& text) { return text.data(); });
    std::vector<std::uint32_t> numbers(count);
    CUpti_PCSamplingGetStallReasonsParams listed{
        CUpti_PCSamplingGetStallReasonsParamsSize, nullptr, context_, count, numbers.data(), names.data()};
    requireCounters(cupti_, cupti_.call("cuptiPCSamplingGetStallReasons", &listed));
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view name = names[i];
      if (name.starts_with(kStart) && !name.ends_with("_not_issued")) reasons_[numbers[i]] = name.substr(kStart.size());
    }
    numbers_ = std::move(numbers);
  }

  void configure() {
    // A sample in 2^14 cycles gives an H100 about 14 for each microsecond of a kernel.
    constexpr std::uint32_t kPeriod = 14;
    stalls_.resize(kMostInstructions * numbers_.size());
    for (std::size_t i = 0; i < kMostInstructions; ++i)
      instructions_[i] = {.size = sizeof(CUpti_PCSamplingPCData),
                          .stallReasonCount = numbers_.size(),
                          .stallReason = &stalls_[i * numbers_.size()]};
    std::array<CUpti_PCSamplingConfigurationInfo, 4> settings{
        {{CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON},
         {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER},
         {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE},
         {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD}}};
    settings[0].attributeData.stallReasonData = {numbers_.size(), numbers_.data()};
    settings[1].attributeData.samplingDataBufferData = {&data_};
    settings[2].attributeData.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
    settings[3].attributeData.samplingPeriodData = {kPeriod};
    // On Blackwell, to set the period is reported to break sampling without an error.
    const std::size_t count = settings.size() - (isBeforeBlackwell(cupti_, context_) ? 0 : 1);
    CUpti_PCSamplingConfigurationInfoParams configured{CUpti_PCSamplingConfigurationInfoParamsSize, nullptr, context_,
                                                       count, settings.data()};
    requireCounters(cupti_, cupti_.call("cuptiPCSamplingSetConfigurationAttribute", &configured));
    for (const CUpti_PCSamplingConfigurationInfo& setting : settings) requireCounters(cupti_, setting.attributeStatus);
  }

  void disable() const {
    CUpti_PCSamplingDisableParams disabled{CUpti_PCSamplingDisableParamsSize, nullptr, context_};
    cupti_.call("cuptiPCSamplingDisable", &disabled);
  }

  /// Adds what CUPTI has put into the buffer to the sampler's sums, and makes the buffer ready for more.
  void take() {
    for (CUpti_PCSamplingPCData& instruction :
         std::span(instructions_).first(std::min(data_.totalNumPcs, kMostInstructions))) {
      if (sampler_.isOn_ && instruction.functionName != nullptr) add(instruction);
      instruction.stallReasonCount = numbers_.size();
    }
    data_.totalNumPcs = 0;
    sampler_.dropped_ += data_.droppedSamples;
    data_.droppedSamples = 0;
  }

  void add(const CUpti_PCSamplingPCData& instruction) {
    const std::scoped_lock lock(sampler_.cubinMutex_);
    const bool hasCubin = sampler_.cubins_.contains(instruction.cubinCrc);
    Counts& counts = sampler_.counts_[{hasCubin ? instruction.cubinCrc : 0, instruction.functionName}];
    for (const CUpti_PCSamplingStallReason& stall :
         std::span(instruction.stallReason, std::min(instruction.stallReasonCount, numbers_.size()))) {
      const auto reason = reasons_.find(stall.pcSamplingStallReasonIndex);
      if (reason == reasons_.end() || stall.samples == 0) continue;
      counts[{hasCubin ? instruction.pcOffset : 0, reason->second}] += stall.samples;
      sampler_.kept_ += stall.samples;
    }
  }

  KernelSampler& sampler_;
  const CuptiLibrary& cupti_;
  CUcontext context_;
  std::vector<std::uint32_t> numbers_;
  std::map<std::uint32_t, std::string> reasons_;
  std::vector<CUpti_PCSamplingStallReason> stalls_;
  std::vector<CUpti_PCSamplingPCData> instructions_{kMostInstructions};
  CUpti_PCSamplingData data_{
      .size = sizeof(CUpti_PCSamplingData), .collectNumPcs = kMostInstructions, .pPcData = instructions_.data()};
};

KernelSampler::KernelSampler(const CuptiLibrary& cupti, SpoolWriter& writer) : cupti_(cupti), writer_(writer) {}
KernelSampler::~KernelSampler() = default;

void KernelSampler::listen(const Subscription& subscription) const {
  // Before this version, CUPTI traces no kernels while it samples.
  constexpr std::uint32_t kCuda12Point8 = 26;
  if (cupti_.version() < kCuda12Point8)
    return writer_.add(spool::Message{}, {"Kernels are not sampled, since this CUPTI is too old. Name one of CUDA 12.8 "
                                          "Update 1 or later in WARPLINE_CUPTI."});
  for (const auto id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                        CUPTI_CBID_RESOURCE_MODULE_LOADED})
    subscription.listenTo(CUPTI_CB_DOMAIN_RESOURCE, id);
}

void KernelSampler::onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    if (module.pCubin != nullptr) keepCubin({module.pCubin, module.cubinSize});
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    const std::scoped_lock lock(mutex_);
    // A GPU samples one context at a time, and CUPTI crashes the program if it is asked for a second.
    for (CUcontext other : contexts()) {
      if (deviceOf(cupti_, other) != deviceOf(cupti_, resource.context)) continue;
      hasSkippedContext_ = true;
      return;
    }
    sessions_[resource.context] = nullptr;
    if (!isPaused_) start(resource.context);
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    const std::scoped_lock lock(mutex_);
    sessions_.erase(resource.context);
  }
}

void KernelSampler::keepCubin(std::string_view cubin) {
  CUpti_GetCubinCrcParams asked{CUpti_GetCubinCrcParamsSize, cubin.size(), cubin.data()};
  if (!isWorthKeeping(cubin) || cupti_.call("cuptiGetCubinCrc", &asked) != CUPTI_SUCCESS) return;
  const std::scoped_lock lock(cubinMutex_);
  cubins_.try_emplace(asked.cubinCrc, cubin);
}

void KernelSampler::start(CUcontext context) {
  if (hasFailed_) return;
  try {
    sessions_[context] = std::make_unique<Session>(*this, context);
  } catch (const std::runtime_error& error) {
    sessions_.erase(context);
    hasFailed_ = std::ranges::none_of(sessions_, [](const auto& entry) { return entry.second != nullptr; });
    const std::string kernels = hasFailed_ ? "Kernels" : "The kernels of one GPU";
    writer_.add(spool::Message{}, {kernels + " are traced without samples. " + error.what()});
  }
}

void KernelSampler::setRecording(bool isOn) {
  const std::scoped_lock lock(mutex_);
  drain();
  isOn_ = isOn;
}

void KernelSampler::pause() {
  const std::scoped_lock lock(mutex_);
  if (isPaused_.exchange(true)) return;
  for (auto& [context, session] : sessions_) session.reset();
}

void KernelSampler::resume() {
  const std::scoped_lock lock(mutex_);
  if (!isPaused_.exchange(false)) return;
  for (CUcontext context : contexts()) start(context);
}

std::vector<CUcontext> KernelSampler::contexts() const {
  std::vector<CUcontext> all;
  all.reserve(sessions_.size());
  for (const auto& [context, session] : sessions_) all.push_back(context);
  return all;
}

void KernelSampler::drain() {
  for (CUcontext context : contexts()) {
    std::unique_ptr<Session>& session = sessions_[context];
    if (session == nullptr || session->drain()) continue;
    hasOverflowed_ = true;
    session.reset();
    start(context);
  }
}

void KernelSampler::collect() {
  // Sums grow slowly, so to write them rarely keeps the spool small.
  constexpr std::chrono::seconds kBetweenWrites(5);
  const std::scoped_lock lock(mutex_);
  drain();
  if (std::chrono::steady_clock::now() - written_ > kBetweenWrites) write();
}

void KernelSampler::write() {
  written_ = std::chrono::steady_clock::now();
  const std::scoped_lock lock(cubinMutex_);
  for (const auto& [kernel, counts] : std::exchange(counts_, {})) {
    if (const auto cubin = cubins_.find(kernel.checksum); cubin != cubins_.end() && !cubin->second.empty())
      writer_.add(spool::Cubin{kernel.checksum}, {std::exchange(cubin->second, {})});
    writer_.add(spool::SampledKernel{kernel.checksum}, {kernel.name});
    for (const auto& [key, count] : counts) writer_.add(spool::InstructionSamples{key.first, count}, {key.second});
  }
}

void KernelSampler::finish() {
  const std::scoped_lock lock(mutex_);
  // Only the end of a session gives its last samples.
  pause();
  write();
  if (hasSkippedContext_ && !hasFailed_)
    writer_.add(spool::Message{}, {"Only the kernels of a GPU's first context were sampled."});
  if (hasOverflowed_ || dropped_ > kept_ / 10)
    writer_.add(spool::Message{}, {"The GPU took samples of kernels faster than they were read, so some are missing."});
  if (kept_ == 0 && !hasFailed_ && !hasSkippedContext_ && !sessions_.empty())
    writer_.add(
        spool::Message{},
        {"No kernel has samples. The kernels may have been too short, or another program holds the GPU's counters."});
}

}  // namespace warpline::injected
