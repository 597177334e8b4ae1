#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "timeline/store/trace_builder.h"

namespace warpline {

/// The pids and tids of a Chrome trace, which may be numbers or any text, and the rows that they become.
class ChromePlaces {
 public:
  struct Process {
    RowId row = RowId::None;
    std::string name;
    /// The GPU that it stands for, once something is known to have run there.
    RowId gpu = RowId::None;
  };
  struct Thread {
    Process* process = nullptr;
    RowId row = RowId::None;
    std::string name;
    std::array<RowId, kRowKinds.size()> tracks{};
  };

  explicit ChromePlaces(TraceBuilder& builder) : builder_(builder) {}

  Process& process(std::string_view pid);
  Thread& thread(std::string_view pid, std::string_view tid);
  RowId track(Thread& thread, RowKind kind);
  /// For writers that make each GPU a process, and give its ordinal only in that process's name.
  RowId gpuOf(Process& process);

  /// For PyTorch, whose work gives its device. In a file that merges ranks, each pid has a GPU of its own.
  RowId gpuAt(std::string_view pid, std::int64_t device);
  /// The same for an event that gives only the pid.
  RowId gpuAt(std::string_view pid);

  [[nodiscard]] std::deque<Thread>& threads() { return threads_; }
  /// Whether the name is such as "/device:GPU:0".
  [[nodiscard]] static bool isGpu(const Process& process);

  /// Whether it is XLA's process for the host. Its name may be still to come, but its pid is always the same.
  [[nodiscard]] bool isXlaHost(std::string_view pid);
  /// Names the rows. Call once all metadata has been read.
  void applyNames();
  /// Gives the contexts of each GPU the process whose pid or name has the same rank in it, and describes the GPUs that
  /// gpuAt() has added. Call last.
  void matchRanks();

 private:
  /// The id's number, or else a key that no number has. Sets `number` to the former, or to kUnknown.
  std::int64_t keyOf(std::string_view id, std::int64_t& number);

  TraceBuilder& builder_;
  std::map<std::int64_t, Process> processes_;
  std::deque<Thread> threads_;
  std::unordered_map<RowId, Thread*> threadOfRow_;
  std::map<std::string, std::int64_t, std::less<>> textKeys_;
  struct GpuPlace {
    std::string pid;
    std::int64_t device;
    RowId row;
  };
  std::vector<GpuPlace> gpus_;
  std::string lastPid_;
  std::string lastTid_;
  Thread* lastThread_ = nullptr;
};

}  // namespace warpline
