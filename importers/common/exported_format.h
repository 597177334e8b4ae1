#pragma once

#include "timeline/store/trace_builder.h"

namespace warpline {

/// A database that Warpline exported.
inline constexpr TraceFormat kExportedFormat{"warpline", true, true};

}  // namespace warpline
