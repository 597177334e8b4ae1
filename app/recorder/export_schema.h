#pragma once

#include "app/sqlite/database_writer.h"

namespace warpline {

/// The version of what a recording holds, in its table WARPLINE_RECORDING.
inline constexpr int kRecordingVersion = 1;

/// The tables of a recording: those of an Nsight Systems export that CUPTI and NVTX can fill, and Warpline's own.
struct ExportSchema {
  /// Creates them, and fills those that never change.
  explicit ExportSchema(DatabaseWriter& database);

  using Table = DatabaseWriter::TableId;
  Table recording, strings, session, details, environment, diagnostics;
  Table gpus, devices, contexts, streams, deviceNames, contextNames, streamNames, processes, threadNames;
  Table kernels, copies, fills, waits, events, allocations, calls, overheads, nvtx;
  Table wholeGraphs, graphNodes, graphEdges, callChains, definitions, payloadFields, measuredLaunches, metrics;
  Table hostSamples, gpuFaults, cpuFaults, kernelSamples;
};

}  // namespace warpline
