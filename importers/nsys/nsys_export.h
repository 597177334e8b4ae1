#pragma once

#include <array>
#include <map>
#include <optional>
#include <unordered_map>

#include "importers/common/cuda_names.h"
#include "importers/nsys/call_chains.h"
#include "importers/sqlite/event_tables.h"
#include "importers/sqlite/string_table.h"

namespace warpline {

/// An Nsight Systems export, or a report as one, being read: its strings, and which row each of its ids stands for.
/// Construction reads the tables that describe GPUs, contexts, streams, processes and threads.
class NsysExport {
 public:
  NsysExport(TableSource& source, TraceBuilder& target);

  /// A globalPid or globalTid holds the machine and the pid in all but its low 24 bits, which are the thread.
  [[nodiscard]] static std::int64_t processKey(std::int64_t globalId) {
    return globalId == SqlRow::kNull ? kUnknown : globalId >> 24;
  }

  RowId process(std::int64_t key);
  RowId thread(std::int64_t globalTid);
  RowId threadTrack(std::int64_t globalTid, RowKind kind, NameId label = NameId::None);
  /// `device` is the ordinal that the process knows the GPU by.
  RowId gpu(std::int64_t processKey, std::int64_t device);
  /// By the id in TARGET_INFO_GPU.
  RowId gpuById(std::int64_t id);
  RowId context(std::int64_t processKey, std::int64_t device, std::int64_t id);

  /// For waits, whose device is given as 0 whichever it is: the context of that id that is listed or has run work.
  RowId knownContext(std::int64_t processKey, std::int64_t device, std::int64_t id);

  /// The columns that stream() reads, from the third on.
  static constexpr std::string_view kStreamColumns = "globalPid deviceId contextId streamId correlationId";
  enum StreamColumn : std::uint8_t { kGlobalPid = 2, kDevice, kContext, kStream, kCorrelation, kFirstOwn };
  RowId stream(const SqlRow& row);

  /// The SMs of a green context, or 0.
  [[nodiscard]] std::int32_t partitionSms(std::int64_t processKey, std::int64_t context) const;
  /// No time of the session is later than this, if the file says how long the session was.
  [[nodiscard]] std::optional<Time> latestTime() const { return latestTime_; }

  /// A raw reading of the system's clock as a time of the session, if the file says when that began.
  [[nodiscard]] std::optional<Time> fromSystemClock(Time raw) const {
    return systemClockOffset_ && kAllTime.contains(raw) ? std::optional(raw + *systemClockOffset_) : std::nullopt;
  }

  TableSource& database;
  TraceBuilder& builder;
  StringTable strings;
  CallChains chains;
  CudaNames names;

 private:
  void readSession();
  void readGpus();
  void readContexts();
  void readProcesses();
  /// For tables that give a plain pid.
  [[nodiscard]] static std::int64_t processKeyOf(const SqlRow& row);

  std::optional<Time> latestTime_;
  std::optional<Duration> systemClockOffset_;
  /// (pid, ordinal) to GPU id, and for files without that table, ordinal to GPU id.
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpuOfProcess_;
  std::map<std::int64_t, std::int64_t> gpuOfOrdinal_;
  std::map<std::int64_t, RowId> gpuRows_;
  /// By process and id.
  std::map<std::pair<std::int64_t, std::int64_t>, RowId> contexts_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::int32_t> partitionSms_;

  /// Neighboring rows of a table nearly always lie on the same row of the timeline.
  template <std::size_t N>
  struct LastRow {
    std::array<std::int64_t, N> key{};
    RowId row = RowId::None;
  };
  LastRow<4> lastStream_;
  LastRow<3> lastTrack_;
};

}  // namespace warpline
