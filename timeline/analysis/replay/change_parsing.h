#pragma once

#include "timeline/analysis/replay/change.h"

namespace warpline {

/// From the value of a flag of `predict`, such as "halo=0.5". In a name, * stands for any text, and a kernel's name
/// wins over a class's. Throws an InputError for a malformed value, or for a range that no trace has.
[[nodiscard]] Change parseChange(const TraceSet& traces, ChangeKind kind, std::string_view text);

/// Throws an InputError which says that the change applies to nothing, and lists the names that it could have.
[[noreturn]] void refuseUnused(const TraceSet& traces, const Change& change);

}  // namespace warpline
