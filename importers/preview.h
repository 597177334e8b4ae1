#pragma once

#include <memory>

#include "timeline/base/job.h"
#include "timeline/model/trace_set.h"
#include "timeline/platform/file.h"

namespace warpline {

/// As many as take well under a second.
inline constexpr std::int64_t kPreviewRecords = 250'000;

/// The first records of each kind in a file, to show while all of it is imported. They are not cached. Null where the
/// start cannot be read on its own, and on any error, which the import itself will report.
[[nodiscard]] std::shared_ptr<const TraceSet> openPreview(const Path& path, Job& job,
                                                          std::int64_t records = kPreviewRecords);

}  // namespace warpline
