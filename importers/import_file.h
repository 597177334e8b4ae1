#pragma once

#include <functional>

#include "importers/trace_file.h"
#include "timeline/store/cache.h"

namespace warpline {

/// Imports every trace that a file holds: it unpacks what is packed, and hands each file to the importer that
/// recognizes it. `name` is what the user calls the file. `beforeStoring` may throw, to keep a store from being
/// written.
void importFile(const Path& path, const Path& name, const ImportOptions& options, StoreList& stores, Job& job,
                const std::function<void()>& beforeStoring);

}  // namespace warpline
