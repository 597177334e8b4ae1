#include "app/recorder/injected/cupti_session.h"

#include <algorithm>
#include <utility>

#include "app/recorder/injected/guarded.h"
#include "app/recorder/injected/polling_calls.h"
#include "app/recorder/injected/recorder.h"

namespace warpline::injected {
namespace {

struct CallDomain {
  CUpti_ActivityKind kind;
  CUpti_CallbackDomain domain;
  /// The function that turns one call on or off.
  const char* switchOne;
};

constexpr std::array kCallDomains{
    CallDomain{CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_CB_DOMAIN_RUNTIME_API, "cuptiActivityEnableRuntimeApi"},
    CallDomain{CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API, "cuptiActivityEnableDriverApi"},
};

constexpr auto kKinds = std::to_array<std::pair<std::uint32_t, CUpti_ActivityKind>>({
    {spool::kCalls, CUPTI_ACTIVITY_KIND_OVERHEAD},
    {spool::kKernels, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL},
    {spool::kTransfers, CUPTI_ACTIVITY_KIND_MEMCPY},
    {spool::kTransfers, CUPTI_ACTIVITY_KIND_MEMCPY2},
    {spool::kTransfers, CUPTI_ACTIVITY_KIND_MEMSET},
    {spool::kAllocations, CUPTI_ACTIVITY_KIND_MEMORY2},
    {spool::kWholeGraphs, CUPTI_ACTIVITY_KIND_GRAPH_TRACE},
});

CuptiSession* currentSession() {
  Recorder* recorder = Recorder::existing();
  return recorder == nullptr ? nullptr : recorder->session();
}

void onBufferWanted(std::uint8_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
  *buffer = guarded([]() -> std::uint8_t* {
    if (currentSession() == nullptr) return nullptr;
    Recorder::existing()->threadNames().noteCurrent();
    return currentSession()->buffers().lend();
  });
  *bytes = *buffer == nullptr ? 0 : ActivityBuffers::kBytes;
  *mostRecords = 0;
}

void onBufferDone(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                  std::size_t validBytes) {
  guarded([&] {
    if (CuptiSession* session = currentSession()) session->buffers().takeBack(buffer, validBytes);
  });
}

void onCallback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  guarded([&] {
    Recorder* recorder = Recorder::existing();
    if (currentSession() == nullptr) return;
    if (domain == CUPTI_CB_DOMAIN_STATE) {
      const char* message = static_cast<const CUpti_StateData*>(data)->notification.message;
      return recorder->writer().add(spool::Message{id == CUPTI_CBID_STATE_FATAL_ERROR},
                                    {std::string("CUPTI says: ") + (message == nullptr ? "" : message)});
    }
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
      return recorder->session()->onResource(id, *static_cast<const CUpti_ResourceData*>(data));
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    const bool isEntry = call.callbackSite == CUPTI_API_ENTER;
    recorder->watchCurrentThread();
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
      if (isEntry) recorder->collect();
    } else if (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart || id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop) {
      if (isEntry) recorder->setCapturing(id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
    } else {
      recorder->session()->onDriverCall(id, call);
    }
  });
}

}  // namespace

CuptiSession::CuptiSession(const spool::Plan& plan, SpoolWriter& writer, StackTable& stacks, const PythonLayout* python)
    : settings_(plan.settings),
      writer_(writer),
      stacks_((settings_.traced & spool::kStacks) != 0 ? std::make_unique<StackTaker>(writer, stacks, python)
                                                       : nullptr),
      sampler_((settings_.traced & spool::kKernelSamples) != 0 ? std::make_unique<KernelSampler>(cupti_, writer)
                                                               : nullptr),
      measurer_(plan.counters.mode != spool::CounterMode::Off
                    ? std::make_unique<KernelMeasurer>(cupti_, writer, captures_, sampler_.get(), plan)
                    : nullptr),
      resources_(cupti_, writer, images_, stacks_.get()) {}

void CuptiSession::onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  if (stacks_) stacks_->onDriverCall(id, call);
  // A capture is noted before the measurer lets others through again.
  waits_.onDriverCall(id, call);
  if (measurer_) measurer_->onDriverCall(id, call);
  resources_.onDriverCall(id, call);
}

void CuptiSession::onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (measurer_ && id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) measurer_->onContextEnding(resource.context);
  if (id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) chooseUnifiedMemoryCounters();
  if (sampler_) sampler_->onResource(id, resource);
  resources_.onResource(id, resource);
}

/// CUPTI takes these only between the start of the driver and the first context. Some systems have none, such as WSL.
void CuptiSession::chooseUnifiedMemoryCounters() {
  // To measure a kernel moves memory too, which would count as the program's.
  if ((settings_.traced & spool::kTransfers) == 0 || measurer_ || hasUnifiedMemoryCounters_) return;
  constexpr std::array kWanted{CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
                               CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
                               CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD,
                               CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
                               CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT};
  std::array<CUpti_ActivityUnifiedMemoryCounterConfig, kWanted.size()> counters{};
  for (std::size_t i = 0; i < counters.size(); ++i)
    counters.at(i) = {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kWanted.at(i), 0, 1};
  hasUnifiedMemoryCounters_ = cupti_.call("cuptiActivityConfigureUnifiedMemoryCounter", counters.data(),
                                          static_cast<std::uint32_t>(counters.size())) == CUPTI_SUCCESS;
  if (isOn_) followUnifiedMemory();
}

void CuptiSession::followUnifiedMemory() {
  if (hasUnifiedMemoryCounters_)
    cupti_.call(isOn_ ? "cuptiActivityEnable" : "cuptiActivityDisable", CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

void CuptiSession::thinOutStacks() {
  // The measurer must see every launch.
  if (stacks_ && !measurer_ && (settings_.traced & spool::kFewerStacks) != 0) stacks_->thinOutLaunches();
}

void CuptiSession::subscribe() {
  Subscription subscription{cupti_};
  cupti_.require(cupti_.call("cuptiSubscribe", &subscription.handle, &onCallback, static_cast<void*>(nullptr)));
  if (std::uint64_t time = 0; cupti_.call("cuptiGetTimestamp", &time) == CUPTI_SUCCESS) followClockOf(time);
  cupti_.call("cuptiEnableDomain", 1U, subscription.handle, CUPTI_CB_DOMAIN_STATE);
  subscription.listenTo(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
  waits_.listen(subscription, settings_.traced);
  resources_.listen(subscription, settings_);
  if (stacks_) stacks_->listen(subscription);
  if (sampler_) sampler_->listen(subscription);
  if (measurer_) measurer_->listen(subscription);
  // A reset takes the records that are still on the GPU with it.
  subscription.listenTo(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
  if (settings_.capture == spool::Capture::ProfilerCalls) {
    subscription.listenTo(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
    subscription.listenTo(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
  }
  cupti_.require(cupti_.call("cuptiSetThreadIdType", CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM));
  std::uint8_t isZeroed = 1;
  std::size_t size = sizeof isZeroed;
  cupti_.call("cuptiActivitySetAttribute", CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &isZeroed);
  cupti_.require(cupti_.call("cuptiActivityRegisterCallbacks", &onBufferWanted, &onBufferDone));
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_STREAM})
    cupti_.require(cupti_.call("cuptiActivityEnable", kind));
  if (cupti_.version() >= kCuda13Point2) cupti_.call("cuptiActivityEnable", kGreenContextKind);
}

void CuptiSession::setRecording(bool isOn) {
  if ((settings_.traced & spool::kCalls) != 0) setCalls(isOn);
  for (const auto& [traced, kind] : kKinds) {
    // In 13.0 without its first update, this would deadlock.
    if (!isOn && kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && cupti_.version() == kCuda13) continue;
    if ((settings_.traced & traced) != 0) setKind(kind, isOn);
  }
  isOn_ = isOn;
  followUnifiedMemory();
  waits_.setRecording(isOn);
  if (stacks_) stacks_->setRecording(isOn);
  if (sampler_) sampler_->setRecording(isOn);
  if (measurer_) measurer_->setRecording(isOn);
}

void CuptiSession::setKind(CUpti_ActivityKind kind, bool isOn) {
  const CUptiResult result = cupti_.call(isOn ? "cuptiActivityEnable" : "cuptiActivityDisable", kind);
  if (isOn && result != CUPTI_SUCCESS) writer_.add(spool::Message{1}, {cupti_.explain(result)});
}

/// A whole kind of calls makes CUPTI step into each of them, even into those that are then left out. So where it can,
/// this names the wanted calls one by one. That works only before CUDA has started.
void CuptiSession::setCalls(bool isOn) {
  const bool keepsPolling = (settings_.traced & spool::kPolling) != 0;
  const bool startsWithCuda = settings_.capture == spool::Capture::Always && settings_.delay == 0;
  for (const CallDomain& calls : kCallDomains) {
    const auto setEach = [&](bool polling, bool isEnabled) {
      bool isDone = false;
      cupti_.forEachCall(calls.domain, [&](CUpti_CallbackId id, std::string_view name) {
        if (isPolling(name) == polling)
          isDone |= cupti_.call(calls.switchOne, id, static_cast<std::uint8_t>(isEnabled)) == CUPTI_SUCCESS;
      });
      return isDone;
    };
    if (!keepsPolling && startsWithCuda && setEach(false, isOn)) continue;
    setKind(calls.kind, isOn);
    if (isOn && !keepsPolling) setEach(true, false);
  }
}

bool CuptiSession::collect() {
  if (!isStillOurs()) return false;
  cupti_.call("cuptiActivityFlushAll", 0U);
  buffers_.rescueOverdue();
  if (sampler_) sampler_->collect();
  countDropped();
  return true;
}

void CuptiSession::collectAll() {
  if (measurer_) measurer_->finish();
  if (sampler_) sampler_->finish();
  cupti_.call("cuptiActivityFlushAll", static_cast<std::uint32_t>(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  countDropped();
}

/// CUPTI does not say when someone else registers for its buffers. So when none has been asked for since the last
/// flush, it is made to write a record.
bool CuptiSession::isStillOurs() {
  const std::uint64_t before = timesLent_;
  const bool isAsked = before > 0 && buffers_.timesLent() == before &&
                       cupti_.call("cuptiActivityEnableAndDump", CUPTI_ACTIVITY_KIND_DEVICE) == CUPTI_SUCCESS;
  timesLent_ = buffers_.timesLent();
  return !isAsked || timesLent_ != before;
}

void CuptiSession::countDropped() {
  std::size_t count = 0;
  cupti_.call("cuptiActivityGetNumDroppedRecords", CUcontext(), 0U, &count);
  if (count > 0) writer_.add(spool::Dropped{count});
}

}  // namespace warpline::injected
