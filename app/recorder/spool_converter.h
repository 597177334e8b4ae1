#pragma once

#include <vector>

#include "app/recorder/spool_records.h"
#include "timeline/platform/file.h"

namespace warpline {

/// What the user should know of a trace that was written. The trace itself holds the same.
struct Conversion {
  Path trace;
  /// It differs from `trace` if a file had that name already.
  Path wantedName;
  std::int64_t kernels = 0;
  std::int64_t cudaProcesses = 0;
  /// These are not among the kernels.
  std::int64_t measuredLaunches = 0;
  std::int64_t wholeGraphs = 0;
  /// Why it is incomplete, if it is.
  std::vector<std::string> breaks;
  std::vector<std::string> warnings;
};

/// Writes spools, which may be cut anywhere, as one database in the schema of Nsight Systems' exports.
/// `interruption` says why the whole recording ended early, or is empty. Memory follows the names and
/// stacks, not the events; where stacks were taken for a sample of the launches, each call takes four bytes more.
[[nodiscard]] Conversion convertSpools(const spool::Plan& plan, const std::vector<Path>& spools, const Path& trace,
                                       const std::string& interruption);

/// The file that a spool's process has asked for; empty if it is cut before that.
[[nodiscard]] Path traceNamedIn(const Path& spool);

[[nodiscard]] bool startsCuda(const Path& spool);

}  // namespace warpline
