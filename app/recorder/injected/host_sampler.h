#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "app/recorder/injected/python_threads.h"
#include "app/recorder/injected/snapshot_unwinder.h"
#include "app/recorder/injected/stack_table.h"
#include "app/recorder/injected/thread_status.h"

namespace warpline::injected {

/// Samples what the threads of this process do, from a thread of its own. It takes the Python stacks of all threads,
/// and the native stacks of those that it is told to watch. Samples that are alike are written as one stretch.
class HostSampler {
 public:
  /// `python` is null in a process that has none.
  HostSampler(SpoolWriter& writer, StackTable& table, const PythonLayout* python, std::uint32_t samplesPerSecond);

  /// Any thread may call this.
  void watchThread(std::uint32_t thread);

  /// Samples each thread once, and returns how long to wait until the next time.
  [[nodiscard]] std::chrono::nanoseconds sample();
  /// Writes the stretches that are still open, and lets go of the threads until the next sample.
  void pause();

  /// While this is locked, the sampler holds no lock of the loader or the C library, so the process can fork.
  [[nodiscard]] std::mutex& mutex() { return mutex_; }

 private:
  struct Thread {
    bool isWatched = false;
    int timesRunning = 0;
    std::unique_ptr<SnapshotSource> source;
    /// What the last sample found, and when it was taken.
    ThreadStatus status;
    spool::HostStretch open;
    std::int64_t sampledAt = 0;
  };

  struct Sample {
    std::int64_t time = 0;
    std::uint32_t native = 0;
    std::uint32_t python = 0;
  };

  /// False if the thread has ended.
  [[nodiscard]] bool sampleThread(std::uint32_t id, Thread& thread, const PythonThreads::Thread& inPython,
                                  std::uint32_t gilHolder);
  /// Both are false where nothing new is known of the thread.
  [[nodiscard]] bool addPythonStack(Address state, Sample& sample);
  [[nodiscard]] bool addRunningStack(std::uint32_t id, Thread& thread, Sample& sample);
  void addSleepingStack(std::uint32_t id, const Thread& thread, const ThreadStatus& status, Sample& sample);
  [[nodiscard]] std::uint32_t unwindSnapshot(bool isUnderPython);
  void add(Thread& thread, spool::HostStretch next, std::int64_t time);
  void close(Thread& thread);

  SpoolWriter& writer_;
  StackTable& table_;
  std::chrono::nanoseconds period_;
  std::optional<PythonFrames> pythonFrames_;
  std::optional<PythonThreads> pythonThreads_;
  std::unique_ptr<SnapshotUnwinder> unwinder_;

  std::mutex watching_;
  std::vector<std::uint32_t> newlyWatched_;

  std::mutex mutex_;
  std::map<std::uint32_t, Thread> threads_;
  CopiedMemory memory_;
  StackSnapshot snapshot_;
  std::uint64_t modules_ = 0;
  std::minstd_rand random_;
  bool hasWarned_ = false;
};

}  // namespace warpline::injected
