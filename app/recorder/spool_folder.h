#pragma once

#include "app/recorder/spool_converter.h"
#include "timeline/base/time.h"

namespace warpline {

/// The folder in which a recording waits until it is a trace. It lies beside the output, so that it survives whatever
/// happens to the program or to `record`. Only one process at a time has it.
class SpoolFolder {
 public:
  static constexpr const char* kEnding = ".spool";

  /// Both throw an InputError.
  [[nodiscard]] static SpoolFolder create(const spool::Plan& plan);
  [[nodiscard]] static SpoolFolder open(const Path& folder);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const spool::Plan& plan() const { return plan_; }
  /// Whether any process is still recording.
  [[nodiscard]] bool isBeingWritten() const;
  /// Has the processes save what they hold, even if they hang, and waits some seconds for that. They run on.
  void stopRecording() const;
  /// Whether any process has started CUDA under the recorder.
  [[nodiscard]] bool hasCuda() const;
  void setLaunchCost(Duration cost) { plan_.launchCost = cost.ns; }
  /// Writes a trace for each name that the processes have made of the pattern, and then removes the folder. It replaces
  /// nothing: a name that is taken gets a number.
  [[nodiscard]] std::vector<Conversion> finish(const std::string& interruption) const;
  /// For a program that could not be started.
  void removeIfEmpty() const;

 private:
  SpoolFolder(Path path, spool::Plan plan, File settings);
  [[nodiscard]] std::vector<Path> spools() const;

  Path path_;
  spool::Plan plan_;
  /// Locked.
  File settings_;
};

}  // namespace warpline
