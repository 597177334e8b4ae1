#pragma once

#include "app/recorder/injected/activity_buffers.h"
#include "app/recorder/injected/wait_tracer.h"

namespace warpline::injected {

/// This process's subscription to CUPTI. Its callbacks find it through the Recorder.
class CuptiSession {
 public:
  CuptiSession(const spool::Settings& settings, SpoolWriter& writer)
      : settings_(settings), writer_(writer), buffers_(cupti_, writer), waits_(cupti_, writer) {}

  /// Throws a std::runtime_error whose text is for the user.
  void subscribe();
  /// Turns the kinds of record that the settings ask for on or off.
  void setRecording(bool isOn);
  /// Writes what has finished. False once another profiler has taken CUPTI's records for itself.
  [[nodiscard]] bool collect();
  /// Writes everything, with no times for what is still running.
  void collectAll();

  [[nodiscard]] const CuptiLibrary& library() const { return cupti_; }
  [[nodiscard]] ActivityBuffers& buffers() { return buffers_; }
  [[nodiscard]] WaitTracer& waits() { return waits_; }

 private:
  void setKind(CUpti_ActivityKind kind, bool isOn);
  void setCalls(bool isOn);
  [[nodiscard]] bool isStillOurs();
  void countDropped();

  spool::Settings settings_;
  SpoolWriter& writer_;
  CuptiLibrary cupti_;
  ActivityBuffers buffers_;
  WaitTracer waits_;
  std::uint64_t timesLent_ = 0;
};

}  // namespace warpline::injected
