#pragma once

#include "timeline/base/job.h"
#include "timeline/platform/file.h"

namespace warpline {

/// Has `nsys` export a report, whose own format is undocumented, into `folder`; returns the database.
/// If `nsys` is empty, $WARPLINE_NSYS and then the PATH and the usual folders are tried. Without one, throws an
/// InputError with the command.
[[nodiscard]] Path exportNsysReport(const Path& report, const Path& nsys, const Path& folder, Job& job);

}  // namespace warpline
