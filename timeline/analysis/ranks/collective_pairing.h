#pragma once

#include <span>
#include <vector>

#include "timeline/analysis/ranks/rank_summary.h"
#include "timeline/base/job.h"
#include "timeline/model/trace_set.h"

namespace warpline {

/// The collectives that some ranks make on one communicator, which all make in the same order.
///
/// A communicator is PyTorch's process group where the file names it. Elsewhere each kernel stands for one. The sends
/// from one rank to another are one too.
struct Communicator {
  struct Member {
    TraceId trace{};
    /// By start.
    std::span<const RankCollective> kernels;
    /// The first member's collective i is this one's i + shift: recordings may begin at different collectives.
    std::int64_t shift = 0;
    /// Its position among the Ranks.
    std::size_t rank = 0;
  };

  /// Two or more, all of one run.
  std::vector<Member> members;
  /// The members' clocks are known to agree, so their starts can be compared.
  bool clocksAgree = true;
  /// It holds the sends of one rank and the receives of another, or exchanges between neighbors.
  bool isPointToPoint = false;
};

/// Pairs by order, and keeps only those members whose collectives can have overlapped the first one's, under some
/// offset and drift of their clocks. The result is kept with the traces.
[[nodiscard]] const std::vector<Communicator>& communicatorsOf(const TraceSet& traces, const Job& job);

/// The same traces, with each host that shares collectives with the first one placed so that their ends meet. The files
/// of one host move together.
[[nodiscard]] std::vector<OpenTrace> alignByCollectives(const TraceSet& traces, const Job& job);

}  // namespace warpline
