#pragma once

#include <array>

#include "importers/open_trace.h"

namespace warpline {

/// The files that arguments stand for: a file for itself, a folder for the traces in it, a pattern such as `rank*.json`
/// for what matches. Throws an InputError for a folder without a trace.
[[nodiscard]] std::vector<Path> expandPaths(const std::vector<Path>& given);

/// The files that a folder or a pattern has brought in, which may prove to be no traces.
[[nodiscard]] std::set<Path> unnamedAmong(const std::vector<Path>& files, const std::vector<Path>& given);

/// Opens the files of one run, which may be given as HOST:PATH, and fits their clocks to their collectives where those
/// pair up.
[[nodiscard]] std::shared_ptr<const TraceSet> openRun(const std::vector<Path>& given, const ImportOptions& options,
                                                      Job& job);

/// Opens two runs as the sides of a comparison, each on its own clock.
[[nodiscard]] std::shared_ptr<const TraceSet> openComparison(const std::vector<Path>& before,
                                                             const std::vector<Path>& after,
                                                             const ImportOptions& options, Job& job);

}  // namespace warpline
