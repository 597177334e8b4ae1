#include "app/recorder/injected/wait_tracer.h"

#include <string_view>
#include <utility>

#include "app/recorder/injected/clock.h"
#include "app/recorder/injected/thread_names.h"

namespace warpline::injected {
namespace {

/// What CUPTI writes for a stream or event that does not apply.
constexpr std::uint32_t kNone = 0xFFFFFFFF;

}  // namespace

WaitTracer::WaitTracer(const CuptiLibrary& cupti, SpoolWriter& writer, StreamCaptures& captures)
    : cupti_(cupti),
      writer_(writer),
      captures_(captures),
      contextIdOf_(cupti.find<decltype(cuptiGetContextId)>("cuptiGetContextId")),
      streamIdOf_(cupti.find<decltype(cuptiGetStreamIdEx)>("cuptiGetStreamIdEx")) {}

void WaitTracer::listen(const Subscription& subscription, std::uint32_t traced) {
  const bool recordsWaits = (traced & spool::kWaits) != 0;
  // Where each query is recorded as a call, a run of them needs no record.
  const bool recordsPolling = (traced & spool::kCalls) != 0 && (traced & spool::kPolling) == 0;
  constexpr auto kActions = std::to_array<std::pair<std::string_view, Action>>({
      {"cuStreamBeginCapture", Action::BeginCapture},
      {"cuStreamBeginCaptureToGraph", Action::BeginCapture},
      {"cuStreamEndCapture", Action::EndCapture},
      {"cuEventSynchronize", Action::WaitForEvent},
      {"cuStreamWaitEvent", Action::StreamWaits},
      {"cuStreamSynchronize", Action::WaitForStream},
      {"cuCtxSynchronize", Action::WaitForContext},
      {"cuEventRecord", Action::RecordEvent},
      {"cuEventRecordWithFlags", Action::RecordEvent},
      {"cuStreamQuery", Action::QueryStream},
      {"cuEventQuery", Action::QueryEvent},
  });
  cupti_.forEachCall(CUPTI_CB_DOMAIN_DRIVER_API, [&](CUpti_CallbackId id, std::string_view name) {
    for (const auto& [stem, action] : kActions) {
      if (name.substr(0, name.find('_')) != stem || (!recordsWaits && action > Action::EndCapture)) continue;
      if (!recordsPolling && action >= Action::QueryStream) continue;
      functions_.at(id) = {name == "cuCtxSynchronize_v2" ? Action::WaitForGivenContext : action,
                           name.ends_with("_ptsz")};
      subscription.listenTo(CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
  });
}

void WaitTracer::onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const Function function = id < kMostCallIds ? functions_[id] : Function();
  if (function.action == Action::None) return;
  if (function.action >= Action::QueryStream) return onQuery(function, call);
  if (call.callbackSite == CUPTI_API_ENTER) {
    *call.correlationData = isOn_ ? static_cast<std::uint64_t>(now()) : 0;
  } else if (function.action == Action::EndCapture) {
    // A capture that has failed is over too.
    captures_.end(streamId(function, call, 0));
  } else if (hasSucceeded(call)) {
    write(function, call, static_cast<std::int64_t>(*call.correlationData));
  }
}

/// A run goes on while its thread makes no other call that is traced. That holds if no correlation id was given out in
/// between, or else if the pause was too short for one.
void WaitTracer::onQuery(Function function, const CUpti_CallbackData& call) {
  constexpr std::int64_t kShortestCallNanoseconds = 2000;
  constexpr std::int64_t kLongestPauseNanoseconds = 20'000'000;
  constexpr std::uint32_t kFewestFailed = 2;
  struct Run {
    std::int64_t start = 0;
    std::int64_t last = 0;
    std::uint32_t correlation = 0;
    std::uint32_t failed = 0;
  };
  thread_local Run run;
  if (!isOn_) return;
  const std::int64_t time = now();
  if (call.callbackSite == CUPTI_API_ENTER) {
    const std::int64_t pause = time - run.last;
    const bool goesOn = pause < kShortestCallNanoseconds ||
                        (call.correlationId - run.correlation <= 1 && pause < kLongestPauseNanoseconds);
    if (run.failed == 0 || !goesOn) run = {.start = time};
    run.correlation = call.correlationId;
    return;
  }
  run.last = time;
  if (!hasSucceeded(call)) {
    ++run.failed;
    return;
  }
  if (std::exchange(run.failed, 0) < kFewestFailed) return;
  const bool isOfStream = function.action == Action::QueryStream;
  spool::Wait wait{{run.start, time, 0, 0, isOfStream ? streamId(function, call, 0) : kNone, call.correlationId},
                   isOfStream ? CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE
                              : CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE,
                   isOfStream ? kNone : eventId(parameter<CUevent>(call, 0))};
  contextIdOf_(call.context, &wait.work.context);
  writer_.add(spool::Polling{wait, currentThread()}, {isOfStream ? "cuStreamQuery" : "cuEventQuery"});
}

void WaitTracer::write(Function function, const CUpti_CallbackData& call, std::int64_t start) {
  spool::Work work{start, now(), 0, 0, kNone, call.correlationId};
  const bool isGiven = function.action == Action::WaitForGivenContext && parameter<CUcontext>(call, 0) != nullptr;
  contextIdOf_(isGiven ? parameter<CUcontext>(call, 0) : call.context, &work.context);
  const auto wait = [&](CUpti_ActivitySynchronizationType type, CUevent event) {
    if (start != 0) writer_.add(spool::Wait{work, type, event == nullptr ? kNone : eventId(event)});
  };
  switch (function.action) {
    case Action::BeginCapture:
      return captures_.begin(streamId(function, call, 0));
    case Action::WaitForEvent:
      return wait(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE, parameter<CUevent>(call, 0));
    case Action::StreamWaits:
      work.stream = streamId(function, call, 0);
      if (captures_.waitForEvent(work.stream, parameter<CUevent>(call, 1))) return;
      return wait(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT, parameter<CUevent>(call, 1));
    case Action::WaitForStream:
      work.stream = streamId(function, call, 0);
      return wait(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, nullptr);
    case Action::RecordEvent:
      work = {0, 0, 0, work.context, streamId(function, call, 1), call.correlationId};
      if (captures_.recordEvent(parameter<CUevent>(call, 0), work.stream) || start == 0) return;
      return writer_.add(spool::EventRecorded{work, eventId(parameter<CUevent>(call, 0))});
    default:
      return wait(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, nullptr);
  }
}

std::uint32_t WaitTracer::streamId(Function function, const CUpti_CallbackData& call, std::size_t index) const {
  // Only a default stream needs a context; any other may belong to one that is not current.
  auto* const stream = parameter<CUstream>(call, index);
  const bool isDefault = stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  std::uint32_t id = kNone;
  streamIdOf_(isDefault ? call.context : CUcontext(), stream, static_cast<std::uint8_t>(function.isPerThread), &id);
  return id;
}

std::uint32_t WaitTracer::eventId(CUevent event) {
  const std::scoped_lock lock(numbering_);
  return eventIds_.try_emplace(event, static_cast<std::uint32_t>(eventIds_.size() + 1)).first->second;
}

}  // namespace warpline::injected
