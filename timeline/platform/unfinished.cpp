#include "timeline/platform/unfinished.h"

#include <charconv>
#include <mutex>
#include <random>
#include <set>

#include "timeline/platform/process.h"

namespace warpline {
namespace {

constexpr std::string_view kUnfinishedEnding = ".part";

/// Interruptions belong to the whole process, and so does this.
class UnfinishedPaths {
 public:
  /// It is never destroyed, since an interruption may come after main() has ended.
  static UnfinishedPaths& instance() {
    static auto* const kPaths = new UnfinishedPaths;
    return *kPaths;
  }

  void add(const Path& path) {
    const std::scoped_lock lock(mutex_);
    paths_.insert(path);
  }

  void remove(const Path& path) {
    const std::scoped_lock lock(mutex_);
    paths_.erase(path);
  }

 private:
  UnfinishedPaths() {
    callBeforeInterruption([] {
      // It stays locked, so that no thread begins another file or reports the loss of its own.
      instance().mutex_.lock();
      // Another thread may add a file to a folder while that is being emptied.
      constexpr int kMostTries = 100;
      std::error_code ignored;
      for (const Path& path : instance().paths_) {
        for (int tries = 0; tries < kMostTries && std::filesystem::exists(path, ignored); ++tries) removeTree(path);
      }
    });
  }

  std::mutex mutex_;
  std::set<Path> paths_;
};

}  // namespace

UnfinishedPath::UnfinishedPath(const Path& target) : path_(unfinishedName(target)) {
  UnfinishedPaths::instance().add(path_);
}

UnfinishedPath::~UnfinishedPath() {
  removeTree(path_);
  UnfinishedPaths::instance().remove(path_);
}

Path unfinishedName(const Path& target) {
  // The random part keeps apart machines that share a folder.
  return target.string() + "." + std::to_string(processId()) + "-" + std::to_string(std::random_device()()) +
         std::string(kUnfinishedEnding);
}

std::vector<Leftover> leftoversIn(const Path& folder) {
  std::vector<Leftover> found;
  std::error_code ignored;
  for (const Path& entry : listFolder(folder, ignored)) {
    const Path stem = entry.stem();
    const std::string mark = stem.extension().string();
    if (entry.extension() != kUnfinishedEnding || mark.empty() ||
        mark.find_first_not_of("-0123456789", 1) != std::string::npos)
      continue;
    int process = 0;
    const char* end = std::from_chars(mark.data() + 1, mark.data() + mark.size(), process).ptr;
    if (process > 0 && *end == '-' && hasEnded(process)) found.push_back({entry, stem.stem().string()});
  }
  return found;
}

}  // namespace warpline
