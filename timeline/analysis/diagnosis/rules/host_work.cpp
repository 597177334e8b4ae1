#include <fmt/format.h>

#include <cmath>
#include <set>

#include "timeline/analysis/diagnosis/host_culprits.h"
#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/replay/path_stacks.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/range_families.h"
#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

bool isNamedLikeLoader(std::string_view name) {
  const std::string words = " " + joined(wordsOf(name), " ") + " ";
  constexpr std::array kMarks{" data loader", " dataloader", " next batch", " get batch",        " load batch",
                              " fetch batch", " load data",  " data load",  " iterator get next"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return contains(words, mark); });
}

std::set<std::string_view> familiesAround(const Trace& trace, EventId event) {
  if (event == EventId::None) return {};
  std::vector<EventId> chain = RangeOwnership::of(trace).chainOf(event);
  chain.push_back(event);
  std::set<std::string_view> families;
  for (const EventId link : chain) {
    if (isRange(trace.kindOf(link)) || trace.kindOf(link) == EventKind::Operator)
      families.insert(RangeFamilies::of(trace).title(trace.nameOf(link)));
  }
  return families;
}

/// The program's own host work on the path, and the range or operator that holds half of it, if there is one.
struct HostWork {
  Evidence evidence;
  std::string_view range;
  bool isLoader = false;
};

/// The time of the own work in each family of ranges and operators. A long path is sampled evenly by time.
std::map<std::string_view, Evidence> ownWorkByFamily(const RuleInput& in, const Evidence& all) {
  constexpr std::int64_t kSamples = 2000;
  const Duration stride = all.count > kSamples ? all.time / in.graph.window.scaledUp(kSamples) : Duration();
  std::map<std::string_view, Evidence> families;
  Duration unsampled;
  std::int64_t skipped = 0;
  for (const PathSegment& segment : in.path) {
    if (!isOwnHostWork(segment)) continue;
    unsampled += segment.span.length();
    if (unsampled < stride) {
      ++skipped;
      continue;
    }
    for (const std::string_view family : familiesAround(in.traces[segment.event.trace], segment.event.event)) {
      Evidence& part = families[family];
      part.add(segment.span, segment.event);
      part.time += unsampled - segment.span.length();
      part.count += skipped;
    }
    unsampled = {};
    skipped = 0;
  }
  return families;
}

/// Of the families that hold half of the work, a data loader is named first, and otherwise the innermost.
HostWork hostWorkOf(const RuleInput& in) {
  HostWork work{in.onPath(isOwnHostWork)};
  if (work.evidence.count == 0 || isOfStraggler(in.ranks, work.evidence.example.trace)) return {};
  const Duration half = work.evidence.time / 2;
  for (const auto& [family, part] : ownWorkByFamily(in, work.evidence)) {
    const Duration time = in.graph.window.scaledUp(part.time);
    const bool isLoader = isNamedLikeLoader(family);
    const bool isBetter =
        work.range.empty() || std::pair(!isLoader, time) < std::pair(!work.isLoader, work.evidence.time);
    if (time < half || family == in.steps.name || family == in.request.scope.rangeName || !isBetter) continue;
    work = {
        {std::string(family), in.graph.window.scaledUp(part.count), time, part.example, part.longest, part.instances},
        family,
        isLoader};
  }
  return work;
}

Fix fixOf(const RuleInput& in, const HostWork& work, std::string action) {
  Change change{.kind = ChangeKind::Host, .subject = quotedName(work.range), .isOfOwnWork = true};
  if (!work.range.empty()) change.names = namesOfFamily(in.traces, work.range);
  return {
      .action = std::move(action),
      .message = fmt::format("The program's own work on the host takes {} of the critical path{}.",
                             formatDuration(work.evidence.time), work.range.empty() ? "" : ", in " + change.subject),
      .evidence = work.evidence,
      .changes = {change}};
}

std::string nameAndPlace(const StackFrame& frame) {
  return quotedName(frame.shortFunction()) + (frame.line > 0 ? " at " + oneLine(frame.place(), 80) : "");
}

/// ", nearly all in “std::sort”", or empty.
std::string clauseInside(const HostFunction& function) {
  const std::string inside = function.describeInside();
  return inside.empty() ? "" : ", " + inside;
}

/// Removes all the time of a culprit whose frames have names of their own.
Fix fixOf(const Culprit& culprit, std::string subject) {
  Fix fix{.evidence = culprit.evidence,
          .changes = {{.kind = ChangeKind::Host,
                       .names = {culprit.names.begin(), culprit.names.end()},
                       .subject = std::move(subject),
                       .isOfOwnWork = true}}};
  fix.place = culprit.functions.empty() ? StackFrame() : culprit.functions.front().frame;
  return fix;
}

Fixes dataLoader(const RuleInput& in) {
  const Culprit& loader = in.hostCulprits.loader;
  if (loader.evidence.count == 0) {
    const HostWork work = hostWorkOf(in);
    if (!work.isLoader) return {};
    return {fixOf(in, work, "Load the next batch while the GPU works")};
  }
  Fix fix = fixOf(loader, "the data loader");
  fix.action = "Give the data loader workers";
  fix.message = fmt::format("The data loader takes {}.", in.describeShare(loader.evidence.time));
  if (loader.asleep > loader.evidence.time / 2) {
    fix.action = "Give the data loader more workers, or less to do";
    fix.message += " For most of that, the thread sleeps until a batch is ready.";
    fix.advice =
        "Raise num_workers while there are free cores, or make the dataset's transforms cheaper or move them to the "
        "GPU.";
  } else if (!loader.functions.empty() && loader.functions.front().time > loader.evidence.time / 2) {
    const HostFunction& most = loader.functions.front();
    fix.action = "Give the data loader workers to run " + nameAndPlace(most.frame);
    fix.message +=
        fmt::format(" Of that, {} is in {}{}.", formatPercent(std::round(percentOf(most.time, loader.evidence.time))),
                    nameAndPlace(most.frame), clauseInside(most));
  }
  return {fix};
}

Fixes garbageCollection(const RuleInput& in) {
  const Culprit& garbage = in.hostCulprits.garbage;
  if (garbage.evidence.count == 0) return {};
  Fix fix = fixOf(garbage, "garbage collection");
  fix.action = "Run Python's garbage collection less often";
  fix.message = fmt::format("Garbage collection takes {} on average.", in.describeShare(garbage.evidence.time));
  if (!garbage.functions.empty() && garbage.functions.front().time > garbage.evidence.time / 2) {
    fix.action += " in " + nameAndPlace(*fix.place);
    fix.message += fmt::format(" Most of it starts in {}.", nameAndPlace(*fix.place));
  }
  return {fix};
}

Fix fixOfFunction(const RuleInput& in, const HostFunction& function) {
  struct Words {
    std::string_view action;
    std::string_view advice;
  };
  // By ThreadActivity.
  static constexpr auto kWords = std::to_array<Words>({
      {"Shorten the host's work in ", ""},
      {"Keep the GPU busy while the host waits in ",
       "Find out what the thread waits for. Start that earlier, or queue the GPU's next work before the wait."},
      {"Read ahead, on another thread, the files of ",
       "Read the next input while the GPU works, keep what is read again in memory, or use faster storage."},
      {"Free the GIL for ",
       "Another Python thread holds the GIL. Move its work to a process, or into code that lets go of the GIL."},
  });
  const Words& words = kWords.at(indexOf(function.mainActivity()));
  const Duration time = function.time;
  const std::string place = nameAndPlace(function.frame);
  return {.action = std::string(words.action) + place,
          .message = fmt::format("{} takes {}{}.", place, in.describeShare(time), clauseInside(function)),
          .evidence = {std::string(function.frame.shortFunction()), function.count, time, function.example,
                       function.longest},
          .changes = {{.kind = ChangeKind::Host,
                       .names = namesOfFunction(in.traces, function.frame),
                       .subject = quotedName(function.frame.shortFunction()),
                       .isOfOwnWork = true,
                       .isOfOwnFrames = true}},
          .upperBound = time,
          .advice = words.advice,
          .place = function.frame};
}

/// Names the functions that hold a good part of the work. Where it is spread thin, ranges and operators say more.
Fixes hostBound(const RuleInput& in) {
  constexpr double kGoodPartPercent = 20;
  const HostCulprits& culprits = in.hostCulprits;
  Duration unnamed = culprits.all - culprits.loader.evidence.time - culprits.garbage.evidence.time;
  Fixes fixes;
  for (const HostFunction& function : culprits.functions) {
    if (percentOf(function.time, culprits.all) < kGoodPartPercent) break;
    fixes.push_back(fixOfFunction(in, function));
    unnamed = unnamed - fixes.back().evidence.time;
  }
  if (unnamed < culprits.all / 2) return fixes;
  const HostWork work = hostWorkOf(in);
  if (work.isLoader) return fixes;
  Fix& rest = fixes.emplace_back(fixOf(in, work, "Shorten or overlap the host's work"));
  if (!work.range.empty()) {
    rest.action += " in " + quotedName(work.range);
  } else if (!hasHostStacks(in.traces)) {
    rest.message += " " + std::string(kNoHostDetail);
  }
  return fixes;
}

}  // namespace

Rule dataLoaderRule() {
  return {
      .code = "data_loader",
      .bound = Bound::DataLoader,
      .cites =
          "The program's own work on the path, in the frames of a data loader, or in a range that is named like one",
      .replay = "Without that work",
      .findFixes = dataLoader,
      .advice = {"Prepare batches on other threads or processes, ahead of the step that needs them.",
                 "Give the DataLoader workers (num_workers, persistent_workers=True), or make its transforms cheaper."},
      .hasPlace = false};
}

Rule garbageCollectionRule() {
  return {.code = "garbage_collection",
          .bound = Bound::Host,
          .cites = "The host samples on the path in which Python collects garbage",
          .replay = "Without that work",
          .findFixes = garbageCollection,
          .advice = {"Call gc.freeze() after start-up, so that a collection skips the objects that stay. If the loop "
                     "calls gc.collect(), take that out, and else raise gc.set_threshold(). Cycles then hold their "
                     "memory for longer."}};
}

Rule hostBoundRule() {
  return {.code = "host_bound",
          .bound = Bound::Host,
          .cites =
              "The program's own work on the path: that of each function with a fifth of it, or else that in the "
              "innermost range or operator that holds half of it, or else all",
          .replay = "Without that work",
          .findFixes = hostBound,
          .advice = {"Make that host work faster, keep results that it asks for again, or move it to another thread "
                     "while the GPU has work queued."},
          .yieldsTo = {"recompilation", "frequent_sync"}};
}

}  // namespace warpline
