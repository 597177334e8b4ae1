#pragma once

#include <atomic>

#include "app/recorder/injected/clock.h"
#include "app/recorder/injected/cupti_session.h"
#include "app/recorder/injected/host_sampler.h"
#include "app/recorder/injected/thread_names.h"

namespace warpline::injected {

/// The recording of this process. CUPTI's and NVTX's callbacks carry no pointer, so there is one, and since they may
/// come until the very end it is never destroyed. A forked child leaves its parent's alone and makes its own.
class Recorder {
 public:
  /// Made on first use. Null unless the process runs under `warpline record`.
  [[nodiscard]] static Recorder* get();
  [[nodiscard]] static Recorder* existing();

  /// Subscribes to CUPTI, and starts the thread that saves its records five times a second.
  void startCuda();
  /// Starts the thread that samples the host, if the settings ask for that. startCuda() does this too.
  void startSampling();
  /// The calling thread uses CUDA, so its native stacks are sampled.
  void watchCurrentThread();
  /// Saves what has finished.
  void collect();
  /// Saves all, and ends the recording.
  void finish();

  /// Whether the delay is over, and the capture range open.
  [[nodiscard]] bool isRecording() const;
  void setCapturing(bool isCapturing);
  /// For the NVTX ranges that the capture goes by, which may overlap.
  void changeCaptureDepth(int change);

  /// Null unless the host is being sampled.
  [[nodiscard]] HostSampler* sampler() const { return sampler_; }
  [[nodiscard]] const spool::Plan& plan() const { return plan_; }
  [[nodiscard]] SpoolWriter& writer() { return writer_; }
  [[nodiscard]] ThreadNames& threadNames() { return threadNames_; }
  /// Null until CUDA has started.
  [[nodiscard]] CuptiSession* session() const { return session_; }

 private:
  Recorder(std::string folder, spool::Plan plan);

  void followWindow();
  void keepCollecting();
  void keepSampling();
  /// Has the recorder's thread save all that the process holds, and waits for that. It takes no lock, so a signal
  /// handler may call it. The recording goes on, since an exec may fail.
  void awaitLastSave();
  void saveAll();

  pid_t pid_;
  std::string folder_;
  spool::Plan plan_;
  SpoolWriter writer_;
  ThreadNames threadNames_;
  StackTable stacks_{writer_};
  std::atomic<HostSampler*> sampler_ = nullptr;
  std::atomic<bool> wasStarted_ = false;
  std::atomic<CuptiSession*> session_ = nullptr;
  std::atomic<int> captureDepth_;

  std::mutex switching_;
  std::atomic<bool> isSubscribed_ = false;
  bool isCuptiOn_ = false;

  std::mutex collecting_;
  std::atomic<bool> isFinished_ = false;
  std::atomic<bool> isLastSaveWanted_ = false;
};

}  // namespace warpline::injected
