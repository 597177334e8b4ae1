#pragma once

#include <cstdint>
#include <optional>

#include "timeline/platform/file.h"

namespace warpline::bench {

enum class Shape : std::uint8_t {
  /// Eight GPUs, each with a process, a thread and five streams.
  Training,
  OneStream,
  ThousandStreams,
  TenThousandThreads,
};

enum class Form : std::uint8_t {
  NsysSqlite,
  PyTorchJson,
  NsysReport,
  /// Straight into the builder, so that no source file takes up the disk.
  Store,
};

/// One GPU of a job whose steps end in an all-reduce, in a file of its own. The ranks of a job share their seed.
struct Rank {
  int number = 0;
  /// It comes 300 µs late to every collective, and all others wait for it.
  int straggler = -1;
  /// How its host's clock is wrong.
  std::int64_t offsetNs = 0;
  double drift = 0;
};

struct Recipe {
  std::int64_t events = 0;
  Shape shape = Shape::Training;
  Form form = Form::NsysSqlite;
  std::uint64_t seed = 1;
  /// For Shape::OneStream.
  std::optional<Rank> rank;
};

/// Writes about that many events: steps of 60 kernels with their launch calls and nested ranges, in bursts with
/// long pauses between them. All forms of one recipe hold the same events.
void generate(const Recipe& recipe, const Path& path);

}  // namespace warpline::bench
