#pragma once

#include <optional>
#include <vector>

#include "timeline/model/trace.h"
#include "timeline/store/lane_store.h"
#include "timeline/store/load_filter.h"
#include "timeline/store/time_validator.h"
#include "timeline/store/trace_builder.h"
#include "timeline/store/wait_names.h"

namespace warpline {

/// The second half of TraceBuilder: turns what it has collected into the columns of a store, one stage at a time.
class StoreAssembler {
 public:
  StoreAssembler(TraceBuilder& builder, Job& job);

  void write(const Path& store);

 private:
  [[nodiscard]] std::optional<Problem> check(const RawEvent& event) const;
  void findExtent();
  void limitToPart();
  void layOutEvents();
  void layOutRow(RowId id, ScratchArray<RawEvent>& events, const WaitNames& waitNames);
  void attachAttributes(std::span<const RawEvent> events);
  void layOutCounters();
  void creditWork(const Trace& draft);
  void deriveContextLanes(const Trace& draft);
  void diagnose(const Trace& draft);
  void exposeTables();

  TraceBuilder& builder_;
  Job& job_;
  TimeValidator validator_;
  /// Taken from every time in the file.
  Duration shift_;
  Time lastTime_;
  std::optional<LoadFilter> filter_;
  TraceColumns columns_;
  LaneStore stored_;
  std::optional<LaneStore> derived_;
  CounterStore counters_;
  std::vector<Allocation> allocations_;
  ScratchArray<std::uint32_t> correlations_;

  std::vector<Diagnostic> diagnostics_;
};

}  // namespace warpline
