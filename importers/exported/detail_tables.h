#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "timeline/model/row.h"

// The tables of an exported database that hold what the SQL schema has no place for, so that the database opens as the
// trace that it was made from. The writer and the reader both go by the columns here, in this order. Each table also
// has the column `file` in front.

namespace warpline {

struct DetailTable {
  std::string_view name;
  std::string_view columns;
};

/// The tree of rows. A parent comes before its children.
inline constexpr DetailTable kRowTable{"trace_rows",
                                       "row parent $kind number $label process_row stream_kind counter_unit is_shown"};
/// The events from `first_id` on, up to the next such id, lie on that row.
inline constexpr DetailTable kLaneTable{"trace_lanes", "first_id row"};
inline constexpr DetailTable kGpuLimitTable{
    "gpu_limits",
    "row memory_bytes major minor sms warp_size warps_per_sm blocks_per_sm registers_per_sm registers_per_block "
    "shared_per_sm shared_per_block is_foreign"};
/// For measured launches, and for those kernels of which more is known than the schema holds.
inline constexpr DetailTable kLaunchTable{
    "launch_details",
    "id $definition grid_x grid_y grid_z block_x block_y block_z cluster_x cluster_y cluster_z registers shared_bytes "
    "dynamic_shared_bytes carveout_bytes local_bytes green_context_sms active_clusters local_pool_kib"};
inline constexpr DetailTable kPeerCopyTable{"peer_copies", "id source_gpu target_gpu"};
/// The kind of each follows from its row. The last four columns are a wait's.
inline constexpr DetailTable kOtherEventTable{
    "other_events", "start_ns duration_ns id $name graph correlation stream event awaited_stream record"};
inline constexpr DetailTable kSampleTable{"counter_samples", "row time_ns %value"};
inline constexpr DetailTable kAllocationTable{"allocations", "row owner_row start_ns end_ns bytes $stack"};
inline constexpr DetailTable kKernelSampleTable{"kernel_samples",
                                                "$kernel $cause $waiting $reason $instruction %count"};
/// One row for each example, of which the first has the count.
inline constexpr DetailTable kNoticeTable{"notices", "$code count $example"};

/// The events that `other_events` holds, by the rows that they lie on.
inline constexpr auto kOtherEventKinds = std::to_array<std::pair<RowKind, EventKind>>({
    {RowKind::Stream, EventKind::Graph},
    {RowKind::MeasuredLaunches, EventKind::MeasuredLaunch},
    {RowKind::Waits, EventKind::Wait},
    {RowKind::Faults, EventKind::Fault},
    {RowKind::MirroredRanges, EventKind::MirroredRange},
    {RowKind::Running, EventKind::Running},
    {RowKind::Samples, EventKind::SampledFrame},
    {RowKind::OsCalls, EventKind::OsCall},
    {RowKind::Overhead, EventKind::Overhead},
});

/// The numbers of a launch, in the order of their columns. The table `kernels` has the first fifteen.
template <typename LaunchType>
[[nodiscard]] auto numbersOfLaunch(LaunchType& l) {
  return std::array{&l.grid.x,
                    &l.grid.y,
                    &l.grid.z,
                    &l.block.x,
                    &l.block.y,
                    &l.block.z,
                    &l.cluster.x,
                    &l.cluster.y,
                    &l.cluster.z,
                    &l.registers,
                    &l.sharedBytes,
                    &l.dynamicSharedBytes,
                    &l.carveOutBytes,
                    &l.localBytes,
                    &l.partitionSms,
                    &l.maxActiveClusters,
                    &l.localPoolKibibytes};
}

/// The limits of a GPU, in the order of their columns from `major` on.
template <typename GpuType>
[[nodiscard]] auto limitsOfGpu(GpuType& g) {
  return std::array{&g.major,       &g.minor,          &g.smCount,           &g.warpSize,    &g.warpsPerSm,
                    &g.blocksPerSm, &g.registersPerSm, &g.registersPerBlock, &g.sharedPerSm, &g.sharedPerBlockOptIn,
                    &g.isForeign};
}

}  // namespace warpline
