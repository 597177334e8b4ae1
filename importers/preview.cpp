#include "importers/preview.h"

#include "importers/importer.h"
#include "importers/importers.h"
#include "timeline/base/errors.h"
#include "timeline/platform/folders.h"
#include "timeline/store/store_file.h"

namespace warpline {

std::shared_ptr<const TraceSet> openPreview(const Path& path, Job& job, std::int64_t records) {
  try {
    // A pipe can be read only once.
    if (!std::filesystem::is_regular_file(path)) return nullptr;
    TraceFile file(path, path, {}, job);
    const auto importer = std::ranges::find_if(importers(), [&](const Importer& one) { return one.recognizes(file); });
    if (importer == importers().end() || importer->readStart == nullptr) return nullptr;
    TraceBuilder builder(importer->format);
    importer->readStart(file, builder, records);
    const TemporaryFolder folder;
    builder.finish(folder.path() / "preview", job);
    return std::make_shared<const TraceSet>(std::vector<OpenTrace>{
        {.trace = openStore(folder.path() / "preview"), .path = path.string(), .isPreview = true}});
  } catch (const InputError&) {
    return nullptr;
  } catch (const std::system_error&) {
    return nullptr;
  }
}

}  // namespace warpline
