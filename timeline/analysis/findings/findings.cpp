#include "timeline/analysis/findings/findings.h"

#include <fmt/core.h>

#include "timeline/analysis/findings/finding_lines.h"
#include "timeline/analysis/findings/rules.h"
#include "timeline/analysis/ranks/rank_balance.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/replay/prediction.h"
#include "timeline/analysis/replay/verdict.h"
#include "timeline/analysis/steps/steps.h"

namespace warpline {
namespace {

constexpr double kLeastPercent = 1;
constexpr double kLeastReplayedPercent = 0.1;
constexpr std::size_t kMostOfOneRule = 3;

Duration kernelSpanOf(const TraceSet& traces, const std::vector<GpuProfile>& profiles) {
  TimeRange span{kAllTime.end, kAllTime.start};
  Duration measuring;
  for (const GpuProfile& profile : profiles) {
    if (!profile.kernelSpan.empty())
      span = span.joinedWith(traces.clock(profile.gpu.trace).toShared(profile.kernelSpan));
    measuring = std::max(measuring, profile.measuring);
  }
  return span.empty() ? Duration() : std::max(span.length() - measuring, Duration());
}

std::string placeOf(const Trace& trace, RowId gpu) {
  const std::string rank = trace.facts().rank >= 0 ? fmt::format(" of rank {}", trace.facts().rank) : "";
  return fmt::format("On GPU {}{}: ", trace.row(gpu).number, rank);
}

RowTarget targetOf(const TraceSet& traces, RowRef gpu, const Cost& evidence) {
  if (evidence.example != EventId::None) return {EventRef{gpu.trace, evidence.example}};
  return {.span = traces.clock(gpu.trace).toShared(evidence.longest), .gpu = gpu};
}

struct Candidate {
  Finding finding;
  std::vector<PathKind> boundedBy;
  TraceId trace{};
  Cost evidence;
};

Finding withLine(Candidate one, const ReportRequest& request, const Job& job) {
  if (const std::optional<FindingLine> line = lineOfEvidence(request, one.trace, one.evidence, job)) {
    one.finding.message += " " + line->sentence;
    one.finding.sourceFile = line->frame.file;
    one.finding.line = line->frame.line;
  }
  return std::move(one.finding);
}

/// Puts what a replay saves in place of a sum of gaps.
class Pricing {
 public:
  Pricing(const ReportRequest& request, Duration kernelSpan, const Job& job)
      : kernelSpan_(kernelSpan),
        request_(request),
        traces_(*request.traces),
        job_(job),
        graph_(dependencyGraphOf(request, GraphSize::Quick, job)),
        steady_(steadyPartOf(request, job).scope.time) {}

  /// False if that leaves too little to speak of.
  [[nodiscard]] bool price(Finding& finding, std::span<const PathKind> boundedBy) const {
    // A sample of steps says nothing of what happens once, before or after them.
    const TimeRange example =
        finding.target.event ? traces_.spanOf(*finding.target.event) : finding.target.span.value_or(steady_);
    if (!whyUnreliable(*graph_).empty() ||
        (graph_->window.isSample() && (graph_->window.steps == 0 || !steady_.contains(example.start)))) {
      finding.changes.clear();
      return true;
    }
    for (Change& change : finding.changes) {
      if (change.kind == ChangeKind::Pinned && change.amount > 0) change = pinningFor(traces_, *graph_);
    }
    Gain gain = finding.changes.empty() ? Gain() : gainOf(traces_, *graph_, finding.changes, job_);
    finding.changes = std::move(gain.changes);
    if (finding.changes.empty()) {
      if (boundedBy.empty()) return true;
      gain.time = timeOnPath(boundedBy);
      if (graph_->window.scaledUp(gain.time) >= finding.cost) return true;
    }
    finding.cost = graph_->window.scaledUp(gain.time);
    Duration whole = graph_->window.isSample() ? graph_->window.whole.length() : graph_->span().length();
    // The replay then covers only a part of the scope.
    if (graph_->window.counters == GraphWindow::Counters::LeftOut) whole = std::max(whole, kernelSpan_);
    finding.costPercent = percentOf(finding.cost, whole);
    return finding.costPercent >= kLeastReplayedPercent;
  }

 private:
  [[nodiscard]] Duration timeOnPath(std::span<const PathKind> kinds) const {
    Duration time;
    const PathPtr path = criticalPathOf(request_, GraphSize::Quick, job_);
    for (const PathSegment& segment : path->segments)
      time += std::ranges::count(kinds, segment.kind) > 0 ? segment.span.length() : Duration();
    return time;
  }

  Duration kernelSpan_;
  const ReportRequest& request_;
  const TraceSet& traces_;
  const Job& job_;
  GraphPtr graph_;
  TimeRange steady_;
};

}  // namespace

std::vector<Finding> findingsOf(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  const GpuProfiles gpus = profileGpus(request, job);
  const std::vector<GpuProfile>& profiles = *gpus;
  const RankBalance ranks = rankBalanceOf(request, job);
  const Duration span = kernelSpanOf(traces, profiles);
  const Pricing pricing(request, span, job);
  const Time warm = warmUpEnd(request, job).value_or(kAllTime.start);

  std::vector<Finding> findings;
  for (const Rule& rule : findingRules()) {
    std::map<std::string, Candidate> bySubject;
    for (const GpuProfile& profile : profiles) {
      const Trace& trace = traces[profile.gpu.trace];
      const Duration outside = profile.transfers.outside;
      const TimeRange kernels = traces.clock(profile.gpu.trace).toShared(profile.kernelSpan);
      for (const Observation& seen : rule.observe({trace, profile, request.assumedGpu,
                                                   ranks.ranks[indexOf(profile.gpu.trace)].waiting.value_or(Duration()),
                                                   kernels, kernels.clippedTo({warm, kAllTime.end}), request, job})) {
        const auto known = bySubject.find(seen.subject);
        if ((!rule.isNotice && percentOf(seen.cost, span + outside) < kLeastPercent) ||
            (known != bySubject.end() && known->second.finding.cost >= seen.cost))
          continue;
        Candidate& best = bySubject[seen.subject] = {{}, seen.boundedBy, profile.gpu.trace, seen.evidence};
        best.finding = {rule.code,
                        (profiles.size() > 1 ? placeOf(trace, profile.gpu.row) : "") + seen.message,
                        seen.advice.value_or(rule.advice).of(frameworkOf(trace)),
                        seen.cost,
                        percentOf(seen.cost, std::max(span, profile.wall.total()) + outside),
                        targetOf(traces, profile.gpu, seen.evidence),
                        seen.changes};
      }
    }
    std::vector<Candidate> costliest;
    costliest.reserve(bySubject.size());
    for (auto& entry : bySubject) costliest.push_back(std::move(entry.second));
    std::ranges::stable_sort(costliest, std::greater<>(), [](const auto& entry) { return entry.finding.cost; });
    for (Candidate& one : std::span(costliest).first(std::min(costliest.size(), kMostOfOneRule))) {
      if (pricing.price(one.finding, one.boundedBy)) findings.push_back(withLine(std::move(one), request, job));
    }
  }
  if (const std::optional<Straggler>& straggler = ranks.straggler) {
    findings.push_back({"straggler", describeStraggler(traces, ranks),
                        "Speed up that rank, or give it less work. The other ranks can go no faster than it does.",
                        straggler->cost, std::min(percentOf(straggler->cost, span), 100.0), straggler->target});
  }
  std::ranges::stable_sort(findings, std::greater<>(), &Finding::cost);
  return findings;
}

TablePtr findingTable(std::vector<Finding> findings, std::string note) {
  using enum ColumnType;
  using F = const Finding&;
  return makeTable<Finding>(
      {
          {{"code", "Finding", Text}, [](F f) { return std::string(f.code); }},
          {{"cost_ns", "Saves up to", Duration}, [](F f) { return f.cost.ns; }},
          {{"cost_percent", "Of the scope's time", Share}, [](F f) { return f.costPercent; }},
          {{"message", "What", Paragraph}, [](F f) { return f.message; }},
          {{"advice", "Advice", Paragraph}, [](F f) { return std::string(f.advice); }},
          {{"event_id", "Event", Id, Shown::OnRequest},
           [](F f) { return f.target.event ? known(indexOf(f.target.event->event)) : Value(); }},
          {{"changes", "Priced by replaying", List, Shown::OnRequest}, [](F f) { return describeAll(f.changes); }},
          {{"source_file", "File", Text, Shown::OnRequest}, [](F f) { return textOr(f.sourceFile); }},
          {{"line", "Line", Id, Shown::OnRequest}, [](F f) { return f.line > 0 ? known(f.line) : Value(); }},
      },
      std::move(findings), std::move(note));
}

}  // namespace warpline
