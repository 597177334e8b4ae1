#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "timeline/model/event.h"

namespace warpline {

/// Siblings of different kinds are shown in this order.
enum class RowKind : std::uint8_t {
  Root,
  Gpu,
  Process,
  Context,
  Stream,
  MeasuredLaunches,
  Waits,
  Faults,
  MirroredRanges,
  Thread,
  Running,
  Ranges,
  Marks,
  Python,
  Operators,
  Calls,
  Samples,
  OsCalls,
  Overhead,
  Counter,
  Group,
};

/// How the events of a row that overlap are spread over its lanes.
enum class Packing : std::uint8_t {
  /// Each takes the first lane that is free.
  FirstFree,
  /// The lane is the depth of nesting; an event that crosses another goes to extra lanes below.
  Nested,
};

struct RowKindInfo {
  /// Saved views and exports know the kind by this word, so it must not change.
  std::string_view key;
  std::string_view title;
  Packing packing;
  /// Its events may have a launch call.
  bool isLaunched;
};

inline constexpr auto kRowKinds = std::to_array<RowKindInfo>({
    {"root", "", Packing::FirstFree, false},
    {"gpu", "GPU", Packing::FirstFree, false},
    {"process", "Process", Packing::FirstFree, false},
    {"context", "Context", Packing::FirstFree, false},
    {"stream", "Stream", Packing::FirstFree, true},
    {"measured_launches", "Measured launches", Packing::FirstFree, false},
    {"waits", "Waits", Packing::FirstFree, true},
    {"faults", "Unified memory faults", Packing::FirstFree, false},
    {"recorded_ranges", "Recorded ranges", Packing::Nested, false},
    {"thread", "Thread", Packing::Nested, false},
    {"running", "Running", Packing::FirstFree, false},
    {"ranges", "Ranges", Packing::Nested, false},
    {"marks", "Marks", Packing::FirstFree, false},
    {"python", "Python", Packing::Nested, false},
    {"operators", "Operators", Packing::Nested, false},
    {"calls", "CUDA calls", Packing::Nested, false},
    {"samples", "Sampled stacks", Packing::Nested, false},
    {"os_calls", "OS calls", Packing::Nested, false},
    {"overhead", "Profiler overhead", Packing::Nested, false},
    {"counter", "Counter", Packing::FirstFree, false},
    {"group", "Group", Packing::FirstFree, false},
});

[[nodiscard]] constexpr const RowKindInfo& infoOf(RowKind kind) { return kRowKinds.at(indexOf(kind)); }

/// Work in the legacy default stream waits for that of the blocking streams of its context, and they wait for it.
enum class StreamKind : std::uint8_t { Unknown, Blocking, NonBlocking, Legacy };

inline constexpr RowId kRootRow{0};

/// A node of the tree GPU › context › stream, or process › thread › kind of event.
struct Row {
  /// The id that users know it by: the GPU's ordinal, the context or stream id, the pid or tid.
  std::int64_t number = kUnknown;
  /// Of the kernels that ran below this row or, for a process or thread, that it launched.
  Duration kernelTime;
  std::uint32_t kernels = 0;
  /// Stored events and counter samples in and below this row.
  std::uint32_t events = 0;
  /// GPU work of any kind that ran below this row, or that it launched.
  std::uint32_t work = 0;
  RowId parent = RowId::None;
  /// The process that the row belongs to, also for a context and its streams.
  RowId process = RowId::None;
  GpuId gpu = GpuId::None;
  NameId label = NameId::None;
  /// A position in the trace's counters, for a row of that kind.
  std::uint32_t counter = 0;
  IndexRange children;
  IndexRange lanes;
  RowKind kind = RowKind::Root;
  /// `lanes` counts among the derived lanes.
  bool hasDerivedLanes = false;
  /// A thread or process that launched work, or opened ranges or operators.
  bool isActive = false;
  StreamKind streamKind = StreamKind::Unknown;
  std::array<std::uint8_t, 4> padding{};
};

/// A GPU as the file describes it; a limit that it does not give is 0.
struct Gpu {
  std::int64_t memoryBytes = 0;
  RowId row = RowId::None;
  std::int32_t major = 0;
  std::int32_t minor = 0;
  std::int32_t smCount = 0;
  std::int32_t warpSize = 0;
  std::int32_t warpsPerSm = 0;
  std::int32_t blocksPerSm = 0;
  std::int32_t registersPerSm = 0;
  std::int32_t registersPerBlock = 0;
  std::int32_t sharedPerSm = 0;
  std::int32_t sharedPerBlockOptIn = 0;
  /// Not 0 for another maker's GPU, whose "compute capability" means something else.
  std::int32_t isForeign = 0;
};

}  // namespace warpline
