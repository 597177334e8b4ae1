#include "timeline/analysis/search/search.h"

#include <algorithm>

#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/table/launch_fit.h"

namespace warpline {
namespace {

/// The one test that every kind of search comes down to.
struct Sieve {
  std::vector<std::uint8_t> names;
  /// Where set, only kernels of these launches, or only these transfers, pass.
  std::optional<std::vector<std::uint8_t>> launches;
  std::function<bool(const Transfer&)> takesTransfer;
  std::vector<Condition> durations;
  std::function<bool(RowId)> takesRow = [](RowId /*row*/) { return true; };

  [[nodiscard]] EventBits apply(const Trace& trace, const Job& job) const {
    EventBits found(trace.eventCount());
    const std::span<const EventKind> kinds = trace.nameKinds();
    for (const Lane lane : trace.storedLanes()) {
      const bool needsGpuWork = launches || takesTransfer;
      if (!takesRow(lane.row()) || (needsGpuWork && trace.row(lane.row()).kind != RowKind::Stream)) continue;
      const std::span<const NameId> laneNames = lane.columns().names.slice(lane.offset(), lane.size());
      const std::span<const std::uint64_t> sums =
          lane.columns().sums.slice(lane.offset(), durations.empty() ? 0 : lane.size() + 1);
      const std::span<const std::uint32_t> details = lane.details({0, needsGpuWork ? lane.size() : 0});
      for (std::uint32_t i = 0; i < lane.size(); ++i) {
        job.poll(i);
        const std::uint32_t name = indexOf(laneNames[i]);
        if (names[name] == 0) continue;
        if (launches && (kinds[name] != EventKind::Kernel || (*launches)[details[i]] == 0)) continue;
        if (takesTransfer && (!isTransfer(kinds[name]) || !takesTransfer(trace.transferOf({.detail = details[i]}))))
          continue;
        const auto holds = [&](const Condition& condition) {
          return condition.holdsFor(static_cast<double>(sums[i + 1] - sums[i]));
        };
        if (std::ranges::all_of(durations, holds)) found.insert(lane.offset() + i);
      }
    }
    return found;
  }
};

std::optional<double> ifKnown(std::int64_t value, std::int64_t lowest = 0) {
  return value < lowest ? std::nullopt : std::optional(static_cast<double>(value));
}

std::optional<double> launchValue(const ReportRequest& request, const Trace& trace, const Launch& launch,
                                  SearchField field) {
  if (field == SearchField::Registers) return ifKnown(launch.registers);
  if (field == SearchField::Shared) return ifKnown(launch.sharedBytes);
  if (field == SearchField::Grid) return ifKnown(launch.grid.volume(), 1);
  if (field == SearchField::Block) return ifKnown(launch.block.volume(), 1);
  const std::optional<LaunchFit> fit = fitOf(trace, launch, request.assumedGpu);
  return fit ? std::optional(fit->occupancy.percent) : std::nullopt;
}

void addCondition(Sieve& sieve, const ReportRequest& request, const Trace& trace, const Condition& condition) {
  const auto limitRows = [&](RowKind kind) {
    sieve.takesRow = [&trace, condition, kind, before = sieve.takesRow](RowId row) {
      const RowId place = trace.ancestor(row, kind);
      return before(row) && place != RowId::None && condition.holdsFor(static_cast<double>(trace.row(place).number));
    };
  };
  switch (condition.field) {
    case SearchField::Duration:
      return sieve.durations.push_back(condition);
    case SearchField::Gpu:
      return limitRows(RowKind::Gpu);
    case SearchField::Context:
      return limitRows(RowKind::Context);
    case SearchField::Stream:
      return limitRows(RowKind::Stream);
    case SearchField::Thread:
      return limitRows(RowKind::Thread);
    case SearchField::Bytes:
      sieve.takesTransfer = [condition, before = sieve.takesTransfer](const Transfer& transfer) {
        return (!before || before(transfer)) && transfer.bytes >= 0 &&
               condition.holdsFor(static_cast<double>(transfer.bytes));
      };
      return;
    default:
      if (!sieve.launches) sieve.launches.emplace(trace.launches().size(), 1);
      for (std::size_t i = 0; i < trace.launches().size(); ++i) {
        const std::optional<double> value = launchValue(request, trace, trace.launches()[i], condition.field);
        if (!value || !condition.holdsFor(*value)) (*sieve.launches)[i] = 0;
      }
  }
}

}  // namespace

Matches search(const ReportRequest& request, const SearchTerms& terms, const Job& job) {
  const TraceSet& traces = *request.traces;
  std::vector<EventBits> found;
  for (const TraceId id : traces.ids()) {
    const Trace& trace = traces[id];
    Sieve sieve;
    for (std::size_t i = 0; i < trace.nameCount(); ++i) {
      job.throwIfCanceled();
      const auto name = idAt<NameId>(i);
      const EventKind kind = trace.kindOf(name);
      // A mirrored range would be found a second time, and a thread's time on a CPU is not an event to its author.
      const bool isSearched = kind != EventKind::MirroredRange && kind != EventKind::Running;
      sieve.names.push_back(isSearched && terms.matchesName(kind, trace.fullName(name), trace.shortName(name)) ? 1 : 0);
    }
    for (const Condition& condition : terms.conditions()) addCondition(sieve, request, trace, condition);
    found.push_back(sieve.apply(trace, job));
  }
  return {traces, std::move(found)};
}

Matches findSimilar(const TraceSet& traces, const SimilarEvents& similar, const Job& job) {
  const Trace& home = traces[similar.example.trace];
  const Event example = traces.event(similar.example);
  const EventKind kind = home.kindOf(example.name);
  std::vector<EventBits> found;
  for (const TraceId id : traces.ids()) {
    const Trace& trace = traces[id];
    Sieve sieve{.names = std::vector<std::uint8_t>(trace.nameCount())};
    if (const NameId name = traces.local(id, traces.nameOf(similar.example)); name != NameId::None)
      sieve.names[indexOf(name)] = 1;
    if (isGpuWork(kind)) sieve.takesRow = [&trace](RowId row) { return trace.row(row).kind == RowKind::Stream; };
    if (similar.sameConfiguration && kind == EventKind::Kernel) {
      sieve.launches.emplace();
      for (const Launch& launch : trace.launches())
        sieve.launches->push_back(isSameConfiguration(launch, home.launchOf(example)) ? 1 : 0);
    } else if (similar.sameConfiguration && isTransfer(kind)) {
      sieve.takesTransfer = [wanted = home.transferOf(example)](const Transfer& transfer) {
        return transfer.source == wanted.source && transfer.target == wanted.target;
      };
    }
    if (similar.shortest.ns > 0 || similar.longest != SimilarEvents().longest) {
      sieve.durations = {{.takesEqual = true, .takesGreater = true, .value = similar.shortest.real()},
                         {.takesLess = true, .takesEqual = true, .value = similar.longest.real()}};
    }
    found.push_back(sieve.apply(trace, job));
  }
  return {traces, std::move(found)};
}

}  // namespace warpline
