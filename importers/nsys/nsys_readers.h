#pragma once

#include "importers/nsys/nsys_export.h"

namespace warpline {

/// Kernels, copies, fills, graphs, waits and unified-memory faults.
void readGpuEvents(NsysExport& file);
/// The launches that ran under hardware counters, in a recording of Warpline's.
void readMeasuredLaunches(NsysExport& file);
void readKernelSamples(NsysExport& file);
/// CUDA, library and OS calls, the profiler's overhead, and when threads ran.
void readThreadEvents(NsysExport& file);
/// The sampled stacks of threads, of Nsight Systems and of Warpline.
void readHostSamples(NsysExport& file);
/// Ranges, marks, domains and the names of threads. `lastEvent` is the latest time that other tables have shown.
void readNvtx(NsysExport& file, Time lastEvent);
/// Memory in use and sampled metrics.
void readCounters(NsysExport& file);

}  // namespace warpline
