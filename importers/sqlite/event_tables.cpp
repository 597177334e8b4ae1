#include "importers/sqlite/event_tables.h"

#include <algorithm>

#include "importers/common/cuda_names.h"
#include "timeline/base/units.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

void scanEvents(TableSource& database, TraceBuilder& builder, std::string_view table, std::string_view columns,
                const std::function<void(const SqlRow&)>& visit) {
  if (database.has(table, "start") && database.has(table, "end")) {
    database.scan(table, "start end " + std::string(columns), visit);
  } else {
    database.scan(table, "start", [&](const SqlRow& /*row*/) { builder.report(Problem::IncompleteTable, table); });
  }
}

Launch launchOf(const SqlRow& row, std::size_t firstColumn) {
  std::size_t column = firstColumn;
  const auto next = [&](std::int32_t fallback) { return row.small(column++, fallback); };
  Launch launch;
  launch.grid = {next(0), next(1), next(1)};
  launch.block = {next(0), next(1), next(1)};
  launch.registers = next(kUnknown);
  const std::int32_t staticBytes = next(kUnknown);
  launch.dynamicSharedBytes = next(kUnknown);
  launch.sharedBytes = totalSharedBytes(staticBytes, launch.dynamicSharedBytes);
  launch.carveOutBytes = next(kUnknown);
  launch.localBytes = next(kUnknown);
  launch.cluster = {next(0), next(0), next(0)};
  launch.maxActiveClusters = next(0);
  return launch;
}

void addMeasuredLaunch(TraceBuilder& builder, const SqlRow& row, RowId stream, const Launch& launch,
                       std::string_view packedMetrics) {
  RawEvent event = eventOf(row, builder.name(EventKind::MeasuredLaunch, builder.text(launch.name)));
  event.detail = builder.detail(launch);
  event.attributes = builder.attributes(packedMetrics);
  builder.add(builder.rows().track(builder.rows()[stream].parent, RowKind::MeasuredLaunches), event);
  builder.report(Problem::MeasuredLaunches);
}

void describeGpu(Gpu& gpu, const SqlRow& row, std::size_t firstColumn) {
  std::size_t column = firstColumn;
  for (std::int32_t* limit :
       {&gpu.major, &gpu.minor, &gpu.smCount, &gpu.warpSize, &gpu.warpsPerSm, &gpu.blocksPerSm, &gpu.registersPerSm,
        &gpu.registersPerBlock, &gpu.sharedPerSm, &gpu.sharedPerBlockOptIn}) {
    *limit = row.small(column++, *limit);
  }
  gpu.memoryBytes = row.get(column, gpu.memoryBytes);
}

std::string packedStatus(std::int64_t status) {
  std::string packed;
  if (status != 0 && status != SqlRow::kNull) appendAttribute(packed, "Returned", status);
  return packed;
}

AttributeSetId statusAttribute(TraceBuilder& builder, std::int64_t status) {
  return status == 0 ? AttributeSetId::None : builder.attributes(packedStatus(status));
}

void reportUnreadTables(Database& database, TraceBuilder& builder, std::span<const std::string_view> bookkeeping) {
  // Counting reads the whole table.
  if (database.isLimited()) return;
  for (const std::string& table : database.tables()) {
    const auto leads = [&](std::string_view start) { return table.starts_with(start); };
    if (database.wasScanned(table) || table.starts_with("sqlite_") || std::ranges::any_of(bookkeeping, leads)) continue;
    const std::int64_t rows = database.countRows(table);
    if (rows > 0)
      builder.report(Problem::NotShown, table + " (" + formatCount(rows, "row") + ")",
                     static_cast<std::uint64_t>(rows));
  }
}

}  // namespace warpline
