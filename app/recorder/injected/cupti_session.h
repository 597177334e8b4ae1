#pragma once

#include <memory>

#include "app/recorder/injected/activity_buffers.h"
#include "app/recorder/injected/kernel_measurer.h"
#include "app/recorder/injected/kernel_sampler.h"
#include "app/recorder/injected/resource_tracer.h"
#include "app/recorder/injected/wait_tracer.h"

namespace warpline::injected {

/// This process's subscription to CUPTI. Its callbacks find it through the Recorder.
class CuptiSession {
 public:
  /// `python` is null in a process that has none.
  CuptiSession(const spool::Plan& plan, SpoolWriter& writer, StackTable& stacks, const PythonLayout* python);

  /// Throws a std::runtime_error whose text is for the user.
  void subscribe();
  /// Turns the kinds of record that the settings ask for on or off.
  void setRecording(bool isOn);
  /// Call this at a steady pace, from one thread.
  void thinOutStacks();
  /// Writes what has finished. False once another profiler has taken CUPTI's records for itself.
  [[nodiscard]] bool collect();
  /// Writes everything, with no times for what is still running.
  void collectAll();

  [[nodiscard]] const CuptiLibrary& library() const { return cupti_; }
  [[nodiscard]] ActivityBuffers& buffers() { return buffers_; }

  void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource);

 private:
  void setKind(CUpti_ActivityKind kind, bool isOn);
  void setCalls(bool isOn);
  void chooseUnifiedMemoryCounters();
  void followUnifiedMemory();
  [[nodiscard]] bool isStillOurs();
  void countDropped();

  spool::Settings settings_;
  SpoolWriter& writer_;
  CuptiLibrary cupti_;
  KernelImages images_{cupti_, writer_};
  ActivityBuffers buffers_{cupti_, writer_, images_};
  StreamCaptures captures_;
  WaitTracer waits_{cupti_, writer_, captures_};
  /// Each is null unless it was asked for.
  std::unique_ptr<StackTaker> stacks_;
  std::unique_ptr<KernelSampler> sampler_;
  std::unique_ptr<KernelMeasurer> measurer_;
  ResourceTracer resources_;
  std::uint64_t timesLent_ = 0;
  std::atomic<bool> isOn_ = false;
  std::atomic<bool> hasUnifiedMemoryCounters_ = false;
};

}  // namespace warpline::injected
