#include "timeline/store/store_check.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "timeline/base/text.h"
#include "timeline/model/trace.h"
#include "timeline/store/time_validator.h"

namespace warpline {
namespace {

void demand(bool holds) {
  if (!holds) throw DamagedCache();
}

template <typename Id>
bool isBelow(Id id, std::size_t count) {
  return static_cast<std::size_t>(id) < count;
}

template <typename Id>
bool isNoneOrBelow(Id id, std::size_t count) {
  return id == Id::None || isBelow(id, count);
}

bool liesWithin(IndexRange range, std::size_t count) { return range.first <= range.last && range.last <= count; }

/// Reading a bool that holds any other byte is undefined.
bool isBoolean(const bool& value) {
  std::uint8_t byte = 0;
  std::memcpy(&byte, &value, 1);
  return byte <= 1;
}

bool isSpan(TimeRange span) {
  return kAllTime.start <= span.start && span.start <= span.end && span.end <= kAllTime.end;
}

bool isLength(Duration length) { return length.ns >= 0; }

/// Each step may rely on what those before it have checked.
class StructureCheck {
 public:
  StructureCheck(const TraceColumns& columns, const Job& job)
      : columns_(columns), trace_(columns, nullptr), job_(job) {}

  void run() {
    checkNames();
    checkFacts();
    checkPacking(columns_.stored);
    checkPacking(columns_.derived);
    checkRows();
    checkDetails();
    checkLanes(columns_.stored);
    checkLanes(columns_.derived);
    checkCalls();
    checkKernels();
    checkCounters();
    checkAttributes();
  }

 private:
  [[nodiscard]] bool isName(NameId name) const { return isBelow(name, columns_.names.size()); }
  [[nodiscard]] bool isNameOrNone(NameId name) const { return isNoneOrBelow(name, columns_.names.size()); }
  [[nodiscard]] bool isRow(RowId id, RowKind kind) const {
    return isBelow(id, columns_.rows.size()) && trace_.row(id).kind == kind;
  }
  [[nodiscard]] bool isEvent(EventId id, EventKind kind) const {
    return isBelow(id, trace_.eventCount()) && trace_.kindOf(id) == kind;
  }

  void checkNames() const {
    demand(columns_.nameKinds.size() == columns_.names.size());
    for (const EventKind kind : columns_.nameKinds.all()) demand(kind <= EventKind::Label);
    for (std::size_t i = 0; i < columns_.names.size(); ++i) {
      const NameRecord& name = columns_.names[i];
      demand(std::uint64_t{name.offset} + name.fullLength + name.shortLength <= columns_.nameText.size());
      demand(isValidUtf8(trace_.fullName(idAt<NameId>(i))) && isValidUtf8(trace_.shortName(idAt<NameId>(i))));
      demand(name.traits.call <= CallKind::Other && isBelow(name.traits.kernelClass, kKernelClassKeys.size()) &&
             name.traits.route <= CopyRoute::Unified);
    }
  }

  void checkFacts() const {
    const TraceFacts& facts = trace_.facts();
    demand(isSpan(facts.extent) && isSpan(facts.busiest) && facts.extent.length() <= TimeValidator::kFarthest * 3);
    demand(facts.format.back() == '\0' && isValidUtf8(trace_.format()) && isNameOrNone(facts.host));
    demand(isLength(facts.launchCost) && facts.launchCost < kSecond && kAllTime.contains(Time{facts.shift.ns}));
    for (const Diagnostic& diagnostic : columns_.diagnostics.all()) {
      demand(diagnostic.problem < Problem::Count);
      for (const NameId example : diagnostic.examples) demand(isNameOrNone(example));
      demand(diagnostic.problem != Problem::NoKernels || diagnostic.examples[0] != NameId::None);
    }
  }

  static void checkPacking(const LaneColumns& set) {
    std::uint32_t count = 0;
    for (const LaneRecord& lane : set.lanes.all()) {
      demand(lane.events.first == count && lane.events.last > count && liesWithin(lane.cells, set.cells.size()));
      count = lane.events.last;
    }
    demand(set.events.blocks.size() == (std::size_t{count} + EventBlock::kEvents - 1) / EventBlock::kEvents);
    std::uint64_t end = 0;
    for (const EventBlock& block : set.events.blocks.all()) {
      const std::uint32_t events = std::min(count, EventBlock::kEvents);
      count -= events;
      demand(block.startBytes <= 8 && block.nameBytes <= 4 && block.detailBytes <= 4 && block.sumBytes <= 8);
      demand(block.eventBytes == block.startBytes + block.nameBytes + block.detailBytes + block.sumBytes);
      demand(block.offset == end + block.sumBytes);
      end = block.offset + std::uint64_t{events} * block.eventBytes;
    }
    demand(end == 0 || end + kPackedSlack <= set.events.bytes.size());
  }

  void checkRows() const {
    demand(isRow(kRootRow, RowKind::Root) && trace_.row(kRootRow).parent == RowId::None &&
           trace_.row(kRootRow).gpu == GpuId::None);
    for (std::size_t i = 0; i < columns_.rows.size(); ++i) {
      const Row& row = columns_.rows[i];
      demand(isBelow(row.kind, kRowKinds.size()) && row.streamKind <= StreamKind::Legacy);
      demand(isBoolean(row.hasDerivedLanes) && isBoolean(row.isActive) && isNameOrNone(row.label));
      demand(isLength(row.kernelTime) && (row.process == RowId::None || isRow(row.process, RowKind::Process)));
      demand(liesWithin(row.children, columns_.children.size()));
      for (const RowId child : columns_.children.slice(row.children))
        demand(isBelow(child, columns_.rows.size()) && indexOf(trace_.row(child).parent) == i);
      demand(row.kind != RowKind::Counter || row.counter < columns_.counters.counters.size());
      if (i > 0) checkPlaceOf(idAt<RowId>(i));
      checkLanesOf(idAt<RowId>(i));
    }
    std::vector<RowId> children(columns_.children.all().begin(), columns_.children.all().end());
    std::ranges::sort(children);
    demand(std::ranges::adjacent_find(children) == children.end());
    for (std::size_t i = 0; i < columns_.gpus.size(); ++i)
      demand(isRow(columns_.gpus[i].row, RowKind::Gpu) && indexOf(trace_.row(columns_.gpus[i].row).gpu) == i);
  }

  void checkPlaceOf(RowId id) const {
    // Readers walk the tree by recursion. A real one has five levels.
    constexpr int kMostLevels = 16;
    const Row& row = trace_.row(id);
    demand(row.parent < id && row.kind != RowKind::Root);
    int level = 0;
    for (RowId above = id; above != kRootRow; above = trace_.row(above).parent) demand(++level < kMostLevels);
    const Row& parent = trace_.row(row.parent);
    demand(row.kind == RowKind::Gpu ? isBelow(row.gpu, columns_.gpus.size()) : row.gpu == parent.gpu);
    if (row.kind == RowKind::Gpu || row.kind == RowKind::Process) demand(row.parent == kRootRow);
    if (row.kind == RowKind::Context) demand(parent.kind == RowKind::Gpu);
    if (row.kind == RowKind::Stream || row.kind == RowKind::MeasuredLaunches) demand(parent.kind == RowKind::Context);
    if (row.kind == RowKind::Thread) demand(parent.kind == RowKind::Process);
  }

  void checkLanesOf(RowId id) const {
    const Row& row = trace_.row(id);
    const Column<LaneRecord>& lanes = (row.hasDerivedLanes ? columns_.derived : columns_.stored).lanes;
    demand(liesWithin(row.lanes, lanes.size()) && (!row.hasDerivedLanes || row.kind == RowKind::Context));
    // A context with one stream shows the lanes of that stream.
    for (const LaneRecord& lane : lanes.slice(row.lanes))
      demand(lane.row == id || (isRow(lane.row, RowKind::Stream) && trace_.row(lane.row).parent == id));
  }

  void checkDetails() const {
    demand(columns_.launchCounts.size() == columns_.launches.size());
    for (const Launch& launch : columns_.launches.all())
      demand(isName(launch.name) && isNameOrNone(launch.definition) && isBelow(launch.gpu, columns_.gpus.size()));
    for (const Transfer& transfer : columns_.transfers.all())
      demand(isBelow(transfer.source, kMemoryKindNames.size()) && isBelow(transfer.target, kMemoryKindNames.size()));
    for (const Allocation& block : columns_.allocations.all()) {
      demand(isSpan(block.span) && isRow(block.counter, RowKind::Counter));
      demand(isNoneOrBelow(block.owner, columns_.rows.size()) && isNameOrNone(block.stack));
    }
    demand(std::ranges::is_sorted(columns_.allocations.all(), {},
                                  [](const Allocation& block) { return block.span.start; }));
    for (const KernelSample& sample : columns_.kernelSamples.all()) {
      demand(isName(sample.kernel) && isNameOrNone(sample.cause) && isNameOrNone(sample.waiting) &&
             isNameOrNone(sample.reason));
      demand(isBelow(sample.instruction, kInstructionKeys.size()) && std::isfinite(sample.count) && sample.count >= 0);
    }
  }

  void checkLanes(const LaneColumns& set) const {
    const TimeRange extent = trace_.facts().extent;
    std::uint64_t sum = 0;
    for (std::uint32_t number = 0; number < set.lanes.size(); ++number) {
      const Lane lane(set, number);
      demand(isBelow(lane.row(), columns_.rows.size()));
      const Row& row = trace_.row(lane.row());
      demand(row.hasDerivedLanes == set.isDerived && row.lanes.first <= number && number < row.lanes.last);
      const bool isLaunched = lane.offset() < columns_.calls.size();
      demand(set.isDerived || (infoOf(row.kind).isLaunched == isLaunched &&
                               (!isLaunched || lane.offset() + lane.size() <= columns_.calls.size())));
      const EventSlice events = lane.all();
      Time free = extent.start;
      for (std::uint32_t i = 0; i < events.size(); ++i) {
        job_.poll(i);
        const Event event = events[i].as(lane.eventAt(i));
        demand(free <= event.start && event.start <= extent.end && isLength(event.duration));
        demand(event.duration <= extent.end - event.start && events[i].sumBefore() == sum && isName(event.name));
        free = event.end();
        sum += static_cast<std::uint64_t>(event.duration.ns);
        demand(set.isDerived ? isBelow(event.id, columns_.calls.size()) && trace_.nameOf(event.id) == event.name
                             : suitsRow(event, row));
      }
      checkCells(lane, set.cells.slice(set.lanes[number].cells));
    }
    for (std::uint32_t first = 0; first < set.eventCount(); first += EventBlock::kEvents) {
      // A search takes the least start of a block for its first, where the block holds only one lane.
      const EventSlice block =
          set.events.slice({first, first + std::min(EventBlock::kEvents, set.eventCount() - first)});
      Time least = kAllTime.end;
      for (std::uint32_t i = 0; i < block.size(); ++i) least = std::min(least, block[i].start());
      demand(least == set.events.blocks[first / EventBlock::kEvents].leastStart);
    }
  }

  [[nodiscard]] bool suitsRow(const Event& event, const Row& row) const {
    const EventKind kind = trace_.kindOf(event.name);
    if (isGpuWork(kind) != (row.kind == RowKind::Stream) || (kind == EventKind::Wait) != (row.kind == RowKind::Waits) ||
        (kind == EventKind::MeasuredLaunch) != (row.kind == RowKind::MeasuredLaunches) || kind == EventKind::Label)
      return false;
    if (hasLaunch(kind) && event.detail >= columns_.launches.size()) return false;
    if (kind == EventKind::Kernel) return trace_.launchOf(event).name == event.name;
    if (isTransfer(kind)) return event.detail < columns_.transfers.size();
    return kind != EventKind::Wait || event.detail < columns_.waits.size();
  }

  void checkCells(const Lane& lane, std::span<const IndexCell> cells) const {
    for (const IndexCell& cell : cells) {
      const auto level = static_cast<int>(cell.level);
      demand(level <= IndexCell::kTopLevel && kAllTime.contains(cell.start) &&
             bucketStart(cell.start, level) == cell.start);
      demand(!cell.events.empty() && cell.events == lane.startingIn({cell.start, cell.start + bucketLength(level)}));
      demand(isNameOrNone(cell.leader) && isNameOrNone(cell.runnerUp));
    }
    demand(std::ranges::is_sorted(cells, {}, [](const IndexCell& cell) { return std::pair(+cell.level, cell.start); }));
  }

  void checkCalls() const {
    demand(columns_.calls.size() <= trace_.eventCount());
    const std::span<const EventId> calls = columns_.calls.all();
    for (const EventId call : calls)
      demand(call == EventId::None || (indexOf(call) >= calls.size() && isEvent(call, EventKind::Call)));
    demand(columns_.launched.size() + std::ranges::count(calls, EventId::None) == calls.size());
    std::optional<std::pair<EventId, EventId>> before;
    for (const EventId id : columns_.launched.all()) {
      const std::pair link(trace_.callOf(id), id);
      demand(link.first != EventId::None && before < link);
      before = link;
    }
  }

  void checkKernels() const {
    std::vector<std::uint32_t> counts(columns_.launches.size());
    const EventSlice work = columns_.stored.events.slice({0, static_cast<std::uint32_t>(columns_.calls.size())});
    std::size_t total = 0;
    for (std::uint32_t i = 0; i < work.size(); ++i) {
      if (trace_.kindOf(work[i].name()) != EventKind::Kernel) continue;
      ++counts[work[i].detail()];
      ++total;
    }
    demand(std::ranges::equal(counts, columns_.launchCounts.all()));
    demand(columns_.kernelsByStart.size() == total && columns_.kernelsByName.size() == total);
    demand(static_cast<std::size_t>(trace_.facts().totals.kernels) == total);
    checkKernelList(columns_.kernelsByStart.all(), NameId::None);
    IndexRange listed;
    std::optional<NameId> before;
    for (const KernelRecord& kernel : columns_.kernels.all()) {
      demand(kernel.events.first == listed.last && !kernel.events.empty() && liesWithin(kernel.events, total));
      demand(before < kernel.name && isName(kernel.name) && isEvent(kernel.medianEvent, EventKind::Kernel));
      checkKernelList(columns_.kernelsByName.slice(kernel.events), kernel.name);
      const DurationSummary& times = kernel.durations;
      demand(times.count == kernel.events.size() && times.longestEvent.trace == TraceId{} &&
             isEvent(times.longestEvent.event, EventKind::Kernel) && isLength(times.total));
      for (const Duration one :
           {times.shortest, times.longest, times.lowMedian, times.highMedian, times.p95, times.p99})
        demand(isLength(one) && one <= trace_.facts().extent.length());
      listed = kernel.events;
      before = kernel.name;
    }
    demand(listed.last == total);
  }

  /// The kernels must be different and in order of their starts, and have `name` unless that is NameId::None.
  void checkKernelList(std::span<const EventId> kernels, NameId name) const {
    std::vector<bool> isListed(name == NameId::None ? columns_.calls.size() : 0);
    Time before = kAllTime.start;
    for (const EventId id : kernels) {
      job_.poll(indexOf(id));
      demand(isEvent(id, EventKind::Kernel));
      const Event kernel = trace_.event(id);
      demand(before <= kernel.start && (name == NameId::None ? !isListed[indexOf(id)] : kernel.name == name));
      if (name == NameId::None) isListed[indexOf(id)] = true;
      before = kernel.start;
    }
  }

  void checkCounters() const {
    const CounterColumns& all = columns_.counters;
    demand(all.times.size() == all.values.size());
    for (const CounterRecord& counter : all.counters.all()) {
      demand(liesWithin(counter.samples, all.times.size()) && liesWithin(counter.spans, all.spans.size()));
      std::uint32_t spans = 0;
      for (std::uint32_t level = counter.samples.size() / Counter::kFanOut; level > 0; level /= Counter::kFanOut)
        spans += level;
      demand(counter.spans.size() == spans && counter.unit <= CounterUnit::Hertz);
      demand(std::ranges::is_sorted(all.times.slice(counter.samples)));
    }
    const TimeRange extent = trace_.facts().extent;
    for (const Time time : all.times.all()) demand(extent.start <= time && time <= extent.end);
    for (const double value : all.values.all()) demand(std::isfinite(value));
  }

  void checkAttributes() const {
    const AttributeColumns& all = columns_.attributes;
    for (const AttributeKey& key : all.keys.all()) demand(isName(key.name));
    for (std::size_t i = 0; i < all.values.size(); ++i) {
      const AttributeRecord& record = all.values[i];
      const auto type = static_cast<AttributeType>(record.type);
      demand(isBelow(record.key, all.keys.size()) && type <= AttributeType::Stack);
      if (type < AttributeType::Text) continue;
      demand(record.value <= all.text.size() && record.length <= all.text.size() - record.value);
      demand(isValidUtf8(trace_.attributes()[idAt<AttributeId>(i)].text));
    }
    std::vector<bool> startsSet(all.sets.size());
    for (std::size_t at = 0; at < all.sets.size(); at += std::size_t{1} + all.sets[at]) {
      startsSet[at] = true;
      demand(all.sets[at] < all.sets.size() - at);
      for (const std::uint32_t id : all.sets.slice(at + 1, all.sets[at])) demand(id < all.values.size());
    }
    for (const AttributeSetId set : all.setOfEvent.all())
      demand(set == AttributeSetId::None || (isBelow(set, startsSet.size()) && startsSet[indexOf(set)]));
    std::uint32_t end = 0;
    for (const AttributeRun& run : all.runs.all()) {
      demand(end <= run.events.first && !run.events.empty() && liesWithin(run.events, trace_.eventCount()));
      demand(std::size_t{run.offset} + run.events.size() <= all.setOfEvent.size());
      end = run.events.last;
    }
  }

  const TraceColumns& columns_;
  const Trace trace_;
  const Job& job_;
};

}  // namespace

void checkStructure(const TraceColumns& columns, const Job& job) { StructureCheck(columns, job).run(); }

}  // namespace warpline
