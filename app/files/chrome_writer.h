#pragma once

#include "timeline/table/report_request.h"
#include "timeline/table/table_writer.h"

namespace warpline {

/// Writes the scope's events as PyTorch's profiler would, with the launch calls of its GPU work and the ranges that
/// reach into its time. The format has one process, so GPUs, contexts and pids that would collide get other numbers.
void writeChromeJson(const ReportRequest& request, const TextSink& sink, const Job& job);

}  // namespace warpline
