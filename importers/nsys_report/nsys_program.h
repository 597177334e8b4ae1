#pragma once

#include <string>

#include "importers/trace_file.h"

namespace warpline {

/// Has `nsys` export a report into `folder`, and returns the database. `need` is a sentence that says why; it leads the
/// InputError that is thrown if there is no `nsys`, or if that fails.
[[nodiscard]] Path exportWithNsys(TraceFile& report, const Path& folder, const std::string& need);

}  // namespace warpline
