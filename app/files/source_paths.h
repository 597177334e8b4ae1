#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "timeline/model/trace_set.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

[[nodiscard]] FrameOwner ownerOfPath(std::string_view path);

/// The absolute paths that the traces' stacks, Python frames and kernel definitions hold.
[[nodiscard]] std::set<std::string> absolutePathsIn(const TraceSet& traces);

/// Takes the folders that say who and where a user is out of the texts of a file that is shared. The user's own sources
/// lose their common root, and other files keep just enough of their path to be known as a package's or the system's.
class PathTrimmer {
 public:
  /// One that changes nothing.
  PathTrimmer() = default;
  explicit PathTrimmer(const std::set<std::string>& paths);

  /// False if `text` has none of the paths, and `result` is then not set.
  bool trim(std::string_view text, std::string& result) const;

 private:
  void add(const std::string& path, const std::string& trimmed);

  /// Starts of paths with what takes their place. A longer start comes before one that it begins with.
  std::map<std::string, std::string, std::greater<>> replacements_;
};

}  // namespace warpline
