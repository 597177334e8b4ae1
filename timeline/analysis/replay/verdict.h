#pragma once

#include <array>
#include <string>

#include "timeline/analysis/replay/change.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// What limits a run.
enum class Bound : std::uint8_t {
  Unknown,
  Kernels,
  Launches,
  Host,
  DataLoader,
  Copies,
  Synchronization,
  Allocation,
  Communication,
  Straggler,
  StartUp
};
inline constexpr auto kBoundKeys =
    std::to_array<std::string_view>({"unknown", "kernels", "launches", "host", "data_loader", "copies",
                                     "synchronization", "allocation", "communication", "straggler", "start_up"});

struct RunVerdict {
  Bound bound = Bound::Unknown;
  /// Two or three sentences: how long a step takes, what limits it, and what a fix would gain.
  std::string text;
  /// That fix; may be empty.
  Changes changes;
};

/// For the steps after the warm-up that lie in the scope, or for all of a scope that has none. The cost does not grow
/// with the number of steps, since a large scope is sampled.
[[nodiscard]] RunVerdict verdictOf(const ReportRequest& request, const Job& job);

/// The scope that a verdict is about.
[[nodiscard]] ReportRequest steadyPartOf(ReportRequest request, const Job& job);

}  // namespace warpline
