#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "timeline/base/time.h"

namespace warpline {

/// Which part of a trace to keep. Times keep the whole trace's origin, and the launch calls and enclosing ranges of
/// the GPU work that is kept are kept with it.
struct LoadOptions {
  /// Keeps the events that reach into it.
  TimeRange time = kAllTime;
  /// A pid.
  std::optional<std::int64_t> process;
  bool gpuThreadsOnly = false;
  /// An Nsight Systems report is converted by `nsys export`, which knows more kinds of records.
  bool usesNsys = false;

  [[nodiscard]] bool isWhole() const { return time == kAllTime && !process && !gpuThreadsOnly; }
  /// "from 1.000 000 000 s, process 782". Different parts have different texts.
  [[nodiscard]] std::string describe() const;

  /// From what the user typed, where empty text sets no limit. Throws an InputError.
  [[nodiscard]] static LoadOptions parse(std::string_view from, std::string_view to, std::string_view process,
                                         bool gpuThreadsOnly);

  friend bool operator==(const LoadOptions&, const LoadOptions&) = default;
};

}  // namespace warpline
