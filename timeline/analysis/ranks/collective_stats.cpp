#include "timeline/analysis/ranks/collective_stats.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "timeline/analysis/ranks/collective_pairing.h"
#include "timeline/analysis/ranks/rank_list.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

/// Calls `visit(kernels)` for each collective that all members of its communicator have.
template <typename Visit>
void forEachPairedCollective(const TraceSet& traces, const Job& job, Visit visit) {
  std::vector<EventRef> kernels;
  for (const Communicator& communicator : communicatorsOf(traces, job)) {
    for (std::int64_t position = 0; position < std::ssize(communicator.members[0].kernels); ++position) {
      job.poll(static_cast<std::size_t>(position));
      kernels.clear();
      for (const Communicator::Member& member : communicator.members) {
        if (const std::int64_t own = position + member.shift; own >= 0 && own < std::ssize(member.kernels))
          kernels.push_back({member.trace, member.kernels[own].kernel});
      }
      if (kernels.size() == communicator.members.size()) visit(kernels);
    }
  }
}

/// The one that took the least time has waited for no other.
EventRef lastToJoin(const TraceSet& traces, std::span<const EventRef> kernels) {
  return *std::ranges::min_element(kernels, {},
                                   [&](EventRef kernel) { return traces[kernel.trace].durationOf(kernel.event); });
}

Duration computeBeside(const Trace& trace, std::span<const Lane> lanes, TimeRange span) {
  std::vector<LanePart> parts;
  parts.reserve(lanes.size());
  for (const Lane& lane : lanes) parts.push_back({lane, lane.touching(span)});
  Duration hidden;
  mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& work) {
    const TimeRange part = work.span().clippedTo(span);
    if (trace.kindOf(work.name) != EventKind::Kernel || trace.traitsOf(work.name).isCommunication() || part.empty())
      return;
    hidden += part.length();
    span.start = part.end;
  });
  return hidden;
}

}  // namespace

std::optional<double> CollectiveGroup::busBytesPerSecond() const {
  const std::optional<double> rate = bandwidthOf(bytes, transfer.value_or(total));
  const bool isShared =
      name == "all_reduce" || name == "all_gather" || name == "reduce_scatter" || name == "all_to_all";
  if (!rate || name == kUnknownCollective || (isShared && groupSize < 2)) return std::nullopt;
  const double factor = isShared ? (name == "all_reduce" ? 2 : 1) * (1 - 1 / static_cast<double>(groupSize)) : 1;
  return *rate * static_cast<double>(count) * factor;
}

std::vector<CollectiveGroup> collectiveGroupsOf(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  std::map<EventRef, Duration> transfers;
  forEachPairedCollective(traces, job, [&](std::span<const EventRef> kernels) {
    const EventRef last = lastToJoin(traces, kernels);
    const Duration transfer = traces[last.trace].durationOf(last.event);
    for (const EventRef kernel : kernels) {
      // A kernel with several partners has waited for the latest of them.
      Duration& least = transfers.try_emplace(kernel, transfer).first->second;
      least = std::min(least, transfer);
    }
  });
  std::vector<CollectiveGroup> groups;
  std::map<std::tuple<std::string_view, std::int64_t, std::int64_t, std::string>, std::uint32_t> positions;
  const auto partOf = std::make_shared<EventGroup::Partition>();
  for (const ScopedEvents& events : resolveScope(traces, request.scope, job)) {
    const Trace& trace = events.trace();
    std::vector<std::uint32_t>& own = partOf->emplace_back();
    if (std::ranges::none_of(trace.kernels(),
                             [&](const KernelRecord& kernel) { return trace.traitsOf(kernel.name).isCommunication(); }))
      continue;
    own.assign(trace.launchedCount(), EventGroup::kNoPart);
    CollectiveReader reader(trace);
    std::map<GpuId, std::vector<Lane>> lanes;
    for (const Lane lane : trace.storedLanes()) {
      if (trace.row(lane.row()).kind == RowKind::Stream) lanes[trace.row(lane.row()).gpu].push_back(lane);
    }
    events.forEach(RowKind::Stream, job, [&](RowId stream, const Event& kernel) {
      if (!trace.traitsOf(kernel.name).isCommunication()) return;
      const EventRef ref{events.id(), kernel.id};
      CollectiveCall read = reader.read(kernel.id);
      const auto [position, isNew] =
          positions.try_emplace({read.name, read.bytes, read.groupSize, read.group}, groups.size());
      if (isNew)
        groups.emplace_back(CollectiveGroup{std::move(read)}).target = {
            .event = ref, .isGroup = true, .field = "group"};
      CollectiveGroup& group = groups[own[indexOf(kernel.id)] = position->second];
      ++group.count;
      group.shortest = std::min(group.shortest, kernel.duration);
      group.total = addSaturating(group.total, kernel.duration);
      group.transfer = group.transfer && transfers.contains(ref)
                           ? std::optional(addSaturating(*group.transfer, transfers[ref]))
                           : std::nullopt;
      group.hidden = addSaturating(group.hidden, computeBeside(trace, lanes[trace.row(stream).gpu], kernel.span()));
      if (kernel.duration > traces.event(*group.target.event).duration) group.target.event = ref;
    });
  }
  for (std::uint32_t i = 0; i < groups.size(); ++i)
    groups[i].target.group = std::make_shared<const EventGroup>(EventGroup{std::string(groups[i].name), partOf, {i}});
  std::ranges::stable_sort(groups, std::greater<>(), &CollectiveGroup::total);
  return groups;
}

TablePtr collectiveTable(const ReportRequest& request, const Job& job) {
  std::vector<CollectiveGroup> groups = collectiveGroupsOf(request, job);
  using enum ColumnType;
  using G = const CollectiveGroup&;
  std::vector<std::string> notes;
  if (groups.empty()) notes.emplace_back("The scope has no communication kernels.");
  if (std::ranges::any_of(groups, [](G g) { return g.bytes < 0; }))
    notes.emplace_back("Some sizes were not recorded. PyTorch's profiler has them with record_shapes=True.");
  if (std::ranges::any_of(groups, [](G g) { return !g.transfer; }))
    notes.emplace_back(
        "Where there is no transfer time, the bandwidth includes waiting for other ranks. Open all ranks' files to "
        "tell the two apart.");
  return makeTable<CollectiveGroup>(
      {
          {{"name", "Collective", Name}, [](G g) { return std::string(g.name); }},
          {{"bytes", "Size", Bytes, Shown::Everywhere, "Of one: the larger of its input and output"},
           [](G g) { return known(g.bytes); }},
          {{"group_size", "Ranks", Count}, [](G g) { return known(g.groupSize); }},
          {{"count", "Count", Count, Shown::Everywhere, "Its kernels, on all open ranks"}, [](G g) { return g.count; }},
          {{"total_ns", "Total", Duration}, [](G g) { return g.total.ns; }},
          {{"transfer_ns", "Transfer", Duration}, [](G g) { return g.transfer ? Value(g.transfer->ns) : Value(); }},
          {{"waiting_ns", "Waiting", Duration},
           [](G g) { return g.transfer ? Value((g.total - *g.transfer).ns) : Value(); }},
          {{"bus_bytes_per_second", "Bus bandwidth", Bandwidth}, [](G g) { return valueOr(g.busBytesPerSecond()); }},
          {{"hidden_percent", "Hidden", Percent, Shown::Everywhere,
            "The share of its time in which the GPU also computed"},
           [](G g) { return percentOf(g.hidden, g.total); }},
          {{"group", "Group", Text}, [](G g) { return textOr(g.group); }},
      },
      std::move(groups), joined(notes, " "));
}

std::vector<Fact> collectiveFactsOf(const ReportRequest& request, EventRef kernel, const Job& job) {
  const TraceSet& traces = *request.traces;
  const Trace& trace = traces[kernel.trace];
  if (!trace.traitsOf(trace.nameOf(kernel.event)).isCommunication()) return {};
  const CollectiveCall read = CollectiveReader(trace).read(kernel.event);
  std::vector<Fact> facts;
  if (read.name != kUnknownCollective)
    facts.push_back({"Collective", std::string(read.name) +
                                       (read.bytes >= 0 ? " of " + formatBytes(static_cast<double>(read.bytes)) : "") +
                                       (read.groupSize > 0 ? ", " + formatCount(read.groupSize, "rank") : "")});
  forEachPairedCollective(traces, job, [&](std::span<const EventRef> kernels) {
    constexpr std::size_t kMostLinked = 4;
    if (std::ranges::count(kernels, kernel) == 0) return;
    const EventRef last = lastToJoin(traces, kernels);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      const EventRef other = kernels[i];
      if (other == last || (other != kernel && i < kMostLinked))
        facts.push_back({oneLine(Ranks::of(traces, job).holding(other).title, 24),
                         formatDuration(traces.spanOf(other).length()) + (other == last ? ", the last to join" : ""),
                         other});
    }
  });
  return facts;
}

Report collectiveReport() { return {.command = "stats", .by = "collective", .tabulate = collectiveTable}; }

}  // namespace warpline
