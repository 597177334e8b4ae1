#include "timeline/analysis/ranks/rank_summary.h"

#include <algorithm>
#include <set>

#include "timeline/analysis/operators/operator_inputs.h"
#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

CollectiveLists listCollectives(const Trace& trace) {
  std::set<GpuId> gpus;
  for (const Launch& launch : trace.launches()) {
    if (trace.traitsOf(launch.name).isCommunication()) gpus.insert(launch.gpu);
  }
  const std::array keys{keyNamed(trace, "Process Group Name"), keyNamed(trace, "Process Group Ranks")};
  const auto groupOf = [&](EventId kernel) {
    std::string group;
    for (const std::optional<AttributeKeyId> key : keys) {
      const AttributeId id = key ? trace.attributes().find(kernel, *key) : AttributeId::None;
      if (id != AttributeId::None)
        group.append(trace.attributes()[id].text).append(std::to_string(trace.attributes()[id].integer) + "\n");
    }
    return group;
  };
  CollectiveLists lists;
  for (const KernelRecord& record : trace.kernels()) {
    const std::string_view name = trace.fullName(record.name);
    if (!trace.traitsOf(record.name).isCommunication() || !needsAllRanks(collectiveKindOf(kernelFunctionName(name))))
      continue;
    std::vector<RankCollective>& ungrouped = lists[std::string(name)];
    for (const EventId id : trace.launchesOf(record.name).all()) {
      if (gpus.size() > 1 && trace.launches()[trace.detailOf(id)].gpu != *gpus.begin()) continue;
      const std::string group = groupOf(id);
      (group.empty() ? ungrouped : lists[group]).push_back({trace.event(id).span(), id});
    }
  }
  std::erase_if(lists, [](const auto& entry) { return entry.second.empty(); });
  for (auto& [key, kernels] : lists) {
    if (key.ends_with('\n'))
      std::ranges::stable_sort(kernels, {}, [](const RankCollective& one) { return one.span.start; });
  }
  return lists;
}

Duration communicationTime(const ScopedEvents& events) {
  const Trace& trace = events.trace();
  Duration time;
  for (const KernelRecord& kernel : trace.kernels()) {
    if (!trace.traitsOf(kernel.name).isCommunication()) continue;
    for (const EventId id : trace.launchesOf(kernel.name).all())
      time += events.takes(id) ? trace.durationOf(id) : Duration();
  }
  return time;
}

/// Empty unless a summary was adopted.
using AdoptedTotals = std::optional<RankTotals>;

}  // namespace

RankSummary summarizeRank(const std::shared_ptr<const Trace>& trace, const Job& job) {
  const ReportRequest alone{std::make_shared<const TraceSet>(std::vector{OpenTrace{trace}})};
  return {collectivesOf(*trace, job), rankTotalsOf(alone, job).at(0)};
}

void adoptRankSummary(const Trace& trace, RankSummary summary) {
  static_cast<void>(
      trace.derived().single<CollectiveLists>("collectives", Job(), [&] { return std::move(summary.collectives); }));
  static_cast<void>(trace.derived().single<AdoptedTotals>("stored rank totals", Job(), [&] { return summary.totals; }));
}

const CollectiveLists& collectivesOf(const Trace& trace, const Job& job) {
  return trace.derived().single<CollectiveLists>("collectives", job, [&trace] { return listCollectives(trace); });
}

std::vector<RankTotals> rankTotalsOf(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  std::vector<RankTotals> totals;
  for (const TraceId id : traces.ids()) {
    const auto& adopted =
        traces[id].derived().single<AdoptedTotals>("stored rank totals", job, [] { return AdoptedTotals(); });
    if (adopted && request.scope.isWhole()) totals.push_back(*adopted);
  }
  if (totals.size() == traces.size()) return totals;
  totals.clear();
  for (const ScopedEvents& events : resolveScope(traces, request.scope, job)) {
    job.throwIfCanceled();
    totals.push_back({.communication = communicationTime(events)});
  }
  const GpuProfiles gpus = profileGpus(request, job, GapDetail::Unexplained);
  for (const GpuProfile& gpu : *gpus) totals[indexOf(gpu.gpu.trace)].wall += gpu.wall;
  return totals;
}

}  // namespace warpline
