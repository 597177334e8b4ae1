#include "importers/run_members.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "timeline/base/errors.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

void note(Notice& notice, const std::string& example, std::int64_t count = 1) {
  notice.count += count;
  if (notice.examples.size() <= Diagnostic::kExamples)
    notice.examples.push_back(notice.examples.size() < Diagnostic::kExamples ? oneLine(toValidUtf8(example)) : "…");
}

/// No two recordings agree in all of this, to the nanosecond.
auto fingerprintOf(const Trace& trace) {
  const TraceFacts& facts = trace.facts();
  return std::tuple(facts.rank, std::string(trace.fullName(facts.host)), facts.wallClockOrigin, facts.extent.start,
                    facts.extent.end, trace.eventCount(), trace.nameCount(), trace.attributes().size(),
                    facts.totals.kernelTime, facts.busiest.start, facts.busiest.end);
}

/// An export repeats a file if it names that file as its source. One that the user has not chosen by name most likely
/// repeats the recordings beside it in any case.
std::vector<bool> findRepeatingExports(const std::vector<OpenTrace>& files, const std::set<Path>& mayBeOthers) {
  std::set<std::uint64_t> sources;
  bool hasRecordings = false;
  for (const OpenTrace& file : files) {
    if (!file.trace || file.trace->eventCount() == 0) continue;
    const TraceFacts& facts = file.trace->facts();
    hasRecordings =
        hasRecordings || (facts.isExport == 0 && file.trace->hasTimeline() && !file.trace->isMemorySnapshot());
    if (facts.isExport == 0) sources.insert(facts.contentId);
  }
  // A whole database has the id of its source, and stands for that source where it is not there itself.
  std::set<std::uint64_t> wholeExports;
  for (const OpenTrace& file : files) {
    if (file.trace && file.trace->facts().sourceId == file.trace->facts().contentId)
      wholeExports.insert(file.trace->facts().contentId);
  }
  std::vector<bool> isRepeat(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!files[i].trace || files[i].trace->facts().isExport == 0) continue;
    const TraceFacts& facts = files[i].trace->facts();
    isRepeat[i] = sources.contains(facts.sourceId) || (hasRecordings && mayBeOthers.contains(files[i].path)) ||
                  (facts.sourceId != 0 && facts.sourceId != facts.contentId && wholeExports.contains(facts.sourceId));
  }
  return isRepeat;
}

Notice missingRanks(const std::vector<OpenTrace>& files) {
  std::set<std::int64_t> ranks;
  std::int64_t worldSize = 0;
  for (const OpenTrace& file : files) {
    if (file.trace->isMemorySnapshot()) continue;
    const TraceFacts& facts = file.trace->facts();
    // A file without a rank may be any of the missing ones.
    if (facts.rank < 0) return {};
    ranks.insert(facts.rank);
    worldSize = std::max<std::int64_t>({worldSize, facts.worldSize, facts.rank + std::int64_t{1}});
  }
  ranks.insert(worldSize);
  Notice notice{Problem::MissingRanks};
  std::int64_t first = 0;
  for (const std::int64_t rank : ranks) {
    if (rank > first)
      note(notice, rank == first + 1 ? std::to_string(first) : fmt::format("{} to {}", first, rank - 1), rank - first);
    first = rank + 1;
  }
  return notice;
}

}  // namespace

std::vector<OpenTrace> asOneRun(std::vector<OpenTrace> files, const std::set<Path>& mayBeOthers) {
  const auto isTimeline = [](const OpenTrace& file) { return file.trace && file.trace->hasTimeline(); };
  const bool hasTimelines = std::ranges::any_of(files, isTimeline);
  std::vector<OpenTrace> counterFiles;
  const std::vector<bool> isRepeat = findRepeatingExports(files, mayBeOthers);
  Notice skipped{Problem::SkippedFile};
  Notice copies{Problem::DuplicateFile};
  std::map<decltype(fingerprintOf(*files[0].trace)), std::string> seen;
  std::vector<OpenTrace> kept;
  for (std::size_t i = 0; i < files.size(); ++i) {
    OpenTrace& file = files[i];
    const std::string name = file.member.empty() ? Path(file.path).filename().string() : file.member;
    const bool isEmpty = file.trace && file.trace->row(kRootRow).events == 0 && file.trace->facts().rank < 0 &&
                         file.trace->diagnostics().size() < 2;
    if (!file.trace || (isEmpty && (mayBeOthers.contains(file.path) || !file.member.empty()))) {
      note(skipped, name);
    } else if (isRepeat[i]) {
      note(skipped, Path(file.path).filename().string() + " (an export of Warpline's)");
    } else if (hasTimelines && !isTimeline(file)) {
      counterFiles.push_back(std::move(file));
    } else if (const auto [first, isNew] = seen.emplace(fingerprintOf(*file.trace), name); !isNew) {
      note(copies, name + " is the same as " + first->second);
    } else {
      kept.push_back(std::move(file));
    }
  }
  if (kept.empty())
    throw InputError("None of these files is a trace: " + joined(skipped.examples, ", ") + ".",
                     "Open one by its name to learn what it is.");
  // The first file gives the run its time 0, which a snapshot beside it should not move.
  std::stable_partition(kept.begin(), kept.end(),
                        [](const OpenTrace& file) { return !file.trace->isMemorySnapshot(); });
  for (const Notice& notice : {skipped, copies, missingRanks(kept)}) {
    if (notice.count > 0) kept[0].runNotices.push_back(notice);
  }
  kept[0].counterFiles = std::move(counterFiles);
  return kept;
}

}  // namespace warpline
