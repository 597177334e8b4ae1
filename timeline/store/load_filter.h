#pragma once

#include <map>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/store/load_options.h"
#include "timeline/store/raw_event.h"
#include "timeline/store/row_spool.h"
#include "timeline/store/row_tree.h"

namespace warpline {

/// Applies LoadOptions to a builder's events. Construction reads the GPU work and the calls once, to learn which calls
/// and ranges must stay although they lie outside, and tells `rows` which empty rows not to show.
class LoadFilter {
 public:
  /// `options.time` is on the file's clock. Throws an InputError if the process is not there.
  LoadFilter(RowTree& rows, RowSpool<RawEvent>& events, const LoadOptions& options, bool oneProcess, const Job& job);

  [[nodiscard]] bool keeps(RowId id, const RawEvent& event) const;
  [[nodiscard]] bool keepsRow(RowId row) const { return isChosen_[indexOf(row)]; }
  [[nodiscard]] TimeRange time() const { return options_.time; }

 private:
  void chooseRows(const RowSpool<RawEvent>& events);
  void findLaunches(RowSpool<RawEvent>& events, const Job& job);
  [[nodiscard]] bool isInTime(const RawEvent& event) const;
  [[nodiscard]] std::uint64_t linkOf(const Row& row, const RawEvent& event) const;
  [[nodiscard]] bool launchesKeptWork(const Row& row, const RawEvent& call) const;

  const RowTree& rows_;
  LoadOptions options_;
  bool oneProcess_;
  /// By row: it belongs to the chosen process; it is a thread that launches kept work.
  std::vector<bool> isChosen_;
  std::vector<bool> launches_;
  /// Both sorted: the process and correlation id of the kept GPU work; the process and start of its calls.
  ScratchArray<std::uint64_t> links_;
  struct LaunchTime {
    RowId process;
    Time time;

    auto operator<=>(const LaunchTime&) const = default;
  };
  ScratchArray<LaunchTime> launchTimes_;
};

}  // namespace warpline
