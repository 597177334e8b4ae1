#pragma once

#include <array>
#include <cstdint>

#include "timeline/model/attributes.h"
#include "timeline/model/counter.h"
#include "timeline/model/diagnostic.h"
#include "timeline/model/duration_summary.h"
#include "timeline/model/lane.h"
#include "timeline/model/row.h"
#include "timeline/names/instruction_kind.h"
#include "timeline/names/name_traits.h"

namespace warpline {

/// The figures of a scope, or of a whole trace, that `info` prints.
struct Totals {
  std::int64_t kernels = 0;
  Duration kernelTime;
  /// The union of the kernels on each GPU, added over GPUs.
  Duration kernelBusy;
  std::int64_t linkedKernels = 0;
  std::int64_t contextsWithKernels = 0;
  std::int64_t streamsWithKernels = 0;
  std::int64_t copies = 0;
  std::int64_t copyBytes = 0;
};

/// What holds for a whole trace. It is stored as it is, so it must have no padding.
struct TraceFacts {
  TimeRange extent;
  /// The shortest stretch that holds 80 % of the kernel time; the extent if there are no kernels.
  TimeRange busiest;
  /// Nanoseconds since 1970 at the trace's time 0, where hasWallClock is not 0.
  std::int64_t wallClockOrigin = 0;
  Totals totals;
  /// What recording has added to each launch, or 0 if that was not measured.
  Duration launchCost;
  /// What was taken from every time in the file.
  Duration shift;
  /// The same for each copy of a run, however it is named, packed or loaded. See ContentId.
  std::uint64_t contentId = 0;
  /// For an export that says so: the contentId of the trace that it was made from.
  std::uint64_t sourceId = 0;
  /// TraceFormat::key, filled up with zeros.
  std::array<char, 12> format{};
  std::uint8_t hasWallClock = 0;
  /// Not 0 for a file that Warpline has exported.
  std::uint8_t isExport = 0;
  /// The ranks of its job, or 0. A job of more has the largest number here.
  std::uint16_t worldSize = 0;
  std::int32_t rank = kUnknown;
  NameId host = NameId::None;
};

/// Where a name's texts lie: the full one, and after it the short one unless that is the same.
struct NameRecord {
  static constexpr std::uint64_t kOffsetMask = (std::uint64_t{1} << 40) - 1;
  static constexpr std::uint64_t kLengthMask = (std::uint64_t{1} << 24) - 1;

  std::uint64_t offset : 40;
  std::uint64_t fullLength : 24;
  std::uint32_t shortLength;
  NameTraits traits;
};
static_assert(sizeof(NameRecord) == 16);

/// All launches of one kernel.
struct KernelRecord {
  DurationSummary durations;
  /// Its part of TraceColumns::kernelsByName.
  IndexRange events;
  NameId name = NameId::None;
  EventId medianEvent = EventId::None;
};

/// A block of memory. One that was never freed ends with all time.
struct Allocation {
  TimeRange span;
  std::int64_t bytes = 0;
  /// The counter that it is part of.
  RowId counter = RowId::None;
  /// The thread that made it, or else its process; or RowId::None.
  RowId owner = RowId::None;
  /// A label with a frame on each line, innermost first. It is empty for a block that no Python code made, and
  /// NameId::None where the file does not say.
  NameId stack = NameId::None;
  std::array<std::uint8_t, 4> padding{};
};

/// How often the warps of all launches of a kernel were found waiting at one line, for one reason and cause.
struct KernelSample {
  double count = 0;
  NameId kernel = NameId::None;
  /// As frames of a stack, where the code has lines: what caused the wait, and where the warps were.
  NameId cause = NameId::None;
  NameId waiting = NameId::None;
  /// As CUPTI names it, such as "long_scoreboard".
  NameId reason = NameId::None;
  /// Of the cause.
  InstructionKind instruction = InstructionKind::Unknown;
  std::array<std::uint8_t, 7> padding{};
};

/// Every section of a store.
struct TraceColumns {
  Column<TraceFacts> facts;
  Column<Diagnostic> diagnostics;
  Column<Row> rows;
  Column<RowId> children;
  Column<Gpu> gpus;
  Column<NameRecord> names;
  Column<EventKind> nameKinds;
  Column<char> nameText;
  Column<Launch> launches;
  /// How many kernels have each launch.
  Column<std::uint32_t> launchCounts;
  Column<Transfer> transfers;
  Column<Wait> waits;
  /// Sorted by name.
  Column<KernelRecord> kernels;
  /// The lanes whose events may have a launch call come first.
  LaneColumns stored;
  LaneColumns derived{.isDerived = true};
  /// The launch call of each of those first events.
  Column<EventId> calls;
  /// The events that have a launch call, sorted by that call.
  Column<EventId> launched;
  Column<EventId> kernelsByStart;
  Column<EventId> kernelsByName;
  CounterColumns counters;
  /// By start.
  Column<Allocation> allocations;
  Column<KernelSample> kernelSamples;
  AttributeColumns attributes;
  Column<char> sharedView;

  /// Visits the columns in the order that they have in the file.
  template <typename Visit>
  void forEach(Visit visit) {
    const auto each = [&](auto&... column) { (visit(column), ...); };
    each(facts, diagnostics, rows, children, gpus, names, nameKinds, nameText, launches, launchCounts, transfers, waits,
         kernels);
    for (LaneColumns* set : {&stored, &derived}) {
      each(set->lanes, set->cells, set->events.blocks, set->events.bytes);
    }
    each(calls, launched, kernelsByStart, kernelsByName);
    each(counters.counters, counters.times, counters.values, counters.spans, allocations);
    each(attributes.keys, attributes.values, attributes.text, attributes.sets, attributes.runs, attributes.setOfEvent);
    each(kernelSamples, sharedView);
  }
};

}  // namespace warpline
