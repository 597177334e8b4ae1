#pragma once

#include <unordered_map>

#include "timeline/analysis/gaps/gap_explainer.h"
#include "timeline/analysis/idle/cost.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// Where a GPU's time went, from its first kernel to its last. The four add up to that.
struct WallSplit {
  /// Any kernel but a communication kernel ran.
  Duration compute;
  /// Only communication kernels ran.
  Duration communication;
  /// Only copies and fills ran.
  Duration copies;
  /// Nothing ran.
  Duration idle;

  void operator+=(const WallSplit& more) {
    *this = {compute + more.compute, communication + more.communication, copies + more.copies, idle + more.idle};
  }
  [[nodiscard]] Duration total() const { return compute + communication + copies + idle; }
  /// No kernel ran. This is the idle time that people are shown, and that its causes add up to.
  [[nodiscard]] Duration withoutKernels() const { return copies + idle; }
};

/// All that one pass over a GPU's work in a scope yields. The idle table, the summary and the rules about kernels read
/// this.
struct GpuProfile {
  struct Subject {
    IdleCause cause = IdleCause::Unknown;
    Cost cost;
  };
  struct LongGap {
    TimeRange span;
    IdleSplit split;
    IdlePiece longestPiece;
  };

  RowRef gpu;
  /// From the first of the scope's kernels to the last, on the trace's clock.
  TimeRange kernelSpan;
  WallSplit wall;
  IdleSplit idle;
  /// By cause and by the name of the evidence.
  std::unordered_map<std::uint64_t, Subject> subjects;
  /// Longest first.
  std::vector<LongGap> longestGaps;

  /// For each Launch: the time in which one such kernel ran and no other did, and how many ran.
  std::vector<Cost> alone;
  /// For each Launch: all the time of its kernels.
  std::vector<Duration> running;
  /// The graphs that were recorded without their kernels.
  Cost graphs;
};

inline constexpr std::size_t kLongestGapsKept = 50;

/// Without explanations, all of a gap counts as WallSplit::idle, and nothing else is said of it.
enum class GapDetail : std::uint8_t { Explained, Unexplained };

using GpuProfiles = std::shared_ptr<const std::vector<GpuProfile>>;

/// One for each GPU that has kernels or graphs on the scope's rows. O(events), the GPUs in parallel; the profiles of
/// recent scopes are kept with the traces.
[[nodiscard]] GpuProfiles profileGpus(const ReportRequest& request, const Job& job,
                                      GapDetail detail = GapDetail::Explained);

}  // namespace warpline
