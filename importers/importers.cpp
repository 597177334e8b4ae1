#include "importers/importers.h"

#include <algorithm>

#include "importers/importer.h"
#include "timeline/store/store_file.h"

namespace warpline {

// clang-format off
#define WARPLINE_IMPORTERS(X) \
  X(warplineExportImporter)   \
  X(nvprofImporter)           \
  X(nsysExportImporter)       \
  X(nsysReportImporter)       \
  X(snapshotImporter)         \
  X(ncuCsvImporter)           \
  X(xspaceImporter)           \
  X(chromeImporter)
// clang-format on

#define WARPLINE_DECLARE(function) Importer function();
WARPLINE_IMPORTERS(WARPLINE_DECLARE)

std::span<const Importer> importers() {
#define WARPLINE_CALL(function) function(),
  static const std::vector<Importer> kImporters{WARPLINE_IMPORTERS(WARPLINE_CALL)};
  return kImporters;
}

std::vector<std::string_view> traceEndings() {
  std::vector<std::string_view> endings{kStoreEnding};
  for (const Importer& importer : importers()) std::ranges::copy(importer.endings, std::back_inserter(endings));
  return endings;
}

}  // namespace warpline
