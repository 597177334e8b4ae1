#include "importers/open_trace.h"

#include <algorithm>
#include <future>
#include <system_error>

#include "importers/import_file.h"
#include "importers/run_members.h"
#include "timeline/base/errors.h"
#include "timeline/base/parallel.h"
#include "timeline/platform/console.h"
#include "timeline/platform/folders.h"
#include "timeline/store/cache.h"
#include "timeline/store/store_file.h"

namespace warpline {
namespace {

void import(const Path& path, const ImportOptions& options, StoreList& stores, Job& job) {
  const auto refuseIfChanged = [&path, before = sourceIdentity(path)] {
    if (!std::filesystem::exists(path) || sourceIdentity(path) != before)
      throw InputError("The file changed while it was being read.", "Open it again once it has been written.");
  };
  try {
    importFile(path, path, options, stores, job, refuseIfChanged);
  } catch (const InputError&) {
    refuseIfChanged();
    throw;
  }
}

/// Standard input, or the pipe that a shell makes for `<(command)`.
bool isStream(const Path& path) {
  std::error_code ignored;
  return path == kStandardStream || (path.string().starts_with("/dev/") && std::filesystem::is_fifo(path, ignored));
}

/// Nothing tells one stream from another, so the cache is not used. A store stays mapped when its file has gone.
std::vector<TraceMember> importStream(const Path& path, const ImportOptions& options, Job& job) {
  if (path == kStandardStream && standardInputIsTerminal())
    throw InputError("Standard input is a terminal.", "Pipe a trace into Warpline, or name a file.");
  const TemporaryFolder folder;
  File source = path == kStandardStream ? File::standardInput() : File::openToRead(path);
  File copy = File::create(folder.path() / "input");
  job.beginStage("Receiving", 0);
  std::string bytes(std::size_t{1} << 16, '\0');
  while (const std::size_t count = source.read(bytes)) {
    copy.write(std::as_bytes(std::span(bytes)).first(count));
    job.throwIfCanceled();
  }
  StoreList stores(folder.path() / "trace");
  importFile(folder.path() / "input", "input", options, stores, job, [] {});
  return stores.members();
}

std::string remedyFor(std::error_code code) {
  if (isOutOfSpace(code)) {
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
  if (type != fs::file_type::regular)
    throw InputError("It is a pipe or a device.", "Save the trace to a file first, or give it as - on standard input.");
}

/// Its trace may be out of reach, so it is never removed.
std::shared_ptr<const Trace> openCopiedStore(const Path& path, const ImportOptions& options, const Job& job) {
  if (!options.load.isWhole())
    throw InputError("It is a file of the cache, which cannot be loaded in part.",
                     "Give a scope instead, such as --from and --to.");
  try {
    return openForeignStore(path, job);
  } catch (const DamagedCache&) {
    throw InputError("It is a file of the cache that is damaged, or that another version of Warpline wrote.",
                     "Copy it again, or index its trace with this version.");
  }
}

/// At least one has a trace.
std::vector<TraceMember> openMembers(const Path& path, const ImportOptions& options, Job& job) {
  const std::string heading = "Cannot open " + (path == kStandardStream ? "standard input" : path.string()) + ": ";
  try {
    if (isStream(path)) return importStream(path, options, job);
    requireRegularFile(path);
    if (path.extension() == kStoreEnding) return {{"", openCopiedStore(path, options, job)}};
    return openCached(path, options.load.describe() + (options.load.usesNsys ? " through nsys" : ""), *options.inUse,
                      [&](StoreList& stores) { import(path, options, stores, job); });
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

void appendMembers(std::vector<OpenTrace>& traces, const Path& path, const std::vector<TraceMember>& members) {
  for (const TraceMember& member : members)
    traces.push_back({.trace = member.trace, .path = path.string(), .member = member.name});
}

/// Each file has a job of its own, which this thread sums up and cancels. One that is skipped has no trace.
std::vector<OpenTrace> openInParallel(const std::vector<Path>& paths, const ImportOptions& options, Job& job,
                                      const std::set<Path>& mayBeOthers) {
  std::vector<std::vector<TraceMember>> files(paths.size(), {TraceMember()});
  std::vector<Job> jobs(paths.size());
  job.beginStage("Reading the files", 1);
  std::future<void> opening = std::async(std::launch::async, [&] {
    parallelFor(paths.size(), [&](std::size_t i) {
      jobs[i].throwIfCanceled();

      try {
        files[i] = openMembers(paths[i], options, jobs[i]);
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
  std::vector<OpenTrace> traces;
  for (std::size_t i = 0; i < paths.size(); ++i) appendMembers(traces, paths[i], files[i]);
  return traces;
}

}  // namespace

std::shared_ptr<const Trace> openTrace(const Path& path, const ImportOptions& options, Job& job) {
  const std::vector<TraceMember> members = openMembers(path, options, job);
  return std::ranges::find_if(members, [](const TraceMember& member) { return member.trace != nullptr; })->trace;
}

std::vector<OpenTrace> openEach(const std::vector<Path>& paths, const ImportOptions& options, Job& job,
                                const std::set<Path>& mayBeOthers) {
  job.restart();
  std::vector<OpenTrace> traces;
  if (paths.size() == 1) {
    appendMembers(traces, paths[0], openMembers(paths[0], options, job));
  } else {
    traces = openInParallel(paths, options, job, mayBeOthers);
  }
  // The names of the cache's files say nothing.
  if (std::ranges::all_of(paths, [](const Path& path) { return path.extension() == kStoreEnding; }))
    std::ranges::stable_sort(traces, {}, [](const OpenTrace& open) { return open.trace->facts().rank; });
  return traces;
}

std::shared_ptr<const TraceSet> joinTraces(std::vector<OpenTrace> traces, const std::set<Path>& mayBeOthers) {
  if (traces.size() > 1 || !traces.at(0).trace) traces = asOneRun(std::move(traces), mayBeOthers);
  const auto hasWallClock = [](const OpenTrace& open) { return open.trace->facts().hasWallClock != 0; };
  // A snapshot without times must not take the wall clock from the ranks beside it.
  const auto allowsWallClock = [&](const OpenTrace& open) {
    return hasWallClock(open) || (open.trace->isMemorySnapshot() && hasWallClock(traces[0]));
  };
  if (std::ranges::all_of(traces, allowsWallClock)) {
    for (OpenTrace& open : traces) {
      if (!hasWallClock(open)) continue;
      open.clock.offset = {open.trace->facts().wallClockOrigin - traces[0].trace->facts().wallClockOrigin};
      open.placement = Placement::WallClock;
    }
  }
  return std::make_shared<const TraceSet>(std::move(traces));
}

}  // namespace warpline
