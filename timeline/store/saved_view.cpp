#include "timeline/store/saved_view.h"

#include <fmt/format.h>

#include "timeline/platform/folders.h"
#include "timeline/store/interner.h"

namespace warpline {

Path savedViewFile(const TraceSet& traces) {
  std::string paths;

  for (const TraceId id : traces.ids()) paths += realPath(traces.path(id)).string() + "\n";
  if (traces.isComparison()) paths += "compared";
  return dataFolder() / "traces" / fmt::format("{:016x}.json", hashBytes(paths.data(), paths.size()));
}

std::string readSavedView(const Path& file) {
  File source = File::openToRead(file);
  std::string text(source.size(), '\0');
  text.resize(source.read(text));
  return text;
}

}  // namespace warpline
