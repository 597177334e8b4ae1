#include "timeline/analysis/ranks/rank_list.h"

#include <fmt/format.h>

#include <set>

#include "timeline/base/text.h"

namespace warpline {
namespace {

std::string titleOfGpuRank(const Trace& trace, GpuId gpu) {
  const RowId row = trace.gpus()[indexOf(gpu)].row;
  for (const RowId child : trace.children(row)) {
    const Row& context = trace.row(child);
    if (context.kind == RowKind::Context && context.kernels > 0 && context.process != RowId::None)
      return fmt::format("Process {} (GPU {})", trace.row(context.process).number, trace.row(row).number);
  }
  return fmt::format("GPU {}", trace.row(row).number);
}

}  // namespace

std::vector<GpuId> gpusOfRanks(const Trace& trace) {
  std::set<GpuId> gpus;
  for (const Launch& launch : trace.launches()) {
    if (trace.traitsOf(launch.name).isCommunication()) gpus.insert(launch.gpu);
  }
  return gpus.size() > 1 ? std::vector(gpus.begin(), gpus.end()) : std::vector<GpuId>();
}

const Ranks& Ranks::of(const TraceSet& traces, const Job& job) {
  return traces.derived().single<Ranks>("ranks", job, [&traces] { return Ranks(traces); });
}

Ranks::Ranks(const TraceSet& traces) : traces_(&traces) {
  const auto extentOfFile = [&](TraceId id) { return traces.clock(id).toShared(traces[id].facts().extent); };
  std::map<std::tuple<Side, std::string_view, std::int64_t>, std::size_t> numbered;
  for (const TraceId id : ranksInOrder(traces)) {
    const Trace& trace = traces[id];
    const std::string_view host = trace.fullName(trace.facts().host);
    const std::vector<GpuId> gpus = gpusOfRanks(trace);
    for (const GpuId gpu : gpus) {
      positions_[{id, gpu}] = all_.size();
      const std::int64_t number = traces.size() == 1 ? trace.row(trace.gpus()[indexOf(gpu)].row).number : kUnknown;
      all_.push_back(
          {{id}, gpu, number, (traces.size() > 1 ? traces.title(id) + ", " : "") + titleOfGpuRank(trace, gpu), host});
    }
    if (!gpus.empty()) continue;
    // Files with one rank that overlap in time are not of one process.
    const auto [entry, isNew] = numbered.try_emplace({traces.side(id), host, trace.facts().rank}, all_.size());
    const bool isCycle =
        !isNew && trace.facts().rank >= 0 && std::ranges::all_of(all_[entry->second].files, [&](TraceId other) {
          return extentOfFile(id).clippedTo(extentOfFile(other)).empty();
        });
    positions_[{id, GpuId::None}] = isCycle ? entry->second : all_.size();
    if (isCycle) {
      all_[entry->second].files.push_back(id);
    } else {
      all_.push_back({{id}, GpuId::None, trace.facts().rank, traces.title(id), host});
    }
  }
  for (Rank& rank : all_) std::ranges::stable_sort(rank.files, {}, [&](TraceId id) { return extentOfFile(id).start; });
}

std::optional<std::size_t> Ranks::positionOf(TraceId trace, GpuId gpu) const {
  auto found = positions_.find({trace, GpuId::None});
  if (found == positions_.end()) found = positions_.find({trace, gpu});
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

const Rank& Ranks::holding(EventRef kernel) const {
  return all_[positionOf(kernel.trace, (*traces_)[kernel.trace].launchOf(traces_->event(kernel)).gpu).value_or(0)];
}

std::string inSentence(const Rank& rank) {
  const std::string title = oneLine(rank.title);
  return title.starts_with("Rank ") || title.starts_with("Process ") ? lowerCase(title.substr(0, 1)) + title.substr(1)
                                                                     : title;
}

ScopedEvents eventsOfRank(const TraceSet& traces, const Rank& rank, TraceId file, Scope scope, const Job& job) {
  if (rank.gpu != GpuId::None) scope.rows = {{file, traces[file].gpus()[indexOf(rank.gpu)].row}};
  return {traces, file, scope, job};
}

}  // namespace warpline
