#include "timeline/analysis/diagnosis/diagnosis.h"

#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/diagnosis/finding_lines.h"
#include "timeline/analysis/diagnosis/verdict.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/replay/prediction.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// The stretches of the shared clock that belong to a scope of ranges: the ranges, and the work that they launched.
std::vector<TimeRange> stretchesOfRanges(const ReportRequest& request, const Job& job) {
  std::vector<TimeRange> spans;
  for (const ScopedEvents& events : resolveScope(*request.traces, request.scope, job)) {
    const ClockMap& clock = request.traces->clock(events.id());
    for (const TimeRange window : events.windows()) spans.push_back(clock.toShared(window));
    events.forEach(RowKind::Stream, job, [&](RowId /*stream*/, const Event& work) {
      const TimeRange span = clock.toShared(work.span());
      // The GPU's pause between two of the ranges' kernels is theirs too.
      if (!spans.empty() && span.start >= spans.back().start && span.start <= spans.back().end + kLongestHandOver) {
        spans.back().end = std::max(spans.back().end, span.end);
      } else {
        spans.push_back(span);
      }
    });
  }
  return unionOf(std::move(spans));
}

std::vector<PathSegment> segmentsWithin(const CriticalPath& path, std::span<const TimeRange> stretches) {
  std::vector<PathSegment> segments;
  for (const TimeRange stretch : stretches) {
    for (const PathSegment& segment : path.during(stretch))
      segments.emplace_back(segment).span = segment.span.clippedTo(stretch);
  }
  return segments;
}

/// The time for which the busiest GPU computes, if kernels that leave SMs empty are packed together. Fixes that leave
/// the kernels as they are cannot go below it.
Duration computeTimeOf(const RuleInput& in) {
  Duration most;
  for (const GpuProfile& gpu : in.gpus) {
    const Trace& trace = in.traces[gpu.gpu.trace];
    double time = gpu.wall.compute.real();
    for (std::size_t i = 0; i < gpu.alone.size(); ++i) {
      if (gpu.alone[i].count > 0) time -= gpu.alone[i].total.real() * (1 - smShareOf(trace, trace.launches()[i]));
    }
    most = std::max(most, Duration{std::llround(time)});
  }
  return most;
}

/// Prices fixes for the program as it runs without the profiler, since the profiler's cost on the host would make
/// fixes of the host look larger, and those of kernels smaller.
class Pricer {
 public:
  explicit Pricer(const RuleInput& in) : in_(in), computeTime_(computeTimeOf(in)) {
    if (!in.path.empty()) profiler_ = std::min(in.graph.window.scaledUp(replay({}).time), in.scopeTime / 2);
  }

  [[nodiscard]] double profilerPercent() const { return percentOf(profiler_, in_.scopeTime); }

  /// What a replay of the fix saves, or else its upper bound. It leaves the fix with the changes that were replayed.
  [[nodiscard]] Duration price(Fix& fix) const {
    if (in_.path.empty()) fix.changes.clear();
    if (fix.changes.empty()) return std::clamp(fix.upperBound.value_or(Duration()), Duration(), in_.scopeTime);
    for (Change& change : fix.changes) {
      if (in_.request.scope.isOfRanges() && change.during == Change().during) change.during = in_.stretches;
    }
    Gain gain = replay(fix.changes);
    fix.changes = std::move(gain.changes);
    // A replay lets kernels overlap at no cost, which a GPU does not.
    const bool shortensKernels = std::ranges::any_of(
        fix.changes, [](const Change& change) { return change.kind == ChangeKind::Kernel || !change.work.empty(); });
    const Duration saving =
        std::min(in_.graph.window.scaledUp(gain.time), shortensKernels ? in_.scopeTime : in_.scopeTime - computeTime_);
    return {std::llround((saving - profiler_).real() / (1 - profilerPercent() / 100))};
  }

  /// What the fix would save, in percent, with another amount of its first change.
  [[nodiscard]] double percentWith(Fix fix, double amount) const {
    fix.changes.front().amount = amount;
    return std::max(percentOf(price(fix), in_.scopeTime), 0.0);
  }

 private:
  /// The profiler's change matches nothing, so the gain does not list it.
  [[nodiscard]] Gain replay(Changes changes) const {
    changes.insert(changes.begin(), {ChangeKind::Profiler});
    return gainOf(in_.traces, in_.graph, changes, in_.job);
  }

  const RuleInput& in_;
  Duration computeTime_;
  Duration profiler_;
};

Finding findingOf(const RuleInput& in, const Pricer& pricer, const Rule& rule, Fix fix, Duration saving) {
  const double percent = percentOf(saving, in.scopeTime);
  const bool isUpperBound = fix.changes.empty() || fix.isBestCase || rule.bound == Bound::Host ||
                            rule.bound == Bound::DataLoader || rule.bound == Bound::Communication;
  const bool isRange = !isUpperBound && fix.amount && fix.amount->least < fix.amount->most;
  const double leastPercent = isRange ? pricer.percentWith(fix, fix.amount->most) : percent;
  const double mostPercent = isRange ? pricer.percentWith(fix, fix.amount->least) : percent;
  const Evidence& evidence = fix.evidence;
  Finding finding{
      .code = rule.code,
      .bound = rule.bound,
      .action = std::move(fix.action),
      .message = std::move(fix.message),
      .advice = !fix.advice.empty() ? fix.advice : rule.advice.of(frameworkOf(in.traces[evidence.example.trace])),
      .evidence = evidence,
      .saving = saving,
      .percent = percent,
      .changes = std::move(fix.changes),
      .isUpperBound = isUpperBound,
      .leastPercent = leastPercent,
      .mostPercent = mostPercent};
  std::optional<StackFrame> place = fix.place;
  Evidence::Instance example{evidence.longest, evidence.example};
  if (const auto line = place ? std::nullopt : lineOfEvidence(in.request, evidence, in.job)) {
    if (rule.hasPlace) finding.action += " " + line->place;
    finding.message += " " + line->sentence;
    place = line->frame;
    example = line->example;
  }
  if (place) {
    finding.sourceFile = place->file;
    finding.line = place->line;
  }
  finding.target = example.event.event == EventId::None ? RowTarget{.span = example.span} : RowTarget{example.event};
  finding.action += fix.condition.empty() ? "." : fmt::format(", if {}.", fix.condition);
  return finding;
}

std::vector<Finding> findingsOf(const RuleInput& in, const Pricer& pricer) {
  constexpr std::size_t kMostOfOneRule = 3;
  std::vector<Finding> findings;
  for (const Rule& rule : allRules()) {
    Fixes fixes = rule.findFixes(in);
    std::erase_if(fixes, [](const Fix& fix) { return fix.evidence.time.ns <= 0; });
    std::ranges::stable_sort(fixes, std::greater<>(), &Fix::upperBound);
    for (Fix& fix : std::span(fixes).first(std::min(fixes.size(), kMostOfOneRule))) {
      const Duration saving = pricer.price(fix);
      if (percentOf(saving, in.scopeTime) >= kLeastFindingPercent || rule.bound == Bound::Unknown)
        findings.push_back(findingOf(in, pricer, rule, std::move(fix), saving));
    }
  }
  std::map<std::string_view, double> best;
  for (const Finding& finding : findings) best[finding.code] = std::max(best[finding.code], finding.percent);
  std::erase_if(findings, [&](const Finding& general) {
    constexpr double kNearlyAsMuch = 0.8;
    const Rule& rule = *std::ranges::find(allRules(), general.code, &Rule::code);
    return std::ranges::any_of(rule.yieldsTo, [&](std::string_view cause) {
      return best[cause] >= kNearlyAsMuch * general.percent && best[cause] <= general.percent;
    });
  });
  // Several fixes may each leave the GPU without a pause. The one with the most evidence is then the cause.
  std::ranges::stable_sort(findings, std::greater<>(),
                           [](const Finding& one) { return std::pair(one.saving, one.evidence.time); });
  return findings;
}

/// A gain is one of the steps only where they are nearly all of the scope, which may lack the pause after the last.
bool consistsOfSteps(Duration scopeTime, StepTime step) {
  const double steps = percentOf(scopeTime, step.mean) / 100;
  const auto count = static_cast<double>(step.count);
  return steps > 0.9 * std::max(count - 1, 1.0) && steps < 1.1 * count;
}

/// Reading all the work of a scope with millions of events would hold the verdict up. The sample that the path comes
/// from then stands for the scope here too.
GpuProfiles profilesForRules(ReportRequest request, const GraphWindow& window, const Job& job) {
  if (window.scaledUp(static_cast<std::int64_t>(window.events)) <= static_cast<std::int64_t>(GraphSize::Full) ||
      request.scope.isOfRanges())
    return profileGpus(request, job, GapDetail::Unexplained);
  request.scope.time = window.time;
  request.scope.skipped.clear();
  std::vector<GpuProfile> gpus = *profileGpus(request, job, GapDetail::Unexplained);
  const auto scale = [&window](Cost& cost) {
    cost.total = window.scaledUp(cost.total);
    cost.count = window.scaledUp(cost.count);
  };
  for (GpuProfile& gpu : gpus) {
    for (Duration* time : {&gpu.wall.compute, &gpu.wall.communication, &gpu.wall.copies, &gpu.wall.idle})
      *time = window.scaledUp(*time);
    for (Duration& time : gpu.running) time = window.scaledUp(time);
    std::ranges::for_each(gpu.alone, scale);
    scale(gpu.graphs);
  }
  return std::make_shared<const std::vector<GpuProfile>>(std::move(gpus));
}

std::vector<std::string> notesOf(const RuleInput& in, const Diagnosis& diagnosis) {
  std::vector<std::string> notes = notesOn(in.graph);
  if (std::string why = whyUnreliable(in.graph); !why.empty()) notes.insert(notes.begin(), std::move(why));
  const Evidence unknown = in.onPath([](const PathSegment& segment) { return segment.kind == PathKind::Unknown; });
  if (percentOf(unknown.time, diagnosis.scopeTime) >= kLeastVerdictPercent)
    notes.push_back(
        fmt::format("For {}, queued work waited for something that is not in the trace, such as another process on the "
                    "GPU or a host function in its stream.",
                    formatDuration(unknown.time)));
  if (diagnosis.profilerPercent >= kLeastFindingPercent)
    notes.push_back(
        fmt::format("The profiler's own work on the host took at least {} of the time. Gains are for the "
                    "run without it.",
                    formatPercent(std::round(diagnosis.profilerPercent))));
  return notes;
}

}  // namespace

const Finding* Diagnosis::headline() const {
  if (findings.empty()) return nullptr;
  // A real fix reaches only a part of an upper bound.
  const Finding& first = findings.front();
  return first.percent >= (first.isUpperBound ? 2 : 1) * kLeastVerdictPercent ? &first : nullptr;
}

Diagnosis diagnose(const ReportRequest& request, const Job& job) {
  const PathPtr path = criticalPathOf(request, GraphSize::Quick, job);
  const DependencyGraph& graph = *path->graph;
  const std::vector<TimeRange> stretches =
      request.scope.isOfRanges() ? stretchesOfRanges(request, job) : std::vector{kAllTime};
  const std::vector<PathSegment> segments =
      whyUnreliable(graph).empty() ? segmentsWithin(*path, stretches) : std::vector<PathSegment>();
  const GpuProfiles gpus = profilesForRules(request, graph.window, job);
  const RankBalance ranks = rankBalanceOf(request, job);
  const StepsPtr steps = findSteps(request, job);
  const Duration scopeTime = request.scope.isOfRanges() ? overlapOf(stretches, kAllTime) : graph.window.scopeTime;
  const std::optional<StepTime> step = stepTimeOf(request, job);
  const bool isOfSteps = step && consistsOfSteps(scopeTime, *step);
  const HostCulprits culprits = hostCulpritsOf(*request.traces, graph, segments, ranks, job);
  const StreamWork streams = streamWorkOf(*request.traces, graph, stretches, job);
  const RuleInput in{request,
                     *request.traces,
                     graph,
                     stretches,
                     scopeTime,
                     segments,
                     *gpus,
                     ranks,
                     *steps,
                     culprits,
                     streams,
                     job,
                     isOfSteps ? std::optional(step->mean) : std::nullopt};
  const Pricer pricer(in);

  Diagnosis diagnosis{.findings = findingsOf(in, pricer),
                      .scopeTime = scopeTime,
                      .profilerPercent = pricer.profilerPercent(),
                      .stepTime = step};
  diagnosis.path = splitPath(in.traces, segments, in.step.value_or(scopeTime));
  for (PathSplit::Part& part : diagnosis.path.parts) {
    // A step's own range holds all that has no range of its own, and so says nothing of it.
    if (part.kind == PathKind::Host && part.leader == oneLine(steps->name, 60)) part = {part.kind, part.time};
  }
  diagnosis.path.isPerStep = isOfSteps;
  if (isOfSteps && !diagnosis.findings.empty())
    diagnosis.predictedStep = {std::llround(step->mean.real() * (1 - diagnosis.findings.front().percent / 100))};
  const RunVerdict verdict = verdictOf(in, diagnosis);
  diagnosis.bound = verdict.bound;
  diagnosis.verdict = verdict.text;
  diagnosis.notes = notesOf(in, diagnosis);
  return diagnosis;
}

}  // namespace warpline
