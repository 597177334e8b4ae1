#pragma once

#include "timeline/base/job.h"
#include "timeline/model/trace_columns.h"
#include "timeline/platform/scratch.h"

namespace warpline {

/// Ties GPU events to the calls that launched them.
class CallLinks {
 public:
  /// `correlations` has one id for each event that may have a call. Ids count within a process. With
  /// `oneProcess` the file does not say whose the GPU work is, and that is worked out where it matters.
  CallLinks(const TraceColumns& columns, std::span<const std::uint32_t> correlations, bool oneProcess, const Job& job);

  void expose(TraceColumns& columns) const;

 private:
  void sortByCall(std::size_t eventCount, const Job& job);

  ScratchArray<EventId> calls_;
  ScratchArray<EventId> launched_;
};

}  // namespace warpline
