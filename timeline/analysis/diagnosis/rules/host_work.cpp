#include <fmt/format.h>

#include <set>

#include "timeline/analysis/diagnosis/rule.h"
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

bool isOwnHostWork(const PathSegment& segment) {
  return segment.isOwnWork && (segment.kind == PathKind::Host || segment.kind == PathKind::Call);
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
  // The other ranks wait for a straggler's host work, and that rule names it.
  if (work.evidence.count == 0 || (in.ranks.straggler && in.ranks.straggler->trace == work.evidence.example.trace))
    return {};
  const Duration half = work.evidence.time / 2;
  for (const auto& [family, part] : ownWorkByFamily(in, work.evidence)) {
    const Duration time = in.graph.window.scaledUp(part.time);
    const bool isLoader = isNamedLikeLoader(family);
    const bool isBetter =
        work.range.empty() || std::pair(!isLoader, time) < std::pair(!work.isLoader, work.evidence.time);
    if (time < half || family == in.steps.name || family == in.request.scope.rangeName || !isBetter) continue;
    work = {{std::string(family), in.graph.window.scaledUp(part.count), time, part.example, part.longest},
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

Fixes dataLoader(const RuleInput& in) {
  const HostWork work = hostWorkOf(in);
  if (!work.isLoader) return {};
  return {fixOf(in, work, "Load the next batch while the GPU works")};
}

Fixes hostBound(const RuleInput& in) {
  const HostWork work = hostWorkOf(in);
  if (work.isLoader) return {};
  return {fixOf(in, work,
                work.range.empty() ? "Shorten or overlap the host's work"
                                   : "Shorten or overlap the host's work in " + quotedName(work.range))};
}

}  // namespace

Rule dataLoaderRule() {
  return {
      .code = "data_loader",
      .bound = Bound::DataLoader,
      .cites = "The program's own work on the path, in a range that is named like a data loader",
      .replay = "Without that work",
      .findFixes = dataLoader,
      .advice = {"Prepare batches on other threads or processes, ahead of the step that needs them.",
                 "Give the DataLoader workers (num_workers, persistent_workers=True), or make its transforms cheaper."},
      .hasPlace = false};
}

Rule hostBoundRule() {
  return {
      .code = "host_bound",
      .bound = Bound::Host,
      .cites = "The program's own work on the path; or that in the innermost range or operator that holds half of it",
      .replay = "Without that work",
      .findFixes = hostBound,
      .advice = {"Make that host work faster, keep results that it asks for again, or move it to another thread "
                 "while the GPU has work queued."}};
}

}  // namespace warpline
