#pragma once

#include <cstdint>

#include "timeline/base/time.h"

namespace warpline {

// The thresholds that several analyses share. One that a single rule uses stands at the top of that rule's file.

/// Dispatching one operator takes PyTorch or JAX tens of microseconds, and up to this long under a profiler. Host time
/// between two launches is the cost of launching up to this length, and the program's own work beyond it.
inline constexpr Duration kLongestLaunchPause = kMicrosecond * 200;

/// A GPU turns from finished work to queued work well within this time. A longer pause is a wait for something else.
inline constexpr Duration kLongestHandOver = kMicrosecond * 30;

/// An idle GPU begins a kernel within this time of its launch call.
inline constexpr Duration kLaunchLatency = kMicrosecond * 10;

/// A call takes this long if it only puts work into a stream.
inline constexpr Duration kPlainCall = kMicrosecond * 8;

/// The time of a kernel this short is mostly latency, which faster arithmetic does not shorten.
inline constexpr Duration kShortKernel = kMicrosecond * 20;

/// A CUDA call that takes this long is setting up a library or loading code, which is not a recurring cost.
inline constexpr Duration kSetUpCall = kMillisecond * 20;

/// The driver stages a smaller copy at once, so pinning its memory saves nothing.
inline constexpr std::int64_t kLargeCopyBytes = 64 << 10;

/// A smaller gain, in percent, is within the scatter between two runs, and is not listed.
inline constexpr double kLeastFindingPercent = 1;

/// A smaller gain, in percent, is listed, but is not worth the verdict.
inline constexpr double kLeastVerdictPercent = 5;

}  // namespace warpline
