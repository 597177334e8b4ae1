#include "timeline/analysis/ranks/rank_summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "timeline/analysis/operators/operator_inputs.h"
#include "timeline/analysis/ranks/collective_reader.h"
#include "timeline/analysis/ranks/rank_list.h"
#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

struct Membership {
  std::string communicator;
  bool isSend = false;
};

/// For an all-to-all or a send, whose kernel NCCL names SendRecv, as older versions name every kernel. Empty for one
/// that has no partner in every rank.
std::vector<Membership> membershipsOfSendKernel(const Trace& trace, const CollectiveCall& call,
                                                const std::string& group, std::string_view name) {
  if (!call.isPointToPoint()) {
    if (!needsAllRanks(collectiveKindOf(call.name))) return {};
    return {{group.empty() ? std::string(name) + std::string(call.name) : group}};
  }
  const std::int64_t own = trace.facts().rank;
  if (call.messages.empty() || own < 0) return {{std::string(kPointToPoint) + group}};
  std::vector<Membership> channels;
  channels.reserve(call.messages.size());
  for (const auto& [peer, isSend] : call.messages)
    channels.push_back(
        {fmt::format("{}{}{}>{}", kPointToPoint, group, isSend ? own : peer, isSend ? peer : own), isSend});
  return channels;
}

CollectiveLists listCollectives(const Trace& trace) {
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
  std::optional<CollectiveReader> reader;
  const auto membershipsOf = [&](EventId kernel, std::string_view name,
                                 CollectiveKind kind) -> std::vector<Membership> {
    const std::string group = groupOf(kernel);
    if (needsAllRanks(kind)) return {{group.empty() ? std::string(name) : group}};
    if (kind != CollectiveKind::PointToPoint) return {};
    if (!reader) reader.emplace(trace);
    return membershipsOfSendKernel(trace, reader->read(kernel), group, name);
  };
  CollectiveLists lists;
  for (const KernelRecord& record : trace.kernels()) {
    if (!trace.traitsOf(record.name).isCommunication()) continue;
    const std::string_view name = trace.fullName(record.name);
    const CollectiveKind kind = collectiveKindOf(kernelFunctionName(name));
    for (const EventId id : trace.launchesOf(record.name).all()) {
      for (Membership& member : membershipsOf(id, name, kind))
        lists[{std::move(member.communicator), trace.launches()[trace.detailOf(id)].gpu}].push_back(
            {trace.event(id).span(), id, member.isSend ? 1U : 0U});
    }
  }
  for (auto& [key, kernels] : lists)
    std::ranges::stable_sort(kernels, {}, [](const RankCollective& one) { return one.span.start; });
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
  const Ranks& ranks = Ranks::of(traces, job);
  std::vector<RankTotals> totals(ranks.all().size());
  const auto adoptedBy = [&](TraceId id) -> const AdoptedTotals& {
    return traces[id].derived().single<AdoptedTotals>("stored rank totals", job, [] { return AdoptedTotals(); });
  };
  const bool areStored = request.scope.isWhole() && std::ranges::all_of(ranks.all(), [&](const Rank& rank) {
                           return rank.gpu == GpuId::None && std::ranges::all_of(rank.files, [&](TraceId id) {
                                    return adoptedBy(id).has_value();
                                  });
                         });
  for (std::size_t i = 0; i < totals.size(); ++i) {
    for (const TraceId file : ranks.all()[i].files) {
      job.throwIfCanceled();
      const RankTotals part =
          areStored ? adoptedBy(file).value_or(RankTotals())
                    : RankTotals{.communication =
                                     communicationTime(eventsOfRank(traces, ranks.all()[i], file, request.scope, job))};
      totals[i].wall += part.wall;
      totals[i].communication += part.communication;
    }
  }
  if (areStored) return totals;
  const GpuProfiles gpus = profileGpus(request, job, GapDetail::Unexplained);
  for (const GpuProfile& gpu : *gpus) {
    if (const std::optional<std::size_t> rank =
            ranks.positionOf(gpu.gpu.trace, traces[gpu.gpu.trace].row(gpu.gpu.row).gpu))
      totals[*rank].wall += gpu.wall;
  }
  return totals;
}

}  // namespace warpline
