#pragma once

#include <set>
#include <vector>

#include "importers/trace_file.h"
#include "timeline/model/trace_set.h"

namespace warpline {

/// As openEach() does for the files that `paths` stand for on a host. They are imported there, and only their stores
/// come here, into the cache. It adds the files that a folder or a pattern has brought in to `mayBeOthers`.
[[nodiscard]] std::vector<OpenTrace> fetchTraces(const std::string& host, const std::vector<std::string>& paths,
                                                 const ImportOptions& options, Job& job, std::set<Path>& mayBeOthers);

}  // namespace warpline
