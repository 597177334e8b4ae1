#include "importers/open_trace.h"

#include <algorithm>
#include <future>
#include <system_error>

#include "importers/importer.h"
#include "importers/importers.h"
#include "importers/run_members.h"
#include "importers/unknown_file.h"
#include "timeline/store/cache.h"

namespace warpline {
namespace {

void decode(const Path& path, const ImportOptions& options, std::optional<TraceBuilder>& builder, Job& job) {
  TraceFile file(path, options, job);
  const auto importer = std::ranges::find_if(importers(), [&](const Importer& one) { return one.recognizes(file); });
  if (importer == importers().end()) refuseUnknownFile(file);
  importer->read(file, builder.emplace(importer->format, options.load));
}

void import(const Path& path, const ImportOptions& options, const Path& store, Job& job) {
  const auto refuseIfChanged = [&path, before = sourceIdentity(path)] {
    if (!std::filesystem::exists(path) || sourceIdentity(path) != before)
      throw InputError("The file changed while it was being read.", "Open it again once it has been written.");
  };
  std::optional<TraceBuilder> builder;
  try {
    decode(path, options, builder, job);
  } catch (const InputError&) {
    refuseIfChanged();
    throw;
  }
  refuseIfChanged();
  builder->finish(store, job);
}

std::string remedyFor(std::error_code code) {
  if (code == std::errc::no_space_on_device || code == std::errc::file_too_large || code.value() == EDQUOT) {
    return "Free some space, or set WARPLINE_CACHE_DIR to a folder on a disk that has some.";
  }
  if (code == std::errc::not_enough_memory) return "Close other programs, or record a shorter stretch.";
  return "Check the file's permissions and the disk that it is on.";
}

void requireRegularFile(const Path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type == fs::file_type::not_found) throw InputError("There is no such file.", "Check the path.");
  if (error) throw std::system_error(error, "cannot examine it");
  if (type == fs::file_type::directory) throw InputError("It is a folder.", "Choose a trace file in it.");
  if (type != fs::file_type::regular) throw InputError("It is a pipe or a device.", "Save the trace to a file first.");
}

/// Each file has a job of its own, which this thread sums up and cancels. One that is skipped has no trace.
std::vector<OpenTrace> openInParallel(const std::vector<Path>& paths, const ImportOptions& options, Job& job,
                                      const std::set<Path>& mayBeOthers) {
  std::vector<OpenTrace> traces(paths.size());
  std::vector<Job> jobs(paths.size());
  job.beginStage("Reading the files", 1);
  std::future<void> opening = std::async(std::launch::async, [&] {
    parallelFor(paths.size(), [&](std::size_t i) {
      jobs[i].throwIfCanceled();
      traces[i].path = paths[i].string();
      try {
        traces[i].trace = openTrace(paths[i], options, jobs[i]);
      } catch (const NotATrace&) {
        if (!mayBeOthers.contains(paths[i])) throw;
      }
      jobs[i].beginStage("Done", 1);
      jobs[i].report(1);
    });
  });
  try {
    while (opening.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      double done = 0;
      for (const Job& one : jobs) done += one.progress();
      job.report(done / static_cast<double>(jobs.size()));
    }
  } catch (const Canceled&) {
    for (Job& one : jobs) one.cancel();
    throw;
  }
  opening.get();
  return traces;
}

}  // namespace

std::shared_ptr<const Trace> openTrace(const Path& path, const ImportOptions& options, Job& job) {
  const std::string heading = "Cannot open " + path.string() + ": ";
  try {
    requireRegularFile(path);
    return openCached(path, options.load.describe(), [&](const Path& store) { import(path, options, store, job); });
  } catch (const NotATrace& error) {
    throw NotATrace(heading + error.what());
  } catch (const InputError& error) {
    throw InputError(heading + error.what());
  } catch (const std::system_error& error) {
    throw InputError(heading + error.what() + ".", remedyFor(error.code()));
  } catch (const std::bad_alloc&) {
    throw InputError(heading + "There is not enough memory.",
                     remedyFor(std::make_error_code(std::errc::not_enough_memory)));
  }
}

std::shared_ptr<const TraceSet> openTraces(const std::vector<Path>& paths, const ImportOptions& options, Job& job,
                                           const std::set<Path>& mayBeOthers) {
  job.restart();
  std::vector<OpenTrace> traces = paths.size() == 1
                                      ? std::vector<OpenTrace>{{openTrace(paths[0], options, job), paths[0].string()}}
                                      : asOneRun(openInParallel(paths, options, job, mayBeOthers), mayBeOthers);
  if (std::ranges::all_of(traces, [](const OpenTrace& open) { return open.trace->facts().hasWallClock != 0; })) {
    for (OpenTrace& open : traces) {
      open.clock.offset = {open.trace->facts().wallClockOrigin - traces[0].trace->facts().wallClockOrigin};
      open.placement = Placement::WallClock;
    }
  }
  return std::make_shared<const TraceSet>(std::move(traces));
}

}  // namespace warpline
