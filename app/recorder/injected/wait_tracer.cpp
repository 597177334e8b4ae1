#include "app/recorder/injected/wait_tracer.h"

#include <algorithm>

#include "app/recorder/injected/recorder.h"

namespace warpline::injected {
namespace {

/// What CUPTI writes for a stream or event that does not apply.
constexpr std::uint32_t kNone = 0xFFFFFFFF;

/// All of these functions start with their streams and events, which are pointers.
template <typename Handle>
Handle parameter(const CUpti_CallbackData& call, std::size_t index) {
  return static_cast<const Handle*>(call.functionParams)[index];
}

}  // namespace

void WaitTracer::listen(CUpti_SubscriberHandle subscriber) {
  constexpr auto kActions = std::to_array<std::pair<std::string_view, Action>>({
      {"EventSynchronize", Action::WaitForEvent},
      {"StreamWaitEvent", Action::StreamWaits},
      {"StreamSynchronize", Action::WaitForStream},
      {"CtxSynchronize", Action::WaitForContext},
      {"DeviceSynchronize", Action::WaitForContext},
      {"EventRecord", Action::RecordEvent},
      {"EventRecordWithFlags", Action::RecordEvent},
  });
  for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    const std::string prefix = domain == CUPTI_CB_DOMAIN_RUNTIME_API ? "cuda" : "cu";
    cupti_.forEachCall(domain, [&](CUpti_CallbackId id, std::string_view name) {
      for (const auto& [stem, action] : kActions) {
        if (name.substr(0, name.find('_')) == prefix + std::string(stem))
          functions_.push_back({domain, id, action, name.find("_ptsz") != std::string_view::npos});
      }
    });
  }
  for (const Function& function : functions_)
    cupti_.require(cupti_.call("cuptiEnableCallback", 1U, subscriber, function.domain, function.id));
}

bool WaitTracer::onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const auto function =
      std::ranges::find_if(functions_, [&](const Function& f) { return f.domain == domain && f.id == id; });
  if (function == functions_.end()) return false;
  // A runtime function may call the driver's, and that is one wait.
  thread_local int depth = 0;
  if (call.callbackSite == CUPTI_API_ENTER) {
    *call.correlationData = depth++ == 0 && isOn_ ? static_cast<std::uint64_t>(now()) : 0;
  } else if (depth > 0 && --depth == 0 && *call.correlationData != 0 &&
             *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS) {
    write(*function, call);
  }
  return true;
}

void WaitTracer::write(const Function& function, const CUpti_CallbackData& call) {
  spool::Work work{static_cast<std::int64_t>(*call.correlationData), now(), 0, 0, kNone, call.correlationId};
  cupti_.call("cuptiGetContextId", call.context, &work.context);
  const auto event = [&](std::size_t index) { return eventId(parameter<CUevent>(call, index)); };
  const auto inStream = [&](std::size_t index) {
    work.stream = streamId(function, call.context, parameter<CUstream>(call, index));
    return work;
  };
  switch (function.action) {
    case Action::WaitForEvent:
      return writer_.add(spool::Wait{work, CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE, event(0)});
    case Action::StreamWaits:
      return writer_.add(spool::Wait{inStream(0), CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT, event(1)});
    case Action::WaitForStream:
      return writer_.add(spool::Wait{inStream(0), CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, kNone});
    case Action::WaitForContext:
      return writer_.add(spool::Wait{work, CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, kNone});
    case Action::RecordEvent:
      work.start = work.end = 0;
      return writer_.add(spool::EventRecorded{inStream(1), event(0)});
  }
}

std::uint32_t WaitTracer::streamId(const Function& function, CUcontext context, CUstream stream) const {
  // Only a default stream needs a context; any other may belong to one that is not current.
  const bool isDefault = stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  std::uint32_t id = kNone;
  cupti_.call("cuptiGetStreamIdEx", isDefault ? context : CUcontext(), stream,
              static_cast<std::uint8_t>(function.isPerThread), &id);
  return id;
}

std::uint32_t WaitTracer::eventId(CUevent event) {
  const std::scoped_lock lock(numbering_);
  return eventIds_.try_emplace(event, static_cast<std::uint32_t>(eventIds_.size() + 1)).first->second;
}

}  // namespace warpline::injected
