#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "importers/sqlite/database.h"
#include "timeline/store/trace_builder.h"

// What the importers of Nsight Systems' and nvprof's databases have in common.

namespace warpline {

static_assert(SqlRow::kNull == kMissingTime.ns, "a NULL time passes to the builder as it is");

/// Like Database::scan(), with the columns `start` and `end` in front. A table that lacks either is reported instead.
void scanEvents(TableSource& database, TraceBuilder& builder, std::string_view table, std::string_view columns,
                const std::function<void(const SqlRow&)>& visit);

/// An event with the times of a row from scanEvents().
[[nodiscard]] inline RawEvent eventOf(const SqlRow& row, NameId name, std::int64_t correlation = 0) {
  return {.start = {row[0]}, .end = {row[1]}, .name = name, .correlation = static_cast<std::uint32_t>(correlation)};
}

/// The columns that launchOf() reads, which both formats name alike.
inline constexpr std::string_view kLaunchColumns =
    "gridX gridY gridZ blockX blockY blockZ registersPerThread staticSharedMemory dynamicSharedMemory "
    "sharedMemoryExecuted localMemoryPerThread clusterX clusterY clusterZ maxActiveClusters";

[[nodiscard]] Launch launchOf(const SqlRow& row, std::size_t firstColumn);

/// Adds a launch that counters measured to the context of its stream, with the times of a row from scanEvents().
void addMeasuredLaunch(TraceBuilder& builder, const SqlRow& row, RowId stream, const Launch& launch,
                       std::string_view packedMetrics);

/// The columns that describeGpu() reads, in either format's spelling.
inline constexpr std::string_view kGpuColumns =
    "computeMajor|computeCapabilityMajor computeMinor|computeCapabilityMinor smCount|numMultiprocessors "
    "threadsPerWarp|numThreadsPerWarp maxWarpsPerSm|maxWarpsPerMultiprocessor "
    "maxBlocksPerSm|maxBlocksPerMultiprocessor "
    "maxRegistersPerSm|maxRegistersPerMultiprocessor maxRegistersPerBlock "
    "maxShmemPerSm|maxSharedMemoryPerMultiprocessor "
    "maxShmemPerBlockOptin totalMemory|globalMemorySize";

void describeGpu(Gpu& gpu, const SqlRow& row, std::size_t firstColumn);

/// A failed call's status, as its attribute.
[[nodiscard]] std::string packedStatus(std::int64_t status);
[[nodiscard]] AttributeSetId statusAttribute(TraceBuilder& builder, std::int64_t status);

/// Reports the tables that have rows and were not scanned, but for those whose names start with one of `bookkeeping`.
void reportUnreadTables(Database& database, TraceBuilder& builder, std::span<const std::string_view> bookkeeping);

}  // namespace warpline
