#pragma once

#include <cupti.h>

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>

#include "app/recorder/injected/driver_library.h"
#include "app/recorder/injected/kernel_sampler.h"
#include "app/recorder/injected/measuring_policy.h"
#include "app/recorder/injected/range_profiler.h"
#include "app/recorder/injected/spool_writer.h"
#include "app/recorder/injected/stream_captures.h"

namespace warpline::injected {

/// Measures the hardware counters of the launches that the MeasuringPolicy chooses, from the callbacks of the driver's
/// calls. Thread-safe: while one thread measures, all others wait before they give the GPU work. Every wait for the
/// program's own work has a limit, after which the launch is only traced.
class KernelMeasurer {
 public:
  /// `sampler` may be null. It is paused while launches are measured.
  KernelMeasurer(const CuptiLibrary& cupti, SpoolWriter& writer, const StreamCaptures& captures, KernelSampler* sampler,
                 const spool::Plan& plan)
      : cupti_(cupti),
        writer_(writer),
        captures_(captures),
        sampler_(sampler),
        mode_(plan.counters.mode),
        policy_(plan) {}

  /// Call once, before any other thread uses this.
  void listen(const Subscription& subscription);
  void setRecording(bool isOn) { isOn_ = isOn; }
  void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void onContextEnding(CUcontext context);
  /// Writes what was not measured, and why.
  void finish();

 private:
  enum class Role : std::uint8_t { None, Launch, LaunchWithConfig, GraphLaunch, OtherWork };

  struct Gpu {
    std::optional<MetricLists> lists;
    std::optional<RangeProfiler> profiler;
    /// A socket whose name tells Warpline's other processes that this one has the GPU's counters.
    int claim = -1;
  };

  /// The launch that has the gate to itself.
  struct Held {
    MeasuringPolicy::Choice choice;
    /// Null for a trial.
    const MetricList* list = nullptr;
    Gpu* gpu = nullptr;
    std::int64_t entered = 0;
    std::int64_t released = 0;
  };

  [[nodiscard]] bool hold(Role role, const CUpti_CallbackData& call);
  [[nodiscard]] bool prepare(CUcontext context);
  void release(const CUpti_CallbackData& call);
  [[nodiscard]] Gpu& claimCurrentGpu();
  [[nodiscard]] bool comesToRest(CUcontext context, std::chrono::milliseconds longestWait);
  void returnToSampling();
  void account(std::int64_t start);
  void giveUp(const std::string& reason);

  const CuptiLibrary& cupti_;
  SpoolWriter& writer_;
  const StreamCaptures& captures_;
  KernelSampler* sampler_;
  spool::CounterMode mode_;
  std::optional<DriverLibrary> driver_;
  std::array<Role, kMostCallIds> roles_{};
  std::atomic<bool> isOn_ = false;
  std::atomic<bool> isOver_ = false;
  std::atomic<bool> hasFailed_ = false;
  std::atomic<bool> sawGraphs_ = false;

  std::mutex choosing_;
  MeasuringPolicy policy_;

  /// Calls that give the GPU work share it. Whoever has it alone may use all that follows.
  std::shared_timed_mutex gate_;
  Held held_;
  std::map<CUdevice, Gpu> gpus_;
  /// For each context that did not come to rest, an event behind what it was running.
  std::map<CUcontext, CUevent> busy_;
};

}  // namespace warpline::injected
