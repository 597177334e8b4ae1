#pragma once

#include <optional>

#include "timeline/model/job.h"
#include "timeline/platform/file.h"

namespace warpline {

/// The `nsys` on the PATH, or else the newest in the usual folders of Nsight Systems, Nsight Compute and the Toolkit.
[[nodiscard]] std::optional<Path> findNsys();

/// Has `nsys` export a report, whose own format is undocumented, into `folder`; returns the database.
/// If `nsys` is empty, $WARPLINE_NSYS and then findNsys() are tried. Without one, throws an InputError with the
/// command.
[[nodiscard]] Path exportNsysReport(const Path& report, const Path& nsys, const Path& folder, Job& job);

}  // namespace warpline
