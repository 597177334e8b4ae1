#pragma once

#include <string>
#include <vector>

#include "timeline/base/time.h"

namespace warpline {

enum class ChangeKind : std::uint8_t {
  /// Kernels of that short name or class take `amount` times as long.
  Kernel,
  /// So does the host's work outside CUDA calls, within ranges or operators of that name; or all of it, for "*".
  Host,
  /// Calls of that name are not made, and wait for nothing.
  Drop,
  /// Copies of pageable memory become asynchronous, and run at `amount` GB/s; or as they did, for 0.
  Pinned,
  /// The work of each range of that name is one graph. For "*", that of each unbroken run of launches is.
  Graph,
};

/// Something that a program could do differently. In its name, * stands for any text.
struct Change {
  ChangeKind kind = ChangeKind::Kernel;
  std::string name;
  double amount = 0;
  /// It leaves alone the calls and host work that start outside this, on the shared clock.
  TimeRange during = kAllTime;
  /// It leaves alone the calls, and the stretches of host work, that take less or more time than these.
  Duration shortest;
  Duration longest{kAllTime.end.ns};
  /// It is no mistake if it applies to nothing, as where several changes stand for one fix.
  bool isOptional = false;

  /// As a clause: "“halo” takes half as long".
  [[nodiscard]] std::string describe() const;
  friend bool operator==(const Change&, const Change&) = default;
};

using Changes = std::vector<Change>;

[[nodiscard]] std::vector<std::string> describeAll(const Changes& changes);

/// In GB/s: what pinned memory reaches over PCIe 4.
inline constexpr double kUsualPinnedRate = 25;

/// Launches that lie further apart than this are not in one run.
inline constexpr Duration kLongestLaunchPause = kMicrosecond * 500;

/// From the value of a flag, such as "halo=0.5". Throws an InputError.
[[nodiscard]] Change parseChange(ChangeKind kind, std::string_view text);

}  // namespace warpline
