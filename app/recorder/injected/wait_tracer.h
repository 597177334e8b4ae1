#pragma once

#include <atomic>
#include <unordered_map>
#include <vector>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/spool_writer.h"

namespace warpline::injected {

/// Records waits, and the events that they wait for, from the callbacks of the few calls that make them. CUPTI has
/// kinds of record for both, but either one slows every call into the driver, and a training step by a quarter.
class WaitTracer {
 public:
  WaitTracer(const CuptiLibrary& cupti, SpoolWriter& writer) : cupti_(cupti), writer_(writer) {}

  /// Call once, before any other thread uses this.
  void listen(CUpti_SubscriberHandle subscriber);
  void setRecording(bool isOn) { isOn_ = isOn; }
  /// False for a call that is none of those that it listens to.
  bool onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call);

 private:
  enum class Action : std::uint8_t { WaitForEvent, StreamWaits, WaitForStream, WaitForContext, RecordEvent };
  struct Function {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    Action action;
    /// Its null stream is the thread's own.
    bool isPerThread;
  };

  void write(const Function& function, const CUpti_CallbackData& call);
  [[nodiscard]] std::uint32_t streamId(const Function& function, CUcontext context, CUstream stream) const;
  [[nodiscard]] std::uint32_t eventId(CUevent event);

  const CuptiLibrary& cupti_;
  SpoolWriter& writer_;
  std::vector<Function> functions_;
  std::atomic<bool> isOn_ = false;
  std::mutex numbering_;
  /// An event that takes a destroyed one's address takes its number too, so this does not grow without end.
  std::unordered_map<CUevent, std::uint32_t> eventIds_;
};

}  // namespace warpline::injected
