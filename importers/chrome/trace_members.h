#pragma once

#include <map>
#include <string>

#include "timeline/store/trace_builder.h"

namespace warpline {

/// Takes what PyTorch writes beside `traceEvents`: the GPUs, the rank, the host and the wall clock.
/// `isRocm` is what the events have shown; the members may show it too.
void readTraceMembers(const std::map<std::string, std::string>& members, bool isRocm, TraceBuilder& builder);

}  // namespace warpline
