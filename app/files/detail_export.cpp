#include "app/files/detail_export.h"

#include <algorithm>

namespace warpline {
namespace {

SqlValue rowNumber(RowId row) { return row == RowId::None ? SqlValue() : std::int64_t{indexOf(row)}; }

SqlValue textUnlessEmpty(std::string_view text) { return text.empty() ? SqlValue() : text; }

/// A PyTorch trace does not say whose a context is, and an export must, since correlation ids count within a process.
std::vector<RowId> processesOfRows(const Trace& trace) {
  std::vector<RowId> processes;
  for (const Row& row : trace.rows()) processes.push_back(row.kind == RowKind::Context ? row.process : RowId::None);
  for (const Lane lane : trace.storedLanes()) {
    const Row& row = trace.row(lane.row());
    if (!infoOf(row.kind).isLaunched) continue;
    RowId& process = processes[indexOf(row.parent)];
    for (std::uint32_t i = 0; i < lane.size() && process == RowId::None; ++i) {
      if (const EventId call = trace.callOf(lane.eventAt(i)); call != EventId::None)
        process = trace.row(trace.rowOf(call)).process;
    }
  }
  return processes;
}

/// The builder finds these anew in what it is given, or they are about how the source was opened.
bool isFoundAnew(Problem problem) {
  using enum Problem;
  return std::ranges::count(std::array{PartialLoad, NoKernels, UnlinkedKernels, ClockOffset, OpaqueGraphs, UnknownGpu,
                                       OverlongKernel, OnlyInExport},
                            problem) > 0;
}

}  // namespace

void DetailExport::add(const ScopedEvents& events, std::int64_t file, const ClockMap& clock) {
  file_ = file;
  clock_ = clock;
  writeRows(events.trace());
  writeWorkDetails(events);
  writeOtherEvents(events);
  writeCounters(events);
  writeKernelSamples(events);
  writeNotices(events.trace());
}

void DetailExport::insert(const DetailTable& table, std::vector<SqlValue> values) {
  const auto [entry, isNew] = tables_.try_emplace(table.name);
  if (isNew) entry->second = database_.create(table.name, "file " + std::string(table.columns));
  values.insert(values.begin(), file_);
  database_.insert(entry->second, values);
}

void DetailExport::writeRows(const Trace& trace) {
  const std::vector<RowId> processes = processesOfRows(trace);
  std::vector<bool> isShown(trace.rows().size());
  for (std::size_t i = 0; i < trace.rows().size(); ++i) {
    for (const RowId child : trace.children(idAt<RowId>(i))) isShown[indexOf(child)] = true;
  }
  for (std::size_t i = 1; i < trace.rows().size(); ++i) {
    const auto id = idAt<RowId>(i);
    const Row& row = trace.row(id);
    const bool isCounter = row.kind == RowKind::Counter;
    insert(
        kRowTable,
        {rowNumber(id), rowNumber(row.parent), infoOf(row.kind).key, row.number,
         textUnlessEmpty(trace.fullName(row.label)), rowNumber(processes[i]), std::int64_t{indexOf(row.streamKind)},
         isCounter ? std::int64_t{indexOf(trace.counterOf(id).unit())} : SqlValue(), std::int64_t{isShown[i] ? 1 : 0}});
  }
  for (const Lane lane : trace.storedLanes()) insert(kLaneTable, {std::int64_t{lane.offset()}, rowNumber(lane.row())});
  for (const Gpu& gpu : trace.gpus()) {
    std::vector<SqlValue> values{rowNumber(gpu.row), gpu.memoryBytes};
    for (const std::int32_t* limit : limitsOfGpu(gpu)) values.emplace_back(std::int64_t{*limit});
    insert(kGpuLimitTable, std::move(values));
  }
}

void DetailExport::writeLaunch(const Trace& trace, const Event& event) {
  const Launch& launch = trace.launchOf(event);
  std::vector<SqlValue> values{std::int64_t{indexOf(event.id)}, textUnlessEmpty(trace.fullName(launch.definition))};
  for (const std::int32_t* number : numbersOfLaunch(launch)) values.emplace_back(std::int64_t{*number});
  insert(kLaunchTable, std::move(values));
}

void DetailExport::writeWorkDetails(const ScopedEvents& events) {
  const Trace& trace = events.trace();
  events.forEach(RowKind::Stream, job_, [&](RowId /*row*/, const Event& work) {
    const EventKind kind = trace.kindOf(work.name);
    if (kind == EventKind::Kernel) {
      const Launch& launch = trace.launchOf(work);
      if (launch.definition != NameId::None || launch.maxActiveClusters != 0 || launch.localPoolKibibytes != 0)
        writeLaunch(trace, work);
    } else if (isTransfer(kind)) {
      const Transfer& copy = trace.transferOf(work);
      if (copy.sourceGpu != kUnknown || copy.targetGpu != kUnknown)
        insert(kPeerCopyTable,
               {std::int64_t{indexOf(work.id)}, std::int64_t{copy.sourceGpu}, std::int64_t{copy.targetGpu}});
    }
  });
}

void DetailExport::writeOtherEvents(const ScopedEvents& events) {
  const Trace& trace = events.trace();
  for (const auto& rowAndKind : kOtherEventKinds) {
    const EventKind kind = rowAndKind.second;
    events.forEach(rowAndKind.first, job_, [&](RowId /*row*/, const Event& event) {
      if (trace.kindOf(event.name) != kind) return;
      const EventId call = trace.callOf(event.id);
      std::vector<SqlValue> values{clock_.toShared(event.start).ns,
                                   event.duration.ns,
                                   std::int64_t{indexOf(event.id)},
                                   trace.fullName(event.name),
                                   kind == EventKind::Graph ? std::int64_t{event.detail} : SqlValue(),
                                   call != EventId::None ? std::int64_t{trace.detailOf(call)} : SqlValue()};
      if (kind == EventKind::Wait) {
        const Wait& wait = trace.waitOf(event);
        values.insert(values.end(), {wait.stream, wait.event, wait.awaitedStream, wait.record});
      } else {
        values.insert(values.end(), 4, SqlValue());
      }
      insert(kOtherEventTable, std::move(values));
      if (kind == EventKind::MeasuredLaunch) writeLaunch(trace, event);
    });
  }
}

void DetailExport::writeCounters(const ScopedEvents& events) {
  const Trace& trace = events.trace();
  const TimeRange time = events.time();
  // A scope of ranges or rows says nothing of the counters, except when.
  const std::vector<TimeRange>& windows = events.windows();
  if (windows.empty()) return;
  const TimeRange during = TimeRange{windows.front().start, windows.back().end}.clippedTo(time);
  for (std::size_t row = 0; row < trace.rows().size(); ++row) {
    if (trace.rows()[row].kind != RowKind::Counter) continue;
    const Counter counter = trace.counterOf(idAt<RowId>(row));
    // The last sample before the scope gives the value that the scope starts with.
    const std::uint32_t first = std::max(counter.firstFrom(during.start), 1U) - 1;
    for (std::uint32_t i = first; i < counter.size() && counter.time(i) < during.end; ++i) {
      job_.poll(i);
      insert(kSampleTable, {rowNumber(idAt<RowId>(row)), clock_.toShared(std::max(counter.time(i), during.start)).ns,
                            counter.value(i)});
    }
  }
  for (const Allocation& block : trace.allocations()) {
    if (block.span.start >= during.end || block.span.end < during.start) continue;
    const bool isFreed = block.span.end != kAllTime.end;
    insert(kAllocationTable, {rowNumber(block.counter), rowNumber(block.owner), clock_.toShared(block.span.start).ns,
                              isFreed ? clock_.toShared(block.span.end).ns : SqlValue(), block.bytes,
                              block.stack == NameId::None ? SqlValue() : SqlValue(trace.fullName(block.stack))});
  }
}

/// Samples have no time, so a kernel of the scope takes all of its own along.
void DetailExport::writeKernelSamples(const ScopedEvents& events) {
  const Trace& trace = events.trace();
  if (trace.kernelSamples().empty()) return;
  std::vector<bool> isInScope(trace.nameCount());
  events.forEach(RowKind::Stream, job_,
                 [&](RowId /*row*/, const Event& work) { isInScope[indexOf(work.name)] = true; });
  for (const KernelSample& sample : trace.kernelSamples()) {
    if (!isInScope[indexOf(sample.kernel)]) continue;
    insert(kKernelSampleTable, {trace.fullName(sample.kernel), textUnlessEmpty(trace.fullName(sample.cause)),
                                textUnlessEmpty(trace.fullName(sample.waiting)), trace.fullName(sample.reason),
                                kInstructionKeys.at(indexOf(sample.instruction)), sample.count});
  }
}

void DetailExport::writeNotices(const Trace& trace) {
  for (const Diagnostic& diagnostic : trace.diagnostics()) {
    if (isFoundAnew(diagnostic.problem)) continue;
    for (std::size_t i = 0; i < Diagnostic::kExamples && (i == 0 || diagnostic.examples.at(i) != NameId::None); ++i)
      insert(kNoticeTable, {infoOf(diagnostic.problem).code, i == 0 ? static_cast<std::int64_t>(diagnostic.count) : 0,
                            textUnlessEmpty(trace.fullName(diagnostic.examples.at(i)))});
  }
}

}  // namespace warpline
