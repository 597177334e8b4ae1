#include "timeline/analysis/diagnosis/verdict.h"

#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/memory/memory_verdict.h"
#include "timeline/analysis/operators/breakdown.h"
#include "timeline/analysis/ranks/collective_stats.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/replay/path_stacks.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/counters/measured_kernels.h"

namespace warpline {
namespace {

/// By PathKind.
constexpr std::array kBoundsOfPath{Bound::Kernels,  Bound::Communication, Bound::Copies,          Bound::Host,
                                   Bound::Launches, Bound::Host,          Bound::Synchronization, Bound::Allocation,
                                   Bound::Kernels,  Bound::Unknown,       Bound::Unknown};
static_assert(kBoundsOfPath.size() == kPathKindKeys.size());

std::string_view subjectOfVerdict(const RuleInput& in, const Diagnosis& diagnosis) {
  if (diagnosis.path.isPerStep) return in.steps.areInferred() ? "An inferred step" : "A step";
  return in.request.scope.isWhole() ? "The run" : "The scope";
}

/// ", at 78% of the GPU's peak", for the kernels of that short name; or empty.
std::string describePeak(const RuleInput& in, std::string_view kernel) {
  if (!hasShapes(in.traces)) return {};
  KernelSums sums;
  const std::shared_ptr<const Breakdown> breakdown = breakdownOf(in.request, in.job);
  for (const Breakdown::Part& part : breakdown->parts) {
    if (oneLine(in.traces.shortName(in.traces.shared(part.trace, part.kernel)), 60) == kernel) sums.add(part.sums);
  }
  const std::optional<double> peak = sums.peakPercent();
  return peak ? ", at " + formatPercent(std::round(*peak)) + " of the GPU's peak" : "";
}

/// "7 to 9 ms", or "about 8 ms" where both ends read the same.
std::string describeRange(const std::string& least, const std::string& most) {
  return least == most ? "about " + least : least + " to " + most;
}

std::string describeGain(const RuleInput& in, const Diagnosis& diagnosis, const Finding& finding) {
  // Beyond this share, the recorded times are not those that the program's owner knows.
  constexpr double kLargeProfilerPercent = 10;
  const Duration before = diagnosis.path.total;
  const auto after = [before](double percent) {
    return formatRoughly({std::llround(before.real() * (1 - percent / 100))});
  };
  const std::string_view subject = subjectOfVerdict(in, diagnosis);
  if (diagnosis.profilerPercent >= kLargeProfilerPercent) {
    const std::string most = formatPercent(std::round(finding.mostPercent));
    return fmt::format(
        "That saves {} of {}, which takes about {} without the profiler.",
        finding.isUpperBound ? "up to " + most : describeRange(formatPercent(std::round(finding.leastPercent)), most),
        lowerCase(subject), after(diagnosis.profilerPercent));
  }
  return fmt::format("{} {} instead of {}.", subject,
                     finding.isUpperBound
                         ? "could take as little as " + after(finding.percent)
                         : "would take " + describeRange(after(finding.mostPercent), after(finding.leastPercent)),
                     formatDuration(before));
}

/// Whether the GPU is kept busy, and mostly with the products, convolutions and attention of libraries.
bool isHealthy(const RuleInput& in) {
  Duration kernels;
  Duration tuned;
  for (const PathSegment& segment : in.path) {
    if (segment.kind != PathKind::Kernel) continue;
    const NameTraits traits = in.traitsOf(segment.event);
    kernels += segment.span.length();
    if (traits.isLibraryKernel &&
        (traits.kernelClass == KernelClass::MatrixProduct || traits.kernelClass == KernelClass::Convolution ||
         traits.kernelClass == KernelClass::Attention))
      tuned += segment.span.length();
  }
  return percentOf(in.graph.window.scaledUp(kernels), in.scopeTime) >= 90 && percentOf(tuned, kernels) >= 70;
}

/// Counters and samples tell about a kernel even where the run's times tell nothing.
std::optional<Fix> largestKernelFix(const RuleInput& in) {
  Fixes fixes;
  for (const Rule& rule : counterRules()) std::ranges::move(rule.findFixes(in), std::back_inserter(fixes));
  const auto largest = std::ranges::max_element(fixes, {}, &Fix::upperBound);
  return largest == fixes.end() ? std::nullopt : std::optional(*largest);
}

/// " Compute hides 96% of the communication.", for a run that has any.
std::string describeHiding(const RuleInput& in) {
  Duration all;
  Duration hidden;
  for (const CollectiveGroup& group : collectiveGroupsOf(in.request, in.job)) {
    all = addSaturating(all, group.total);
    hidden = addSaturating(hidden, group.hidden);
  }
  if (all.ns == 0) return {};
  return fmt::format(" Compute hides {} of the communication.", formatPercent(std::round(percentOf(hidden, all))));
}

RunVerdict verdictWithoutFix(const RuleInput& in, const Diagnosis& diagnosis) {
  if (in.graph.gaps.workTime.ns == 0 && in.request.scope.isWhole() && !MeasuredKernels::of(in.traces).all().empty())
    return {Bound::Unknown,
            "The file has the counters of kernels, but not the times of a run. The table of counters has a verdict on "
            "each kernel."};
  if (in.graph.gaps.workTime.ns == 0)
    return {Bound::Unknown, verdictOnSnapshots(in.request, in.job).value_or("Nothing ran on a GPU in the scope.")};
  const PathSplit& path = diagnosis.path;
  const std::string pace = fmt::format("{} takes {}", subjectOfVerdict(in, diagnosis), formatDuration(path.total));
  if (const std::optional<Fix> fix = path.parts.empty() ? largestKernelFix(in) : std::nullopt)
    return {Bound::Kernels,
            fmt::format("{}. {} The trace cannot tell what the run would gain. {}", fix->action,
                        fix->message.substr(0, fix->message.rfind(" It ran for")), whyUnreliable(in.graph))};
  if (path.parts.empty())
    return {Bound::Unknown,
            fmt::format("{}, and the trace cannot tell what limits it. {}", pace, whyUnreliable(in.graph))};
  const PathSplit::Part& largest = path.parts.front();
  const Bound bound = kBoundsOfPath.at(indexOf(largest.kind));
  if (bound == Bound::Unknown)
    return {bound, fmt::format("{}, and the trace cannot tell what would shorten it. It waits for {}.", pace,
                               path.describeLargest())};
  const bool lacksDetail = largest.kind == PathKind::Host && largest.leader.empty() && !hasHostStacks(in.traces);
  return {bound, fmt::format(
                     "No fix stands out{}. {}, and its limit is {}{}.{}",
                     isHealthy(in) ? ": the run is healthy, with tuned library kernels keeping the GPU busy" : "", pace,
                     path.describeLargest(), largest.kind == PathKind::Kernel ? describePeak(in, largest.leader) : "",
                     lacksDetail ? " " + std::string(kNoHostDetail) : "")};
}

}  // namespace

RunVerdict verdictOf(const RuleInput& in, const Diagnosis& diagnosis) {
  RunVerdict verdict;
  if (const Finding* first = diagnosis.headline()) {
    verdict = {first->bound, first->action + " " + describeGain(in, diagnosis, *first)};
    if (contains(first->message, kNoHostDetail) && first->line == 0) verdict.text += " " + std::string(kNoHostDetail);
  } else {
    verdict = verdictWithoutFix(in, diagnosis);
  }
  verdict.text += describeHiding(in);
  if (const StartUp startUp = startUpLeftOut(in.request, in.job); startUp.percent > 50)
    verdict.text += fmt::format(" Start-up takes most of this run, {}.", formatDuration(startUp.time));
  return verdict;
}

}  // namespace warpline
