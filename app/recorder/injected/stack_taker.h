#pragma once

#include <cupti.h>

#include <atomic>
#include <bitset>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "app/recorder/injected/cupti_library.h"
#include "app/recorder/injected/stack_table.h"

namespace warpline::injected {

/// Takes the stacks of the calls that launch, copy, allocate and wait. Thread-safe.
class StackTaker {
 public:
  /// `python` is null in a process that has none.
  StackTaker(SpoolWriter& writer, StackTable& table, const PythonLayout* python);

  /// Call once, before any other thread uses this.
  void listen(const Subscription& subscription);
  void setRecording(bool isOn) { isOn_ = isOn; }
  void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call);
  /// Those of the calling thread.
  [[nodiscard]] spool::Stacks take();

  /// To take only a sample, one thread calls this at a steady pace. Once launches have brought no new stack for a
  /// while, CUPTI calls back for them in only one interval of ten, until one of them has a new stack again.
  void thinOutLaunches();

 private:
  SpoolWriter& writer_;
  StackTable& table_;
  int (*unwind_)(void**, int);
  std::optional<PythonFrames> python_;
  std::bitset<kMostCallIds> wanted_;
  std::atomic<bool> isOn_ = false;

  std::optional<Subscription> subscription_;
  std::vector<CUpti_CallbackId> launches_;
  std::atomic<std::uint64_t> callsSinceNew_ = 0;
  /// For how many more intervals launches are left alone.
  int intervalsOff_ = 0;

  std::mutex mutex_;
  std::uint32_t lastPython_ = 0;
  /// By a hash of 64 bits. They hold for the modules that StackTable::followModules() last told of.
  std::unordered_map<std::uint64_t, spool::Stacks> known_;
  std::uint64_t modules_ = 0;
};

}  // namespace warpline::injected
