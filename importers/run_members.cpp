#include "importers/run_members.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "importers/common/exported_format.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/store/ncu_format.h"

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

Notice missingRanks(const std::vector<OpenTrace>& files) {
  std::set<std::int64_t> ranks;
  std::int64_t worldSize = 0;
  for (const OpenTrace& file : files) {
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
  const auto isTimeline = [](const OpenTrace& file) { return file.trace && file.trace->format() != kNcuFormat.key; };
  const bool hasTimelines = std::ranges::any_of(files, isTimeline);
  std::vector<OpenTrace> counterFiles;
  const auto isExport = [](const OpenTrace& file) { return file.trace && file.trace->format() == kExportedFormat.key; };
  const bool hasRecordings = std::ranges::any_of(
      files, [&](const OpenTrace& file) { return file.trace && file.trace->eventCount() > 0 && !isExport(file); });
  Notice skipped{Problem::SkippedFile};
  Notice copies{Problem::DuplicateFile};
  std::map<decltype(fingerprintOf(*files[0].trace)), std::string> seen;
  std::vector<OpenTrace> kept;
  for (OpenTrace& file : files) {
    const std::string name = file.member.empty() ? Path(file.path).filename().string() : file.member;
    const bool isEmpty = file.trace && file.trace->row(kRootRow).events == 0 && file.trace->facts().rank < 0 &&
                         file.trace->diagnostics().size() < 2;
    if (!file.trace || (isEmpty && (mayBeOthers.contains(file.path) || !file.member.empty()))) {
      note(skipped, name);
    } else if (hasTimelines && !isTimeline(file)) {
      counterFiles.push_back(std::move(file));
    } else if (hasRecordings && isExport(file) && mayBeOthers.contains(file.path)) {
      // It most likely repeats one of them.
      note(skipped, Path(file.path).filename().string() + " (an export of Warpline's)");
    } else if (const auto [first, isNew] = seen.emplace(fingerprintOf(*file.trace), name); !isNew) {
      note(copies, name + " is the same as " + first->second);
    } else {
      kept.push_back(std::move(file));
    }
  }
  if (kept.empty())
    throw InputError("None of these files is a trace: " + joined(skipped.examples, ", ") + ".",
                     "Open one by its name to learn what it is.");
  for (const Notice& notice : {skipped, copies, missingRanks(kept)}) {
    if (notice.count > 0) kept[0].runNotices.push_back(notice);
  }
  kept[0].counterFiles = std::move(counterFiles);
  return kept;
}

}  // namespace warpline
