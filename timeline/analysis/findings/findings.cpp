#include "timeline/analysis/findings/findings.h"

#include <fmt/core.h>

#include "timeline/analysis/findings/rules.h"
#include "timeline/analysis/ranks/rank_balance.h"
#include "timeline/analysis/replay/graph_notes.h"
#include "timeline/analysis/replay/prediction.h"
#include "timeline/analysis/replay/verdict.h"
#include "timeline/analysis/steps/steps.h"

namespace warpline {
namespace {

constexpr double kLeastPercent = 1;
constexpr std::size_t kMostOfOneRule = 3;

Duration kernelSpanOf(const TraceSet& traces, const std::vector<GpuProfile>& profiles) {
  TimeRange span{kAllTime.end, kAllTime.start};
  for (const GpuProfile& profile : profiles) {
    if (!profile.kernelSpan.empty())
      span = span.joinedWith(traces.clock(profile.gpu.trace).toShared(profile.kernelSpan));
  }
  return span.empty() ? Duration() : span.length();
}

std::string placeOf(const Trace& trace, RowId gpu) {
  const std::string rank = trace.facts().rank >= 0 ? fmt::format(" of rank {}", trace.facts().rank) : "";
  return fmt::format("On GPU {}{}: ", trace.row(gpu).number, rank);
}

RowTarget targetOf(const TraceSet& traces, RowRef gpu, const Cost& evidence) {
  if (evidence.example != EventId::None) return {EventRef{gpu.trace, evidence.example}};
  return {.span = traces.clock(gpu.trace).toShared(evidence.longest), .gpu = gpu};
}

/// Puts what a replay saves in place of a sum of gaps.
class Pricing {
 public:
  Pricing(const ReportRequest& request, const Job& job)
      : traces_(*request.traces),
        job_(job),
        graph_(dependencyGraphOf(request, GraphSize::Quick, job)),
        steady_(steadyPartOf(request, job).scope.time) {}

  void price(Finding& finding) const {
    // A sample of steps says nothing of what happens once, before or after them.
    const TimeRange example =
        finding.target.event ? traces_.spanOf(*finding.target.event) : finding.target.span.value_or(steady_);
    if (!whyUnreliable(*graph_).empty() ||
        (graph_->window.isSample() && (graph_->window.steps == 0 || !steady_.contains(example.start))))
      finding.changes.clear();
    if (finding.changes.empty()) return;
    for (Change& change : finding.changes) {
      if (change.kind == ChangeKind::Pinned && change.amount > 0) change = pinningFor(traces_, *graph_);
    }
    Gain gain = gainOf(traces_, *graph_, finding.changes, job_);
    finding.changes = std::move(gain.changes);
    if (finding.changes.empty()) return;
    finding.cost = graph_->window.scaledUp(gain.time);
    finding.costPercent =
        percentOf(finding.cost, graph_->window.isSample() ? graph_->window.whole.length() : graph_->span().length());
  }

 private:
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
  const Pricing pricing(request, job);
  const Time warm = warmUpEnd(request, job).value_or(kAllTime.start);

  std::vector<Finding> findings;
  const auto sortFrom = [&](std::size_t first) {
    std::ranges::stable_sort(std::span(findings).subspan(first), std::greater<>(), &Finding::cost);
  };
  for (const Rule& rule : findingRules()) {
    std::map<std::string, Finding> bySubject;
    for (const GpuProfile& profile : profiles) {
      const Trace& trace = traces[profile.gpu.trace];
      const Duration outside = profile.transfers.outside;
      const TimeRange kernels = traces.clock(profile.gpu.trace).toShared(profile.kernelSpan);
      for (const Observation& seen : rule.observe({trace, profile, request.assumedGpu,
                                                   ranks.ranks[indexOf(profile.gpu.trace)].waiting.value_or(Duration()),
                                                   kernels, kernels.clippedTo({warm, kAllTime.end})})) {
        const auto known = bySubject.find(seen.subject);
        if ((!rule.isNotice && percentOf(seen.cost, span + outside) < kLeastPercent) ||
            (known != bySubject.end() && known->second.cost >= seen.cost))
          continue;
        bySubject[seen.subject] = {rule.code,
                                   (profiles.size() > 1 ? placeOf(trace, profile.gpu.row) : "") + seen.message,
                                   seen.advice.value_or(rule.advice).of(frameworkOf(trace)),
                                   seen.cost,
                                   percentOf(seen.cost, std::max(span, profile.wall.total()) + outside),
                                   targetOf(traces, profile.gpu, seen.evidence),
                                   seen.changes};
      }
    }
    const std::size_t first = findings.size();
    for (auto& entry : bySubject) findings.push_back(std::move(entry.second));
    sortFrom(first);
    findings.resize(std::min(findings.size(), first + kMostOfOneRule));
  }
  for (Finding& finding : findings) pricing.price(finding);
  std::erase_if(findings,
                [](const Finding& finding) { return !finding.changes.empty() && finding.costPercent < kLeastPercent; });
  if (const std::optional<Straggler>& straggler = ranks.straggler) {
    findings.push_back({"straggler", describeStraggler(traces, ranks),
                        "Speed up that rank, or give it less work. The other ranks can go no faster than it does.",
                        straggler->cost, std::min(percentOf(straggler->cost, span), 100.0), straggler->target});
  }
  sortFrom(0);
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
      },
      std::move(findings), std::move(note));
}

}  // namespace warpline
