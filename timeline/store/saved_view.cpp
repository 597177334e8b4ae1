#include "timeline/store/saved_view.h"

#include <fmt/format.h>

#include "timeline/platform/folders.h"
#include "timeline/platform/host_path.h"
#include "timeline/store/interner.h"

namespace warpline {
namespace {

std::string viewFileName(const TraceSet& traces) {
  std::string paths;
  for (const OpenTrace& open : traces.members())
    paths += (asHostPath(open.path) ? open.path : realPath(open.path).string()) + "\n";
  if (traces.isComparison()) paths += "compared";
  return fmt::format("{:016x}.json", hashBytes(paths.data(), paths.size()));
}

}  // namespace

Path savedViewFile(const TraceSet& traces) { return dataFolder() / "views" / viewFileName(traces); }

Path firstSavedViewFile(const TraceSet& traces) { return firstSavedViewFolder() / viewFileName(traces); }

Path firstSavedViewFolder() { return dataFolder() / "traces"; }

Path setAsideAsDamaged(const Path& file) {
  std::error_code ignored;
  Path aside = file.string() + ".damaged";
  while (std::filesystem::exists(aside, ignored)) aside += ".damaged";
  std::filesystem::rename(file, aside, ignored);
  return aside;
}

}  // namespace warpline
