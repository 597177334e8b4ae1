#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "timeline/base/ids.h"

namespace warpline {

/// What can be amiss in a file that still opens. The order is that of the catalog in diagnostic.cpp.
enum class Problem : std::uint32_t {
  PartialLoad,
  CutShort,
  DamagedData,
  UnreadableEvent,
  RepairedEvent,
  BadText,
  LongText,
  NotFinite,
  MissingTime,
  ReversedTime,
  AbsurdTime,
  UnclosedRange,
  UnopenedRange,
  DanglingId,
  IncompleteTable,
  IncompleteRecording,
  RecorderLostData,
  RecorderMessage,
  NoKernels,
  UnlinkedKernels,
  ClockOffset,
  OpaqueGraphs,
  UnknownGpu,
  NotShown,
  OverlongKernel,
  SkippedFile,
  DuplicateFile,
  MissingRanks,
  OnlyInExport,
  UnknownGpuRecords,
  MeasuredLaunches,
  NoTimeline,
  LostKernels,
  MemorySnapshot,
  Count,
};

enum class Severity : std::uint8_t {
  Info,
  /// Data was lost, left out or repaired.
  Warning,
};

struct ProblemInfo {
  Problem problem;
  std::string_view code;
  Severity severity;
  std::string_view message;
};

[[nodiscard]] const ProblemInfo& infoOf(Problem problem);

/// How often a Problem occurred in one trace, with the first few distinct examples.
struct Diagnostic {
  static constexpr std::size_t kExamples = 7;

  std::uint64_t count = 0;
  Problem problem = Problem::Count;
  /// Filled up with NameId::None.
  std::array<NameId, kExamples> examples{};
};

}  // namespace warpline
