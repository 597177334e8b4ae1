#pragma once

#include <cupti.h>

#include <atomic>
#include <bitset>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/python_frames.h"
#include "app/recorder/injected/spool_writer.h"

namespace warpline::injected {

/// Takes the stacks of the calls that launch, copy, allocate and wait. Each distinct stack is written once, as bare
/// addresses; their names and lines are looked up when the trace is written. Thread-safe.
class StackTaker {
 public:
  explicit StackTaker(SpoolWriter& writer);

  /// Call once, before any other thread uses this.
  void listen(const Subscription& subscription);
  void setRecording(bool isOn) { isOn_ = isOn; }
  void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call);
  /// Those of the calling thread.
  [[nodiscard]] spool::Stacks take();

 private:
  struct LoadedModule {
    std::uintptr_t start;
    std::uintptr_t end;
    std::uintptr_t bias;
    std::uint32_t id;
  };

  // These two need the mutex.
  [[nodiscard]] std::uint32_t idOf(std::span<void* const> addresses, std::uint64_t hash);
  [[nodiscard]] std::uint32_t idOf(std::span<const PythonFrames::Frame> frames, std::uint64_t hash);
  void followModules();

  SpoolWriter& writer_;
  int (*unwind_)(void**, int);
  PythonFrames python_;
  std::bitset<kMostCallIds> wanted_;
  std::atomic<bool> isOn_ = false;

  std::mutex mutex_;
  std::uint32_t lastId_ = 0;
  std::uint32_t lastPython_ = 0;
  std::uint32_t calls_ = 0;
  /// By a hash of 64 bits.
  std::unordered_map<std::uint64_t, spool::Stacks> known_;
  std::unordered_map<std::uint64_t, std::uint32_t> nativeIds_;
  std::unordered_map<std::uint64_t, std::uint32_t> pythonIds_;
  /// Sorted.
  std::vector<LoadedModule> modules_;
  std::unordered_map<std::string, std::uint32_t> moduleIds_;
  /// How many modules had been loaded and unloaded when they were listed.
  std::pair<std::uint64_t, std::uint64_t> listedAt_;
};

}  // namespace warpline::injected
