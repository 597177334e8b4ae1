#include "app/recorder/injected/cupti_session.h"

#include <algorithm>
#include <utility>

#include "app/recorder/injected/guarded.h"
#include "app/recorder/injected/recorder.h"

namespace warpline::injected {
namespace {

struct CallKind {
  CUpti_ActivityKind kind;
  CUpti_CallbackDomain domain;
  /// The function that turns one call on or off.
  const char* switchOne;
};

constexpr std::array kCallKinds{
    CallKind{CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_CB_DOMAIN_RUNTIME_API, "cuptiActivityEnableRuntimeApi"},
    CallKind{CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API, "cuptiActivityEnableDriverApi"},
};

constexpr auto kKinds = std::to_array<std::pair<std::uint32_t, CUpti_ActivityKind>>({
    {spool::kCalls, CUPTI_ACTIVITY_KIND_OVERHEAD},
    {spool::kKernels, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL},
    {spool::kTransfers, CUPTI_ACTIVITY_KIND_MEMCPY},
    {spool::kTransfers, CUPTI_ACTIVITY_KIND_MEMCPY2},
    {spool::kTransfers, CUPTI_ACTIVITY_KIND_MEMSET},
    {spool::kAllocations, CUPTI_ACTIVITY_KIND_MEMORY2},
});

/// Calls that only ask or set something, which frameworks make by the dozen for each launch.
bool isPolling(std::string_view name) {
  constexpr auto kParts = std::to_array<std::string_view>(
      {"Get", "Query", "Peek", "IsCapturing", "SetDevice", "SetCurrent", "PushCurrent", "PopCurrent", "SetAttribute",
       "Occupancy", "CallConfiguration", "ExchangeStreamCaptureMode"});
  // These can take long.
  for (const std::string_view slow :
       {"cuModuleGetFunction", "cuLibraryGetKernel", "cudaGetDeviceProperties", "cudaMemGetInfo"}) {
    if (name.starts_with(slow)) return false;
  }
  return std::ranges::any_of(kParts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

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
#if CUPTI_API_VERSION >= 20
    if (domain == CUPTI_CB_DOMAIN_STATE) {
      const char* message = static_cast<const CUpti_StateData*>(data)->notification.message;
      return recorder->writer().add(spool::Message{id == CUPTI_CBID_STATE_FATAL_ERROR},
                                    {std::string("CUPTI says: ") + (message == nullptr ? "" : message)});
    }
#endif
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (recorder->session()->waits().onCall(domain, id, call) || call.callbackSite != CUPTI_API_ENTER) return;
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) return recorder->collect();
    recorder->setCapturing(id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
  });
}

}  // namespace

void CuptiSession::subscribe() {
  CUpti_SubscriberHandle handle = nullptr;
  cupti_.require(cupti_.call("cuptiSubscribe", &handle, &onCallback, static_cast<void*>(nullptr)));
  const auto listenTo = [&](CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    cupti_.require(cupti_.call("cuptiEnableCallback", 1U, handle, domain, id));
  };
#if CUPTI_API_VERSION >= 20
  cupti_.call("cuptiEnableDomain", 1U, handle, CUPTI_CB_DOMAIN_STATE);
#endif
  if ((settings_.traced & spool::kWaits) != 0) waits_.listen(handle);
  // A reset takes the records that are still on the GPU with it.
  listenTo(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
  if (settings_.capture == spool::Capture::ProfilerCalls) {
    listenTo(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
    listenTo(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
  }
  cupti_.require(cupti_.call("cuptiSetThreadIdType", CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM));
  std::uint8_t isZeroed = 1;
  std::size_t size = sizeof isZeroed;
  cupti_.call("cuptiActivitySetAttribute", CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &isZeroed);
  cupti_.require(cupti_.call("cuptiActivityRegisterCallbacks", &onBufferWanted, &onBufferDone));
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_STREAM})
    cupti_.require(cupti_.call("cuptiActivityEnable", kind));
}

void CuptiSession::setRecording(bool isOn) {
  if ((settings_.traced & spool::kCalls) != 0) setCalls(isOn);
  for (const auto& [traced, kind] : kKinds) {
    // In 13.0 without its first update, this would deadlock.
    if (!isOn && kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && cupti_.version() == kCuda13) continue;
    if ((settings_.traced & traced) != 0) setKind(kind, isOn);
  }
  waits_.setRecording(isOn);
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
  for (const CallKind& calls : kCallKinds) {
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
  countDropped();
  return true;
}

void CuptiSession::collectAll() {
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
