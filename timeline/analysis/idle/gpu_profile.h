#pragma once

#include <map>
#include <unordered_map>

#include "timeline/analysis/gaps/gap_explainer.h"
#include "timeline/analysis/idle/cost.h"
#include "timeline/analysis/idle/transfer_costs.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// A call that takes this long is setting up a library or loading code, and is not a recurring cost.
inline constexpr Duration kOneOff = kMillisecond * 20;
/// A gap up to this long may be no more than the time that a launch takes.
inline constexpr Duration kBriefGap = kMicrosecond * 100;
/// Launching such a kernel takes about as long as running it.
inline constexpr Duration kShortKernel = kMicrosecond * 20;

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

/// All that one pass over a GPU's work in a scope yields. The idle table, the summary and the findings read this.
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
  /// Gaps in which the recorder measured counters. They are in none of the other figures.
  Duration measuring;
  /// By cause and by the name of the evidence.
  std::unordered_map<std::uint64_t, Subject> subjects;
  /// Longest first.
  std::vector<LongGap> longestGaps;

  /// For each Launch: the time in which one such kernel ran and no other did, and how many ran.
  std::vector<Cost> alone;
  /// For each Launch: all the time of its kernels.
  std::vector<Duration> running;
  Cost communication;
  Cost graphs;
  /// Idle time in large copies to or from pageable memory, and in their calls.
  Cost pageableCopies;
  /// Idle time in other large copies between host and GPU.
  Cost pinnedCopies;
  TransferCosts transfers;
  /// Idle time after the launching thread has waited for the GPU, or for a small copy that makes it wait; for each gap.
  Cost waits;
  /// Brief gaps before short kernels that were launched too late to avoid them.
  Cost launchBound;
  /// Idle time in which the next kernel was queued: in pauses as brief as the GPU's own between two kernels, and in
  /// longer ones by what the stream was made to wait for. That is a Wait::awaitedStream, or nothing. The examples are
  /// the kernels.
  Cost briefPauses;
  std::map<std::optional<std::int64_t>, Cost> dependencies;
  Cost hostCommunication;
  /// For each gap after the warm-up.
  Cost allocations;
  /// Loading, and single allocations and waits that are too long to be recurring.
  Cost setUp;
  /// Host time outside the brief gaps, and long calls of no particular kind, by the name of the range, operator or
  /// call; and the part of it in the warm-up.
  std::unordered_map<NameId, Cost> host;
  Duration hostInWarmUp;
};

inline constexpr std::size_t kLongestGapsKept = 50;

/// Without explanations, all of a gap counts as WallSplit::idle, and nothing else is said of it.
enum class GapDetail : std::uint8_t { Explained, Unexplained };

using GpuProfiles = std::shared_ptr<const std::vector<GpuProfile>>;

/// One for each GPU that has kernels or graphs on the scope's rows. O(events), the GPUs in parallel; those of the last
/// few scopes are kept with the traces.
[[nodiscard]] GpuProfiles profileGpus(const ReportRequest& request, const Job& job,
                                      GapDetail detail = GapDetail::Explained);

}  // namespace warpline
