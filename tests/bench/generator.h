#pragma once

#include <cstdint>

#include "timeline/platform/file.h"

namespace warpline::bench {

enum class Shape : std::uint8_t {
  /// Eight GPUs, each with a process, a thread and five streams.
  Training,
  OneStream,
  ThousandStreams,
  TenThousandThreads,
};

enum class Form : std::uint8_t { NsysSqlite, PyTorchJson };

struct Recipe {
  std::int64_t events = 0;
  Shape shape = Shape::Training;
  Form form = Form::NsysSqlite;
  std::uint64_t seed = 1;
};

/// Writes about that many events: steps of 60 kernels with their launch calls and nested ranges, in bursts with
/// long pauses between them. Both forms of one recipe hold the same events.
void generate(const Recipe& recipe, const Path& path);

}  // namespace warpline::bench
