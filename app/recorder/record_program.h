#pragma once

#include <functional>

#include "app/recorder/recorder_library.h"
#include "app/recorder/spool_folder.h"
#include "timeline/base/time.h"

namespace warpline {

/// Takes one line for the user.
using MessageSink = std::function<void(const std::string&)>;

/// Whether this GPU, driver and CUPTI can record. It tells what it finds, and what to change.
[[nodiscard]] bool checkRecording(const MessageSink& report);

/// Runs this program anew, under the recorder with the plan's settings, to see what those add to a launch. It takes
/// about a second. Zero if it fails.
[[nodiscard]] Duration measureLaunchCost(const spool::Plan& plan);

/// What that second program does: it times launches with and without recording.
[[nodiscard]] Duration timeLaunches();

struct ProgramEnd {
  /// The program's own; 0 if the time limit ended it.
  int status = 0;
  /// Why the recording is incomplete, or empty.
  std::string interruption;
};

/// Runs a program with the recorder in it, until it and its children have ended. A signal or the time limit first has
/// the recording saved, and is then passed on; what still runs after 5 seconds gets SIGTERM, and after 10 SIGKILL.
[[nodiscard]] ProgramEnd recordProgram(const std::vector<std::string>& command, const SpoolFolder& folder,
                                       std::optional<Duration> limit, const MessageSink& report);

}  // namespace warpline
