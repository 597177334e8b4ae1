#pragma once

#include <atomic>
#include <cstddef>

#include "timeline/base/errors.h"

namespace warpline {

/// The line between long work and whoever waits for it: progress one way, cancellation the other. Thread-safe.
class Job {
 public:
  void cancel() { canceled_ = true; }
  [[nodiscard]] bool isCanceled() const { return canceled_.load(std::memory_order_relaxed); }
  void throwIfCanceled() const {
    if (isCanceled()) throw Canceled();
  }

  /// For tight loops: looks at every 65,536th step only.
  void poll(std::size_t step) const {
    if (step % 0x10000 == 0) throwIfCanceled();
  }

  /// Progress starts over, for the next of several files.
  void restart() { stageEnd_ = 0; }
  /// Begins a stage that takes `share` of the progress still to be made. `title` must be a literal.
  void beginStage(const char* title, double share) {
    const double start = stageEnd_;
    stageStart_ = start;
    stageEnd_ = start + (1 - start) * share;
    stage_ = title;
    report(0);
  }
  /// Records how much of the stage is done, from 0 to 1, and throws if the job was canceled.
  void report(double done) {
    progress_ = stageStart_ + (stageEnd_ - stageStart_) * (done < 1 ? done : 1);
    throwIfCanceled();
  }

  [[nodiscard]] const char* stage() const { return stage_; }
  [[nodiscard]] double progress() const { return progress_; }

 private:
  std::atomic<bool> canceled_ = false;
  std::atomic<const char*> stage_ = "Opening";
  std::atomic<double> stageStart_ = 0;
  std::atomic<double> stageEnd_ = 0;
  std::atomic<double> progress_ = 0;
};

}  // namespace warpline
