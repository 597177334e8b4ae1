#pragma once

#include <cupti.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/spool_writer.h"
#include "app/recorder/injected/stream_captures.h"

namespace warpline::injected {

/// Records waits, and the events that they wait for, from the callbacks of the few calls that make them. CUPTI has
/// kinds of record for both, but either one slows every call into the driver, and a training step by a quarter.
/// It listens to the driver alone, whose functions the runtime's call under their own correlation id.
class WaitTracer {
 public:
  WaitTracer(const CuptiLibrary& cupti, SpoolWriter& writer, StreamCaptures& captures);

  /// Call once, before any other thread uses this. It follows captures even if it is not to record waits.
  /// `traced` is from spool::Settings.
  void listen(const Subscription& subscription, std::uint32_t traced);
  void setRecording(bool isOn) { isOn_ = isOn; }
  void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call);

 private:
  enum class Action : std::uint8_t {
    None,
    BeginCapture,
    EndCapture,
    WaitForEvent,
    StreamWaits,
    WaitForStream,
    WaitForContext,
    WaitForGivenContext,
    RecordEvent,
    QueryStream,
    QueryEvent
  };

  struct Function {
    Action action = Action::None;
    /// Its null stream is the thread's own.
    bool isPerThread = false;
  };

  void onQuery(Function function, const CUpti_CallbackData& call);
  void write(Function function, const CUpti_CallbackData& call, std::int64_t start);
  [[nodiscard]] std::uint32_t streamId(Function function, const CUpti_CallbackData& call, std::size_t index) const;
  [[nodiscard]] std::uint32_t eventId(CUevent event);

  const CuptiLibrary& cupti_;
  SpoolWriter& writer_;
  StreamCaptures& captures_;
  decltype(&cuptiGetContextId) contextIdOf_;
  decltype(&cuptiGetStreamIdEx) streamIdOf_;
  std::array<Function, kMostCallIds> functions_{};
  std::atomic<bool> isOn_ = false;
  std::mutex numbering_;
  /// An event that takes a destroyed one's address takes its number too, so this does not grow without end.
  std::unordered_map<CUevent, std::uint32_t> eventIds_;
};

}  // namespace warpline::injected
