#include "importers/exported/exported_details.h"

#include <algorithm>

namespace warpline {
namespace {

enum RowColumn : std::uint8_t { kRow, kParent, kKind, kNumber, kLabel, kProcessRow, kStreamKind, kUnit, kIsShown };

/// Whether an importer could have made a row of that kind below such a parent. The analyses count on it.
bool mayLieBelow(RowKind kind, RowKind parent) {
  using enum RowKind;
  if (kind == Root) return false;
  if (kind == Gpu || kind == Process) return parent == Root;
  if (kind == Context) return parent == Gpu;
  if (kind == Stream || kind == Waits || kind == MeasuredLaunches) return parent == Context;
  if (kind == Thread) return parent == Process;
  if (kind == Calls) return parent == Thread;
  return parent == Root || parent == Gpu || parent == Context || parent == Stream || parent == Process ||
         parent == Thread || parent == Group;
}

}  // namespace

RawEvent exportedEvent(const SqlRow& row, NameId name, const ExportedArguments& arguments) {
  const bool isTimed = kAllTime.contains({row[kExportedStart]}) && kAllTime.contains({row[kExportedDuration]});
  return {.start = {row[kExportedStart]},
          .end = isTimed ? Time{row[kExportedStart] + row[kExportedDuration]} : kMissingTime,
          .name = name,
          .attributes = arguments.of(row[kExportedId])};
}

ExportedDetails::ExportedDetails(Database& database, std::string condition, TraceBuilder& builder)
    : database_(database), condition_(std::move(condition)), builder_(builder), rows_{{0, kRootRow}} {
  // A context may come before the process that it belongs to.
  for (const bool takesProcesses : {true, false}) {
    scan(kRowTable, [&](const SqlRow& row) {
      if ((row.text(kKind) == infoOf(RowKind::Process).key) != takesProcesses) return;
      if (const RowId made = makeRow(row); made != RowId::None) rows_.emplace(row[kRow], made);
    });
  }
  scan(kLaneTable, [this](const SqlRow& row) { lanes_.emplace(row[0], findRow(row[1])); });
  scan(kGpuLimitTable, [this](const SqlRow& row) {
    const std::optional<RowId> id = findRow(row[0], RowKind::Gpu);
    if (!id) return;
    Gpu& gpu = builder_.rows().describe(*id);
    gpu.memoryBytes = std::max<std::int64_t>(row[1], 0);
    std::size_t column = 2;
    for (std::int32_t* limit : limitsOfGpu(gpu)) *limit = row.small(column++);
  });
  readLaunches();
  scan(kPeerCopyTable, [this](const SqlRow& row) {
    gpusOfCopy_[row[0]] = {static_cast<std::int16_t>(row.small(1, kUnknown)),
                           static_cast<std::int16_t>(row.small(2, kUnknown))};
  });
}

void ExportedDetails::scan(const DetailTable& table, const RowVisitor& visit) {
  database_.scanWhere(table.name, table.columns, condition_, visit);
}

RowId ExportedDetails::findRow(std::int64_t exported) const {
  const auto found = rows_.find(exported);
  return found == rows_.end() ? RowId::None : found->second;
}

std::optional<RowId> ExportedDetails::findRow(std::int64_t exported, RowKind kind) const {
  const RowId row = findRow(exported);
  return row != RowId::None && builder_.rows()[row].kind == kind ? std::optional(row) : std::nullopt;
}

RowId ExportedDetails::makeRow(const SqlRow& row) {
  RowTree& rows = builder_.rows();
  const auto info = std::ranges::find(kRowKinds, row.text(kKind), &RowKindInfo::key);
  const RowId parent = findRow(row[kParent]);
  if (info == kRowKinds.end() || parent == RowId::None) return RowId::None;
  const auto kind = static_cast<RowKind>(info - kRowKinds.begin());
  if (!mayLieBelow(kind, rows[parent].kind)) return RowId::None;
  const std::int64_t number = row.get(kNumber, kUnknown);
  const std::string_view label = row.text(kLabel);
  RowId id = RowId::None;
  if (kind == RowKind::Gpu) {
    id = rows.gpu(number);
  } else if (kind == RowKind::Process) {
    id = rows.process(row[kRow], number);
  } else if (kind == RowKind::Context) {
    id = rows.context(parent, findRow(row[kProcessRow], RowKind::Process).value_or(RowId::None), number);
  } else if (kind == RowKind::Stream) {
    id = rows.stream(parent, number);
    rows[id].streamKind = static_cast<StreamKind>(std::min<int>(row.small(kStreamKind), indexOf(StreamKind::Legacy)));
  } else if (kind == RowKind::Thread) {
    id = rows.thread(parent, number);
  } else if (kind == RowKind::Counter) {
    id = builder_.counter(
        parent, label, static_cast<CounterUnit>(std::min<std::int64_t>(row.small(kUnit), indexOf(CounterUnit::Hertz))));
  } else {
    id = rows.track(parent, kind, label.empty() ? NameId::None : builder_.label(label));
  }
  builder_.setLabel(id, label);
  if (row[kIsShown] == 0) rows.hideIfEmpty(id);
  return id;
}

std::optional<RowId> ExportedDetails::rowOf(std::int64_t event, RowKind kind) const {
  const auto after = lanes_.upper_bound(event);
  const RowId row = after == lanes_.begin() ? RowId::None : std::prev(after)->second;
  return row != RowId::None && builder_.rows()[row].kind == kind ? std::optional(row) : std::nullopt;
}

void ExportedDetails::readLaunches() {
  scan(kLaunchTable, [this](const SqlRow& row) {
    Launch launch;
    if (row.has(1)) launch.definition = builder_.label(row.text(1));
    std::size_t column = 2;
    for (std::int32_t* number : numbersOfLaunch(launch)) *number = row.small(column++, *number);
    launchOfEvent_.emplace_back(row[0], launches_.intern(launch));
  });
  std::ranges::sort(launchOfEvent_);
}

std::optional<Launch> ExportedDetails::launchOf(std::int64_t event) const {
  const auto found = std::ranges::lower_bound(launchOfEvent_, std::pair(event, 0U));
  if (found == launchOfEvent_.end() || found->first != event) return std::nullopt;
  return launches_.values()[found->second];
}

void ExportedDetails::addGpusTo(Transfer& transfer, std::int64_t event) const {
  if (const auto found = gpusOfCopy_.find(event); found != gpusOfCopy_.end())
    std::tie(transfer.sourceGpu, transfer.targetGpu) = found->second;
}

void ExportedDetails::readRest(const ExportedArguments& arguments) {
  scan(kOtherEventTable, [&](const SqlRow& row) { readOtherEvent(row, arguments); });
  readCounters();
  scan(kNoticeTable, [this](const SqlRow& row) {
    for (std::uint32_t i = 0; i < indexOf(Problem::Count); ++i) {
      const auto problem = static_cast<Problem>(i);
      if (infoOf(problem).code == row.text(0)) builder_.report(problem, row.text(2), row.small(1));
    }
  });
}

void ExportedDetails::readOtherEvent(const SqlRow& row, const ExportedArguments& arguments) {
  enum : std::uint8_t { kGraph = kExportedName + 1, kCorrelation, kWait };
  for (const auto& [rowKind, kind] : kOtherEventKinds) {
    const std::optional<RowId> target = rowOf(row[kExportedId], rowKind);
    if (!target) continue;
    RawEvent event = exportedEvent(row, builder_.name(kind, row.text(kExportedName)), arguments);
    event.correlation = static_cast<std::uint32_t>(row.get(kCorrelation, 0));
    if (kind == EventKind::Graph) event.detail = static_cast<std::uint32_t>(row.get(kGraph, 0));
    if (kind == EventKind::Wait) {
      event.detail = builder_.detail(Wait{.stream = row.get(kWait, kUnknown),
                                          .event = row.get(kWait + 1, kUnknown),
                                          .awaitedStream = row.get(kWait + 2, kUnknown),
                                          .record = row.get(kWait + 3, kUnknown)});
    }
    if (kind == EventKind::MeasuredLaunch) {
      Launch launch = launchOf(row[kExportedId]).value_or(Launch());
      launch.name = builder_.name(EventKind::Kernel, row.text(kExportedName));
      launch.gpu = builder_.rows()[*target].gpu;
      event.detail = builder_.detail(launch);
    }
    return builder_.add(*target, event);
  }
  builder_.report(Problem::UnreadableEvent, row.text(kExportedName));
}

void ExportedDetails::readCounters() {
  scan(kSampleTable, [this](const SqlRow& row) {
    if (const std::optional<RowId> counter = findRow(row[0], RowKind::Counter))
      builder_.addSample(*counter, {{row[1]}, row.real(2)});
  });
  scan(kKernelSampleTable, [&](const SqlRow& row) {
    const auto labelAt = [&](std::size_t column) {
      return row.text(column).empty() ? NameId::None : builder_.label(row.text(column));
    };
    builder_.addKernelSample({row.real(5), builder_.name(EventKind::Kernel, row.text(0)), labelAt(1), labelAt(2),
                              labelAt(3), instructionKindOf(row.text(4))});
  });
  // The blocks have been paired already, so each gets an address of its own.
  std::int64_t address = 0;
  scan(kAllocationTable, [&](const SqlRow& row) {
    const std::optional<RowId> counter = findRow(row[0], RowKind::Counter);
    if (!counter || !row.has(2)) return;
    MemoryChange change{.time = {row[2]}, .address = ++address, .bytes = row[4], .counter = *counter};
    change.thread = findRow(row[1], RowKind::Thread).value_or(RowId::None);
    change.process = findRow(row[1], RowKind::Process).value_or(RowId::None);
    if (row.has(5)) change.stack = builder_.label(row.text(5));
    builder_.addMemoryChange(change);
    if (!row.has(3)) return;
    change.time = {row[3]};
    change.bytes = 0;
    builder_.addMemoryChange(change);
  });
}

}  // namespace warpline
