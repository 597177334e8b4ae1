#pragma once

#include <string>
#include <vector>

#include "timeline/platform/paths.h"

namespace warpline {

/// A name for a file or folder that is being written, beside its target, which no other thread or process will choose.
/// Whatever has the name is removed with this object, and also when Ctrl+C, SIGTERM or a closed terminal ends the
/// program.
class UnfinishedPath {
 public:
  explicit UnfinishedPath(const Path& target);
  UnfinishedPath(const UnfinishedPath&) = delete;
  UnfinishedPath& operator=(const UnfinishedPath&) = delete;
  ~UnfinishedPath();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Such a name, with no one to look after it.
[[nodiscard]] Path unfinishedName(const Path& target);

/// What has such a name in `folder`, although the process that made it is gone, as after SIGKILL or a crash.
struct Leftover {
  Path path;
  /// The name of the file that it was to become.
  std::string target;
};

[[nodiscard]] std::vector<Leftover> leftoversIn(const Path& folder);

/// Has `cleanUp` called on another thread before such an event ends the program. Call it at most once.
void callBeforeInterruption(void (*cleanUp)());

}  // namespace warpline
