#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/model/trace.h"

namespace warpline {

enum class Tool : std::uint8_t { NsightCompute, ComputeSanitizer, CudaGdb };

/// The words of a command that runs the traced program again and takes this one launch to a tool. Launches are counted
/// from the start of the trace, so the count is right only if the whole run was recorded and runs the same again.
[[nodiscard]] std::vector<std::string> toolCommand(const Trace& trace, EventId kernel, Tool tool, const Job& job);

}  // namespace warpline
