#pragma once

#include "app/cli/command.h"

namespace warpline {

inline constexpr const char* kKindList = "kernels, copies, calls, waits, allocations, nvtx, polling or all";

struct RecordOptions {
  explicit RecordOptions(Options& options);

  std::vector<std::string> command;
  std::optional<std::string> output;
  std::optional<std::string> host;
  std::vector<std::string> variables;
  /// On a host: the folder that takes the recording until it is fetched, as a pattern of -o.
  std::optional<std::string> waitingFolder;
  std::optional<std::string> delay;
  std::optional<std::string> duration;
  std::optional<std::string> captureRange;
  std::optional<std::string> kinds;
  std::optional<std::string> counters;
  std::optional<std::string> measuredKernels;
  std::optional<std::string> budget;
  std::optional<std::string> stacks;
  std::optional<std::int64_t> hostSamples;
  std::string graphs = "nodes";
  bool samplesKernels = false;
  bool timesLaunches = false;
  bool overwrites = false;
  bool checks = false;
  bool recovers = false;
  /// The window asks to stop in this way, since Windows has no signal for it.
  bool stopsOnInput = false;
};

inline constexpr const char* kWaitingFolderFlag = "--waiting-folder";

/// The name, or the pattern for names, that a recording has on its host.
[[nodiscard]] std::string nameOnHost(const std::optional<std::string>& output);

[[nodiscard]] ExitStatus recordOnHost(const RecordOptions& given, const std::vector<std::string>& arguments,
                                      const Console& console);

/// Each system has its own.
[[nodiscard]] ExitStatus runRecord(const RecordOptions& given, const Console& console);

}  // namespace warpline
