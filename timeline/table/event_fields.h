#pragma once

#include <vector>

#include "timeline/table/event_field.h"

namespace warpline {

inline constexpr EventKinds kTransferKinds{EventKind::Copy, EventKind::Fill};
/// Ranges, and all else that a program marks its threads' time with.
inline constexpr EventKinds kRangeKinds{EventKind::Range, EventKind::LibraryRange, EventKind::Operator,
                                        EventKind::PythonFrame, EventKind::Mark};

/// The fields that traces have whatever their attributes, in the order of their columns in tables and in SQL.
[[nodiscard]] std::vector<EventField> builtInFields();

/// From the end of the launch call to the start of the work; 0 if the work began during the call. Nothing where the
/// clocks of the two disagree.
[[nodiscard]] std::optional<Duration> queuedTime(const Trace& trace, const Event& work);
/// Its name; empty where it is unknown.
[[nodiscard]] Value memoryKindValue(MemoryKind kind);
/// Every value of the field `kind`, by EventKind.
inline constexpr auto kKindKeys = std::to_array<std::string_view>(
    {"kernel", "copy", "fill", "graph", "wait", "fault", "gpu_range", "measured_launch", "call", "os", "range", "range",
     "operator", "python", "mark", "overhead", "running"});

}  // namespace warpline
