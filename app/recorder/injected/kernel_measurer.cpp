#include "app/recorder/injected/kernel_measurer.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <thread>
#include <utility>

#include "app/recorder/injected/clock.h"
#include "app/recorder/injected/thread_names.h"
#include "timeline/base/text.h"
#include "timeline/names/metric_names.h"
#include "timeline/names/name_traits.h"

namespace warpline::injected {
namespace {

constexpr std::chrono::milliseconds kLongestWait(200);

MeasuringPolicy::Key keyOf(const CUpti_CallbackData& call, bool hasConfig) {
  const auto key = [&](CUfunction function, const auto& sizes) {
    return MeasuringPolicy::Key{call.context,
                                function,
                                {sizes.gridDimX, sizes.gridDimY, sizes.gridDimZ, sizes.blockDimX, sizes.blockDimY,
                                 sizes.blockDimZ, sizes.sharedMemBytes}};
  };
  // All plain and cooperative launches begin with the same parameters.
  if (!hasConfig)
    return key(parameter<CUfunction>(call, 0), *static_cast<const cuLaunchKernel_params*>(call.functionParams));
  const auto* config = parameter<const CUlaunchConfig*>(call, 0);
  return key(parameter<CUfunction>(call, 1), config == nullptr ? CUlaunchConfig() : *config);
}

/// Binds a name that no file stands behind, so that it is free again however the process ends. -1 if it is taken.
int claimCounters(const CUuuid& gpu) {
  constexpr std::string_view kName = "warpline-counters-";
  sockaddr_un address{AF_UNIX};
  std::memcpy(address.sun_path + 1 + kName.copy(address.sun_path + 1, kName.size()), &gpu, sizeof gpu);
  const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (::bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return socket;
  ::close(socket);
  return -1;
}

}  // namespace

void KernelMeasurer::listen(const Subscription& subscription) {
  cupti_.forEachCall(CUPTI_CB_DOMAIN_DRIVER_API, [&](CUpti_CallbackId id, std::string_view name) {
    const std::string_view stem = name.substr(0, name.find('_'));
    Role& role = roles_.at(id);
    for (const std::string_view part : {"Launch", "Memcpy", "Memset", "MemPrefetch", "BeginCapture"}) {
      if (contains(stem, part)) role = Role::OtherWork;
    }
    if (stem == "cuLaunchKernel" || stem == "cuLaunchCooperativeKernel") role = Role::Launch;
    if (stem == "cuLaunchKernelEx") role = Role::LaunchWithConfig;
    if (stem == "cuGraphLaunch") role = Role::GraphLaunch;
    if (role != Role::None) subscription.listenTo(CUPTI_CB_DOMAIN_DRIVER_API, id);
  });
  subscription.listenTo(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

void KernelMeasurer::onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const Role role = id < kMostCallIds ? roles_[id] : Role::None;
  if (role == Role::None) return;
  enum class Has : std::uint8_t { Nothing, Share, Gate };
  thread_local Has has = Has::Nothing;
  thread_local int depth = 0;
  if (call.callbackSite == CUPTI_API_EXIT) {
    if (depth == 0 || --depth > 0) return;
    if (has == Has::Share) gate_.unlock_shared();
    if (std::exchange(has, Has::Nothing) == Has::Gate) release(call);
    return;
  }
  if (role == Role::GraphLaunch && isOn_) sawGraphs_ = true;
  if (depth++ > 0 || isOver_) return;
  has = role <= Role::LaunchWithConfig && hold(role, call) ? Has::Gate : Has::Share;
  if (has == Has::Share) gate_.lock_shared();
}

bool KernelMeasurer::hold(Role role, const CUpti_CallbackData& call) {
  // A launch that is captured runs nothing, and to wait for the GPU meanwhile would break the capture.
  if (!isOn_ || captures_.isAnyActive() || call.symbolName == nullptr || call.context == nullptr) return false;
  MeasuringPolicy::Choice choice;
  {
    const std::scoped_lock lock(choosing_);
    choice = policy_.choose(keyOf(call, role == Role::LaunchWithConfig), call.symbolName);
  }
  if (choice.isTimeToSample && sampler_ != nullptr && sampler_->isPaused()) {
    const std::int64_t start = now();
    if (const std::unique_lock gate(gate_, kLongestWait); gate.owns_lock()) returnToSampling();
    account(start);
  }
  if (choice.configuration == nullptr) return false;

  const std::int64_t entered = now();
  std::unique_lock gate(gate_, kLongestWait);
  bool isReady = false;
  if (gate.owns_lock() && !isOver_ && !captures_.isAnyActive()) {
    held_ = {.choice = choice, .entered = entered};
    try {
      isReady = prepare(call.context);
    } catch (const std::exception& error) {
      giveUp(error.what());
    }
  }
  account(entered);
  if (isReady) {
    held_.released = now();
    static_cast<void>(gate.release());
  } else {
    writer_.add(spool::HeldCall{now(), std::numeric_limits<std::int64_t>::max(), call.correlationId});
  }
  return isReady;
}

bool KernelMeasurer::prepare(CUcontext context) {
  if (!driver_) driver_.emplace();
  Gpu* gpu = &claimCurrentGpu();
  const bool isAtRest = comesToRest(context, kLongestWait);
  const std::scoped_lock lock(choosing_);
  MeasuringPolicy::Configuration& configuration = *held_.choice.configuration;
  if (!isAtRest) MeasuringPolicy::noteCrowding(configuration);
  if (!isAtRest || configuration.stage != MeasuringPolicy::Stage::Measuring)
    return isAtRest && configuration.stage == MeasuringPolicy::Stage::Untried;
  held_.gpu = gpu;
  held_.list = gpu->lists->at(held_.choice.list);
  if (held_.list == nullptr) {
    policy_.noteListCount(held_.choice.list);
    return false;
  }
  if (sampler_ != nullptr) sampler_->pause();
  if (!gpu->profiler || gpu->profiler->context() != context || &gpu->profiler->list() != held_.list)
    gpu->profiler.emplace(cupti_, context, *held_.list);
  gpu->profiler->start();
  return true;
}

KernelMeasurer::Gpu& KernelMeasurer::claimCurrentGpu() {
  CUdevice device = 0;
  driver_->require("cuCtxGetDevice", &device);
  const auto [entry, isNew] = gpus_.try_emplace(device);
  Gpu& gpu = entry->second;
  if (isNew) {
    CUuuid uuid{};
    driver_->require("cuDeviceGetUuid_v2", &uuid, device);
    gpu.claim = claimCounters(uuid);
    if (gpu.claim < 0)
      throw std::runtime_error("Another process that Warpline records is measuring on the same GPU, and only one can.");
    gpu.lists.emplace(cupti_, measurableChip(cupti_, device), mode_);
  }
  return gpu;
}

bool KernelMeasurer::comesToRest(CUcontext context, std::chrono::milliseconds longestWait) {
  if (const auto busy = busy_.find(context); busy != busy_.end()) {
    if (driver_->call("cuEventQuery", busy->second) == CUDA_ERROR_NOT_READY) return false;
    driver_->call("cuEventDestroy_v2", busy->second);
    busy_.erase(busy);
  }
  CUevent event = nullptr;
  driver_->require("cuEventCreate", &event, static_cast<unsigned>(CU_EVENT_DISABLE_TIMING));
  CUresult result = driver_->call("cuCtxRecordEvent", context, event);
  if (result == CUDA_ERROR_NOT_SUPPORTED)
    throw std::runtime_error("The driver is too old for counters. They need 555 or later.");
  const auto until = std::chrono::steady_clock::now() + longestWait;
  while (result == CUDA_SUCCESS && driver_->call("cuEventQuery", event) == CUDA_ERROR_NOT_READY) {
    if (std::chrono::steady_clock::now() > until) result = CUDA_ERROR_NOT_READY;
    std::this_thread::yield();
  }
  if (result == CUDA_ERROR_NOT_READY) {
    busy_[context] = event;
  } else {
    driver_->call("cuEventDestroy_v2", event);
  }
  return result == CUDA_SUCCESS;
}

void KernelMeasurer::release(const CUpti_CallbackData& call) {
  using Stage = MeasuringPolicy::Stage;
  const std::unique_lock gate(gate_, std::adopt_lock);
  const std::int64_t returned = now();
  MeasuringPolicy::Configuration& configuration = *held_.choice.configuration;
  try {
    if (held_.list == nullptr) {
      writer_.add(spool::HeldCall{held_.released, returned, call.correlationId});
      const bool hasEnded = comesToRest(call.context, policy_.longestTrial());
      const std::scoped_lock lock(choosing_);
      if (hasEnded) policy_.noteDuration(configuration, static_cast<double>(now() - returned));
      if (hasSucceeded(call)) configuration.stage = hasEnded ? Stage::Measuring : Stage::NeverEnded;
    } else {
      writer_.add(spool::HeldCall{0, held_.entered, call.correlationId});
      writer_.add(spool::MeasuredLaunch{held_.released, returned, call.correlationId}, {call.symbolName});
      const std::vector<double> values = held_.gpu->profiler->stop();
      const std::scoped_lock lock(choosing_);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isfinite(values[i])) continue;
        writer_.add(spool::Metric{values[i], call.correlationId}, {held_.list->names()[i]});
        if (held_.list->names()[i] == metric::kDuration) policy_.noteDuration(configuration, values[i]);
      }
      configuration.lists.set(held_.choice.list);
      if (mode_ == spool::CounterMode::Full) policy_.noteListCount(1);
    }
  } catch (const std::exception& error) {
    giveUp(error.what());
  }
  bool isSpent = false;
  {
    const std::scoped_lock lock(choosing_);
    policy_.spend(std::chrono::nanoseconds(now() - held_.released));
    isSpent = policy_.isSpent();
  }
  if (isSpent) giveUp({});
  writer_.addOverhead(kMeasuringCounters, held_.list == nullptr ? returned : held_.released);
}

void KernelMeasurer::returnToSampling() {
  for (auto& [device, gpu] : gpus_) gpu.profiler.reset();
  if (sampler_ != nullptr) sampler_->resume();
}

void KernelMeasurer::account(std::int64_t start) {
  const std::scoped_lock lock(choosing_);
  policy_.spend(std::chrono::nanoseconds(now() - start));
  writer_.addOverhead(kMeasuringCounters, start);
}

void KernelMeasurer::giveUp(const std::string& reason) {
  if (!reason.empty()) {
    hasFailed_ = true;
    writer_.add(spool::Message{}, {"Kernels are traced without counters. " + reason});
  }
  returnToSampling();
  for (auto& [device, gpu] : gpus_) {
    if (gpu.claim >= 0) ::close(std::exchange(gpu.claim, -1));
  }
  isOver_ = true;
}

void KernelMeasurer::onContextEnding(CUcontext context) {
  const std::scoped_lock gate(gate_);
  busy_.erase(context);
  for (auto& [device, gpu] : gpus_) {
    if (gpu.profiler && gpu.profiler->context() == context) gpu.profiler.reset();
  }
}

void KernelMeasurer::finish() {
  if (hasFailed_) return;
  if (sawGraphs_)
    writer_.add(spool::Message{}, {"The launches of graphs were not measured, since CUPTI would then run only their "
                                   "first node. A kernel in a graph has the counters of any launch outside it."});
  const std::scoped_lock lock(choosing_);
  for (const std::string& sentence : policy_.omissions()) writer_.add(spool::Message{}, {sentence});
}

}  // namespace warpline::injected
