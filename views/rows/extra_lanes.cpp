#include "views/rows/extra_lanes.h"

#include <utility>

#include "timeline/query/early_starts.h"
#include "timeline/query/range_projection.h"
#include "timeline/store/derived_lanes.h"
#include "timeline/store/row_spool.h"

namespace warpline {
namespace {

using Built = ExtraLanes::Built;

Built project(const Trace& trace, TraceId id, TimeRange launching, const Job& job) {
  // By their depth on the thread, since work that overlaps on the GPU does not make one range part of another.
  std::map<std::pair<RowId, std::uint32_t>, RowId> levels;
  RowSpool<RawEvent> spool;
  projectRanges(trace, launching, job, [&](RowId context, const ProjectedRange& range) {
    const RowId level = levels.try_emplace({context, range.depth}, idAt<RowId>(levels.size())).first->second;
    spool.add(level, referenceTo(trace.event(range.range), range.span));
  });
  const auto store = std::make_shared<LaneStore>(LaneStore::Kind::Derived);
  Built built{id, store, &store->columns(), {}};
  ScratchArray<RawEvent> references(spool.largestCount());
  for (const auto& [place, level] : levels) {
    references.resize(0);
    spool.read(level, [&](std::span<const RawEvent> some) {
      for (const RawEvent& reference : some) references.append(reference);
    });
    spool.release(level);
    built.contexts[place.first].push_back(
        {.lanes = {built.columns, store->addRow(place.first, references.span(), Packing::FirstFree, job)}});
  }
  store->finish(trace.nameCount(), job);
  return built;
}

Built withoutWaiting(const Trace& trace, TraceId id, const Job& job) {
  const auto store = std::make_shared<LaneStore>(LaneStore::Kind::Derived);
  Built built{id, store, &store->columns(), {}};
  const EarlyStarts& early = EarlyStarts::of(trace, job);
  for (std::size_t i = 0; i < trace.rows().size() && early.total().ns > 0; ++i) {
    const Row& row = trace.rows()[i];
    if ((row.kind != RowKind::Stream && row.kind != RowKind::Context) || row.lanes.size() < 2) continue;
    ScratchArray<RawEvent> references(row.events);
    for (const Lane lane : trace.lanesOf(idAt<RowId>(i))) {
      for (std::uint32_t position = 0; position < lane.size(); ++position) {
        job.poll(position);
        const Event work = trace.event(lane.eventAt(position));
        references.append(referenceTo(work, {work.start + early.waitingOf(work.id), work.end()}));
      }
    }
    built.contexts[idAt<RowId>(i)].push_back(
        {.lanes = {built.columns, store->addRow(idAt<RowId>(i), references.span(), Packing::FirstFree, job)}});
  }
  store->finish(trace.nameCount(), job);
  return built;
}

Built splitByKernel(const Trace& trace, RowRef context, const Job& job) {
  struct Portion {
    std::size_t first = 0;
    std::size_t count = 0;
    Duration time;
  };
  std::vector<LanePart> parts;
  for (const Lane lane : trace.lanesOf(context.row)) parts.push_back({lane, {0, lane.size()}});
  std::vector<Portion> portions(trace.nameCount());
  std::size_t count = 0;
  for (const LanePart& part : parts) {
    const EventSlice events = part.lane.slice(part.events);
    for (std::uint32_t i = 0; i < events.size(); ++i) ++portions[indexOf(events[i].name())].count;
  }
  for (Portion& portion : portions) {
    portion.first = count;
    count += std::exchange(portion.count, 0);
  }
  const auto references = ScratchArray<RawEvent>::zeroed(count);
  mergeByStart(parts, [&](std::uint32_t part, Event event) {
    job.poll(indexOf(event.id));
    if (parts[part].lane.columns().isDerived) event.id = idAt<EventId>(event.detail);
    Portion& portion = portions[indexOf(event.name)];
    references[portion.first + portion.count++] = referenceTo(event, event.span());
    portion.time += event.duration;
  });

  const auto store = std::make_shared<LaneStore>(LaneStore::Kind::Derived);
  Built built{context.trace, store, &store->columns(), {}};
  std::vector<ExtraLanes::NamedLanes>& kernels = built.contexts[context.row];
  for (std::size_t name = 0; name < portions.size(); ++name) {
    const Portion& portion = portions[name];
    if (portion.count == 0) continue;
    const IndexRange lanes =
        store->addRow(context.row, references.span().subspan(portion.first, portion.count), Packing::FirstFree, job);
    kernels.push_back({idAt<NameId>(name), portion.time, {built.columns, lanes}});
  }
  std::ranges::stable_sort(kernels, std::greater<>(), [&](const ExtraLanes::NamedLanes& kernel) {
    return std::pair(trace.kindOf(kernel.name) == EventKind::Kernel, kernel.time);
  });
  store->finish(trace.nameCount(), job);
  return built;
}

std::span<const ExtraLanes::NamedLanes> find(const std::vector<Built>& list, RowRef context) {
  for (const Built& built : list) {
    const auto found = built.contexts.find(context.row);
    if (built.trace == context.trace && found != built.contexts.end()) return found->second;
  }
  return {};
}

}  // namespace

void ExtraLanes::reset(std::shared_ptr<const TraceSet> traces) {
  traces_ = std::move(traces);
  splitContexts_.clear();
  projected_.clear();
  ownWork_.clear();
  byKernel_.clear();
  splitting_.cancel();
  looking_.cancel();
  lookedAt_ = {};
  projecting_.start(
      [traces = traces_](const Job& job) {
        std::pair<std::vector<Built>, std::vector<Built>> built;
        for (const TraceId id : traces->ids()) {
          built.first.push_back(project((*traces)[id], id, kAllTime, job));
          built.second.push_back(withoutWaiting((*traces)[id], id, job));
        }
        return built;
      },
      [this](std::pair<std::vector<Built>, std::vector<Built>> built) {
        looking_.cancel();
        std::swap(projected_, built.first);
        std::swap(ownWork_, built.second);
        Q_EMIT changed();
      });
}

void ExtraLanes::lookAt(TimeRange view) {
  // Projecting takes about a tenth of a second for so many events.
  constexpr std::size_t kQuickEvents = 2'000'000;
  if (projecting_.job() == nullptr || view.clippedTo(lookedAt_) == view) return;
  std::size_t events = 0;
  for (const TraceId id : traces_->ids()) events += (*traces_)[id].eventCount();
  if (events <= kQuickEvents) return;
  // Ranges are cut at the ends, which must therefore lie well out of sight.
  const TimeRange around{view.start - view.length() * 2, view.end + view.length() * 2};
  looking_.start(
      [traces = traces_, around](const Job& job) {
        std::vector<Built> built;
        std::size_t work = 0;
        for (const TraceId id : traces->ids()) {
          const Trace& trace = (*traces)[id];
          const TimeRange launching = launchingTimeOf(trace, traces->clock(id).toLocal(around));
          for (const Lane lane : trace.storedLanes()) work += lane.startingIn(launching).size();
          if (work > kQuickEvents) return std::vector<Built>();
          built.push_back(project(trace, id, launching, job));
        }
        return built;
      },
      [this, view](std::vector<Built> built) {
        if (built.empty()) return;
        lookedAt_ = {view.start - view.length(), view.end + view.length()};
        std::swap(projected_, built);
        Q_EMIT changed();
      });
}

void ExtraLanes::split(const std::set<RowRef>& contexts) {
  if (contexts == splitContexts_) return;
  splitContexts_ = contexts;
  splitting_.start(
      [traces = traces_, contexts, before = byKernel_](const Job& job) {
        std::vector<Built> built;
        for (const RowRef context : contexts) {
          const auto kept = std::ranges::find_if(before, [&](const Built& old) {
            return old.trace == context.trace && old.contexts.contains(context.row);
          });
          built.push_back(kept != before.end() ? *kept : splitByKernel((*traces)[context.trace], context, job));
        }
        return built;
      },
      [this](std::vector<Built> built) {
        // The old lanes must outlive the signal, after which nothing looks at them.
        std::swap(byKernel_, built);
        Q_EMIT changed();
      });
}

LaneList ExtraLanes::projectedOn(RowRef context, std::size_t mostLevels) const {
  const std::span<const NamedLanes> levels = find(projected_, context);
  if (levels.empty()) return {};
  return {levels[0].lanes.columns,
          {levels[0].lanes.numbers.first, levels[std::min(mostLevels, levels.size()) - 1].lanes.numbers.last}};
}

std::span<const ExtraLanes::NamedLanes> ExtraLanes::kernelsOf(RowRef context) const { return find(byKernel_, context); }

LaneList ExtraLanes::ownWorkOf(RowRef row) const {
  const std::span<const NamedLanes> found = find(ownWork_, row);
  return found.empty() ? LaneList() : found[0].lanes;
}

std::vector<Built> ExtraLanes::all() const {
  std::vector<Built> list = projected_;
  list.insert(list.end(), ownWork_.begin(), ownWork_.end());
  list.insert(list.end(), byKernel_.begin(), byKernel_.end());
  return list;
}

}  // namespace warpline
