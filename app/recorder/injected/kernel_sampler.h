#pragma once

#include <cupti_pcsampling.h>

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/spool_writer.h"

namespace warpline::injected {

/// Samples where the warps of all kernels are, and why they wait. The kernels run as they would without it, so the
/// samples belong to a kernel's code and not to one of its launches. Thread-safe.
class KernelSampler {
 public:
  KernelSampler(const CuptiLibrary& cupti, SpoolWriter& writer);
  ~KernelSampler();

  /// Call once, before any other thread uses this.
  void listen(const Subscription& subscription) const;
  void onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
  /// Samples that are taken while recording is off are thrown away.
  void setRecording(bool isOn);

  /// Leaves the GPU's counters to the KernelMeasurer, since the two cannot have them at once.
  void pause();
  void resume();
  [[nodiscard]] bool isPaused() const { return isPaused_; }

  /// Takes the samples from CUPTI, and now and then writes their sums.
  void collect();
  /// Writes all sums, and says what is missing.
  void finish();

 private:
  /// The sampling of one context, for as long as this lives.
  class Session;
  struct Kernel {
    std::uint64_t checksum = 0;
    std::string name;

    friend auto operator<=>(const Kernel&, const Kernel&) = default;
  };
  /// By an instruction's offset, and the name of a reason.
  using Counts = std::map<std::pair<std::uint64_t, std::string>, std::uint64_t>;

  void start(CUcontext context);
  [[nodiscard]] std::vector<CUcontext> contexts() const;
  void drain();
  void keepCubin(std::string_view cubin);
  void write();

  const CuptiLibrary& cupti_;
  SpoolWriter& writer_;
  std::recursive_mutex mutex_;
  /// Null while that context is not sampled.
  std::map<CUcontext, std::unique_ptr<Session>> sessions_;
  /// A thread that loads a module holds the driver's lock, so it must not wait for `mutex_`.
  std::mutex cubinMutex_;
  /// By checksum. One that has been written is empty.
  std::map<std::uint64_t, std::string> cubins_;
  std::map<Kernel, Counts> counts_;
  std::chrono::steady_clock::time_point written_ = std::chrono::steady_clock::now();
  std::uint64_t kept_ = 0;
  std::uint64_t dropped_ = 0;
  bool isOn_ = false;
  std::atomic<bool> isPaused_ = false;
  bool hasOverflowed_ = false;
  bool hasSkippedContext_ = false;
  bool hasFailed_ = false;
};

}  // namespace warpline::injected
