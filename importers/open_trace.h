#pragma once

#include <memory>
#include <set>
#include <vector>

#include "importers/trace_file.h"
#include "timeline/base/job.h"
#include "timeline/model/trace_set.h"
#include "timeline/platform/file.h"
#include "timeline/store/load_options.h"

namespace warpline {

/// Opens a trace of any format from the cache, importing it first if need be. The file is only read.
/// Of a file that holds several, such as an archive, it imports all and returns the first. `-` is standard input.
/// Every failure is an InputError that names the file, the cause and the remedy.
[[nodiscard]] std::shared_ptr<const Trace> openTrace(const Path& path, const ImportOptions& options, Job& job);

/// Opens all traces of the files. A file in `mayBeOthers` that proves to be no trace gives an entry without one.
[[nodiscard]] std::vector<OpenTrace> openEach(const std::vector<Path>& paths, const ImportOptions& options, Job& job,
                                              const std::set<Path>& mayBeOthers = {});

/// Puts traces on one clock: by wall clock if all have one, else each from its own time 0. Entries without a trace are
/// skipped, and a trace that comes twice counts once; OpenTrace::runNotices says so.
[[nodiscard]] std::shared_ptr<const TraceSet> joinTraces(std::vector<OpenTrace> traces,
                                                         const std::set<Path>& mayBeOthers = {});

[[nodiscard]] inline std::shared_ptr<const TraceSet> openTraces(const std::vector<Path>& paths,
                                                                const ImportOptions& options, Job& job) {
  return joinTraces(openEach(paths, options, job));
}

}  // namespace warpline
