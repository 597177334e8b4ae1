#include "timeline/store/output_target.h"

#include "timeline/base/errors.h"

namespace warpline {

namespace fs = std::filesystem;

std::vector<Path> pathsOf(const TraceSet& traces) {
  std::vector<Path> paths;
  for (const OpenTrace& member : traces.members()) {
    paths.emplace_back(member.path);
    for (const OpenTrace& file : member.counterFiles) paths.emplace_back(file.path);
  }
  return paths;
}

void checkTarget(const Path& target, const std::vector<Path>& sources, Existing existing) {
  std::error_code ignored;
  if (std::ranges::any_of(sources, [&](const Path& source) { return fs::equivalent(source, target, ignored); }))
    throw InputError(target.string() + " is the trace itself, which is never replaced.", "Choose another name.");
  if (fs::exists(target, ignored) && !fs::is_regular_file(target, ignored))
    throw InputError(target.string() + " is not a plain file.", "Choose another name.");
  if (const Path folder = target.parent_path(); !folder.empty() && !fs::is_directory(folder, ignored))
    throw InputError("There is no folder " + folder.string() + ".", "Make it, or choose another name.");
  if (existing == Existing::Refuse && fs::exists(fs::symlink_status(target, ignored)))
    throw InputError(target.string() + " exists.", "Choose another name, or add --force to replace it.");
}

}  // namespace warpline
