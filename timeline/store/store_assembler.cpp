#include "timeline/store/store_assembler.h"

#include <future>

#include "timeline/base/stable_sort.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/model/lost_launches.h"
#include "timeline/store/call_links.h"
#include "timeline/store/content_id.h"
#include "timeline/store/derived_lanes.h"
#include "timeline/store/kernel_lists.h"
#include "timeline/store/plausibility.h"
#include "timeline/store/store_file.h"

namespace warpline {
namespace {

std::size_t checkedCount(std::size_t count) {
  if (count < std::numeric_limits<std::uint32_t>::max() - 1) return count;
  throw InputError("The trace has more than four billion events.", "Record a shorter stretch of the program.");
}

std::string_view whyNoKernels(const Trace& draft) {
  bool hasCalls = false;
  for (const EventKind kind : draft.nameKinds()) {
    if (kind == EventKind::Graph)
      return "Its graphs were recorded whole; leave out --graphs whole, or give nsys --cuda-graph-trace=node.";
    if (kind == EventKind::MeasuredLaunch) return "It has only the counters of kernels: see warpline counters.";
    hasCalls = hasCalls || kind == EventKind::Call;
  }
  if (hasCalls) {
    return "CUDA calls were recorded. Either none launched a kernel, or the profiler is older than the GPU or its "
           "driver, or the program ended before the GPU's records were flushed.";
  }
  return "No CUDA calls were recorded either. The program may not have used the GPU while it was recorded, or GPU "
         "tracing was off: nsys needs -t cuda, and PyTorch needs ProfilerActivity.CUDA.";
}

}  // namespace

StoreAssembler::StoreAssembler(TraceBuilder& builder, Job& job)
    : builder_(builder),
      job_(job),
      validator_(std::move(builder.sampledStarts_)),
      stored_(LaneStore::Kind::Stored),
      counters_(checkedCount(builder.samples_.total())) {}

void StoreAssembler::write(const Path& store) {
  job_.beginStage("Sorting events", 0.3);
  builder_.names_.separateShortNames();
  findExtent();
  if (!builder_.load_.isWhole()) limitToPart();
  layOutEvents();
  // Closing the spool now spares the disk from writing out what is still waiting of it.
  builder_.events_ = RowSpool<RawEvent>();
  layOutCounters();
  exposeTables();

  // The index needs only the lanes, so it is built beside everything else.
  job_.beginStage("Indexing", 0.65);
  const std::size_t nameCount = builder_.names_.size();
  auto indexing = std::async(std::launch::async, [&] { return stored_.indexLanes(nameCount, job_); });
  const CallLinks links(columns_, correlations_.span(), !builder_.format_.namesProcesses, job_);
  correlations_ = {};
  links.expose(columns_);
  job_.report(0.25);
  const Trace draft(columns_, nullptr);
  creditWork(draft);
  const KernelLists kernels(draft, job_);
  kernels.expose(columns_);
  job_.report(0.6);
  deriveContextLanes(draft);
  stored_.adoptIndex(indexing.get());

  TraceFacts& facts = builder_.facts_;
  facts.totals = kernels.totals();
  facts.busiest = kernels.busiest().empty() ? facts.extent.clippedTo(builder_.load_.time) : kernels.busiest();
  builder_.rows_.arrange();
  diagnose(Trace(columns_, nullptr));
  exposeTables();
  job_.beginStage("Saving", 1);
  writeStore(columns_, store, job_);
}

std::optional<Problem> StoreAssembler::check(const RawEvent& event) const {
  const bool isInstant = event.start == event.end && builder_.names_.kindOf(event.name) == EventKind::Mark;
  return isInstant ? validator_.checkInstant(event.start) : validator_.check(event.start, event.end);
}

void StoreAssembler::findExtent() {
  TimeRange extent{kAllTime.end, kAllTime.start};
  ContentId content;
  for (std::size_t row = 0; row < builder_.rows_.size(); ++row) {
    builder_.events_.read(idAt<RowId>(row), [&](std::span<const RawEvent> events) {
      job_.throwIfCanceled();
      for (const RawEvent& event : events) {
        if (!validator_.isPlain(event.start, event.end) && check(event)) continue;
        extent = extent.joinedWith({event.start, std::max(event.start, event.end)});
        content.add({event.start, event.end}, builder_.names_.kindOf(event.name) == EventKind::Kernel);
      }
    });
    builder_.samples_.read(idAt<RowId>(row), [&](std::span<const Sample> samples) {
      for (const Sample& sample : samples) {
        if (!validator_.checkInstant(sample.time)) extent = extent.joinedWith({sample.time, sample.time});
      }
    });
  }
  if (extent.end < extent.start) extent = {};
  TraceFacts& facts = builder_.facts_;
  shift_ = {builder_.origin_.value_or(builder_.format_.keepsTimes ? Time{} : extent.start).ns};
  if (facts.hasWallClock != 0) facts.wallClockOrigin += shift_.ns;
  facts.shift = shift_;
  facts.contentId = content.value();
  lastTime_ = extent.end;
  facts.extent = {extent.start - shift_, extent.end - shift_};
}

void StoreAssembler::limitToPart() {
  LoadOptions options = builder_.load_;
  const TimeRange extent = builder_.facts_.extent;
  const TimeRange time = options.time.clippedTo({extent.start, extent.end + Duration{1}});
  if (time.empty()) {
    throw InputError("Nothing lies in the time to load.",
                     "The trace runs from " + formatTime(extent.start) + " to " + formatTime(extent.end) + ".");
  }
  builder_.report(Problem::PartialLoad, options.describe());
  options.time = {time.start + shift_, time.end + shift_};
  filter_.emplace(builder_.rows_, builder_.events_, options, !builder_.format_.namesProcesses, job_);
}

void StoreAssembler::layOutEvents() {
  std::vector<RowId> order;
  std::size_t launchedCount = 0;
  for (const bool isLaunched : {true, false}) {
    for (std::size_t i = 0; i < builder_.rows_.size(); ++i) {
      const auto id = idAt<RowId>(i);
      if (builder_.events_.count(id) == 0 || infoOf(builder_.rows_[id].kind).isLaunched != isLaunched) continue;
      order.push_back(id);
      if (isLaunched) launchedCount += builder_.events_.count(id);
    }
  }
  const std::size_t total = checkedCount(builder_.events_.total());
  correlations_ = ScratchArray<std::uint32_t>(launchedCount);
  ScratchArray<RawEvent> events(builder_.events_.largestCount());
  const WaitNames waitNames(builder_.rows_, builder_.events_, builder_.names_, !builder_.format_.namesProcesses);
  for (const RowId id : order) {
    layOutRow(id, events, waitNames);
    job_.report(static_cast<double>(stored_.eventCount()) / static_cast<double>(total));
  }
  stored_.seal();
}

void StoreAssembler::layOutRow(RowId id, ScratchArray<RawEvent>& events, const WaitNames& waitNames) {
  Row& row = builder_.rows_[id];
  const auto report = [this](Problem problem, const RawEvent& event) {
    builder_.report(problem, builder_.text(event.name));
  };
  events.resize(0);
  builder_.events_.read(id, [&](std::span<const RawEvent> raw) {
    job_.throwIfCanceled();
    for (RawEvent event : raw) {
      if (filter_ && !filter_->keeps(id, event)) continue;
      if (const std::optional<Problem> problem =
              validator_.isPlain(event.start, event.end) ? std::nullopt : check(event)) {
        report(*problem, event);
        continue;
      }
      if (event.end == kNeverEnded) {
        report(Problem::UnclosedRange, event);
        event.end = lastTime_;
      }
      if (row.kind == RowKind::Calls) event.detail = event.correlation;
      if (row.kind == RowKind::Waits) event.name = waitNames.of(row, event);
      event.start = event.start - shift_;
      event.end = event.end - shift_;
      events.append(event);
    }
  });
  builder_.events_.release(id);

  row.lanes = stored_.addRow(id, events.span(), infoOf(row.kind).packing, job_);
  row.events = static_cast<std::uint32_t>(events.size());
  attachAttributes(events.span());
  if (!infoOf(row.kind).isLaunched) return;
  for (const std::uint32_t i : stored_.order()) correlations_.append(events[i].correlation);
}

void StoreAssembler::attachAttributes(std::span<const RawEvent> events) {
  const std::size_t first = stored_.eventCount() - events.size();
  for (std::size_t i = 0; i < events.size(); ++i) {
    job_.poll(i);
    const RawEvent& event = events[stored_.order()[i]];
    if (event.attributes != AttributeSetId::None)
      builder_.attributes_.attach(idAt<EventId>(first + i), builder_.names_.kindOf(event.name), event.attributes);
  }
}

void StoreAssembler::layOutCounters() {
  std::erase_if(builder_.memoryChanges_,
                [this](const MemoryChange& change) { return validator_.checkInstant(change.time).has_value(); });
  for (MemoryChange& change : builder_.memoryChanges_) change.time = change.time - shift_;
  allocations_ = pairAllocations(std::move(builder_.memoryChanges_));
  ScratchArray<Sample> samples(builder_.samples_.largestCount());
  for (const auto& counter : builder_.counterUnits_) {
    const RowId id = counter.first;
    Row& row = builder_.rows_[id];
    samples.resize(0);
    builder_.samples_.read(id, [&](std::span<const Sample> raw) {
      if (filter_ && !filter_->keepsRow(id)) return;
      for (const Sample& sample : raw) {
        if (const std::optional<Problem> problem = validator_.checkInstant(sample.time)) {
          builder_.report(*problem, builder_.text(row.label));
        } else {
          samples.append({sample.time - shift_, sample.value});
        }
      }
    });
    builder_.samples_.release(id);
    stableSort(
        samples.span(), [](const Sample& a, const Sample& b) { return a.time < b.time; }, job_);
    std::span<const Sample> kept = samples.span();
    if (filter_) {
      // The last sample before the part gives the value that it starts with.
      const auto from = [&](Time time) { return std::ranges::lower_bound(kept, time - shift_, {}, &Sample::time); };
      kept = {from(filter_->time().start) - (from(filter_->time().start) == kept.begin() ? 0 : 1),
              from(filter_->time().end)};
    }
    row.counter = counters_.add(kept, counter.second);
    row.events = static_cast<std::uint32_t>(kept.size());
  }
}

/// Credits GPU work to its stream and to the calls that launched it.
void StoreAssembler::creditWork(const Trace& draft) {
  RowTree& rows = builder_.rows_;
  std::optional<Lane> callLane;

  for (const Lane lane : draft.storedLanes()) {
    Row& stream = rows[lane.row()];
    if (stream.kind != RowKind::Stream) continue;
    for (std::uint32_t i = 0; i < lane.size(); ++i) {
      job_.poll(i);
      const Event event = draft.event(lane.eventAt(i));
      const auto credit = [&](Row& row) {
        ++row.work;
        if (draft.kindOf(event.name) != EventKind::Kernel) return;
        ++row.kernels;
        row.kernelTime = addSaturating(row.kernelTime, event.duration);
      };
      credit(stream);
      const EventId call = draft.callOf(event.id);
      if (call == EventId::None) continue;
      if (!callLane || indexOf(call) - callLane->offset() >= callLane->size()) callLane = draft.laneOf(call);
      Row& calls = rows[callLane->row()];
      credit(calls);
      if (Row& context = rows[stream.parent]; context.process == RowId::None) context.process = calls.process;
    }
  }
}

void StoreAssembler::deriveContextLanes(const Trace& draft) {
  std::map<RowId, std::vector<LanePart>> contexts;
  for (const Lane lane : draft.storedLanes()) {
    const Row& row = draft.row(lane.row());
    if (row.kind == RowKind::Stream) contexts[row.parent].push_back({lane, {0, lane.size()}});
  }
  // A context with one stream shows that stream's lanes as they are.
  for (auto entry = contexts.begin(); entry != contexts.end();) {
    const std::vector<LanePart>& parts = entry->second;
    if (parts.front().lane.row() == parts.back().lane.row()) {
      builder_.rows_[entry->first].lanes = draft.row(parts.front().lane.row()).lanes;
      entry = contexts.erase(entry);
      continue;
    }

    ++entry;
  }
  derived_.emplace(LaneStore::Kind::Derived);
  for (const auto& [context, parts] : contexts) {
    builder_.rows_[context].lanes = addMergedRow(*derived_, context, parts, job_);
    builder_.rows_[context].hasDerivedLanes = true;
  }
  derived_->finish(draft.nameCount(), job_);
  columns_.derived = derived_->columns();
}

void StoreAssembler::diagnose(const Trace& draft) {
  const Totals& totals = builder_.facts_.totals;
  std::uint64_t onUnknownGpu = 0;
  for (const Gpu& gpu : draft.gpus()) {
    if (gpu.major == 0 || gpu.isForeign != 0) onUnknownGpu += draft.row(gpu.row).kernels;
  }
  const std::span<const EventKind> kinds = draft.nameKinds();
  std::uint64_t graphs = 0;
  if (std::ranges::count(kinds, EventKind::Graph) > 0) {
    const EventSlice work = columns_.stored.events.slice({0, static_cast<std::uint32_t>(columns_.calls.size())});
    for (std::uint32_t i = 0; i < work.size(); ++i)
      graphs += kinds[indexOf(work[i].name())] == EventKind::Graph ? 1 : 0;
  }
  const bool clocksDisagree = hasClockOffset(draft);
  std::vector<std::string> overlong;
  for (const EventId id : overlongKernels(draft))
    overlong.push_back(oneLine(draft.shortName(draft.nameOf(id)), 60) + ": " + formatDuration(draft.durationOf(id)));

  // A part of a trace, as it is loaded or exported, leaves out kernels on purpose.
  const std::size_t lost = filter_ || builder_.facts_.isExport != 0 ? 0 : findLostLaunches(draft).size();
  // Reporting adds names, which `draft` must not see move.
  if (totals.kernels == 0 && !builder_.diagnostics_.contains(Problem::MemorySnapshot))
    builder_.report(Problem::NoKernels, filter_ ? "None lies in the part that was loaded." : whyNoKernels(draft));
  const auto reportAny = [this](Problem problem, auto count) {
    if (count > 0) builder_.report(problem, {}, static_cast<std::uint64_t>(count));
  };
  reportAny(Problem::UnlinkedKernels, totals.kernels - totals.linkedKernels);
  reportAny(Problem::LostKernels, lost);
  reportAny(Problem::OpaqueGraphs, graphs);
  reportAny(Problem::UnknownGpu, onUnknownGpu);
  if (clocksDisagree) builder_.report(Problem::ClockOffset);
  for (const std::string& kernel : overlong) builder_.report(Problem::OverlongKernel, kernel);
  for (const auto& [problem, diagnostic] : builder_.diagnostics_) diagnostics_.push_back(diagnostic);
}

void StoreAssembler::exposeTables() {
  builder_.names_.expose(columns_);
  builder_.rows_.expose(columns_);
  columns_.facts = Column<TraceFacts>({&builder_.facts_, 1});
  columns_.diagnostics = Column<Diagnostic>(diagnostics_);
  columns_.launches = Column<Launch>(builder_.launches_.values());
  columns_.transfers = Column<Transfer>(builder_.transfers_.values());
  columns_.waits = Column<Wait>(builder_.waits_.values());
  columns_.stored = stored_.columns();
  columns_.counters = counters_.columns();
  columns_.allocations = Column<Allocation>(allocations_);
  columns_.kernelSamples = Column<KernelSample>(builder_.kernelSamples_);
  columns_.sharedView = Column<char>(builder_.sharedView_);
  columns_.attributes = builder_.attributes_.columns();
}

}  // namespace warpline
