#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "timeline/model/trace_set.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

enum class ChangeKind : std::uint8_t {
  /// The kernels take `amount` times as long.
  Kernel,
  /// So does the host's work outside CUDA calls, within the ranges, operators or functions; or all of it, where there
  /// are none.
  Host,
  /// The calls are not made, and wait for nothing. Work that is dropped takes the cost of launching it along.
  Drop,
  /// Copies of pageable memory become asynchronous, and run at `amount` GB/s. For 0, small ones only cease to block.
  Pinned,
  /// The work of each of the ranges is one graph, or several where waits cut it. Where there are no ranges, that of
  /// each unbroken run of launches is.
  Graph,
  /// The default stream and the blocking streams do not wait for each other.
  Streams,
  /// The profiler costs the host nothing, as far as its cost is known.
  Profiler,
};

/// Something that a program could do differently.
struct Change {
  ChangeKind kind = ChangeKind::Kernel;
  /// The kernels, calls or ranges that it applies to.
  std::vector<SharedName> names;
  /// What to call those in a sentence, such as “halo” with its quotes.
  std::string subject;
  double amount = 0;
  /// It applies only within these stretches of the shared clock, which are sorted and apart.
  std::vector<TimeRange> during{kAllTime};
  /// For ChangeKind::Host: it leaves the cost of launching alone.
  bool isOfOwnWork = false;
  /// For ChangeKind::Host: the names are frames, and it changes only the time that goes to them. See HostStack.
  bool isOfOwnFrames = false;
  /// For ChangeKind::Pinned: it leaves smaller copies alone.
  std::int64_t leastBytes = kUnknown;
  /// For ChangeKind::Pinned: the calls stay as they are, so one that is not named Async still blocks.
  bool keepsCalls = false;
  /// For ChangeKind::Drop: it leaves longer calls alone.
  Duration longest{kAllTime.end.ns};
  /// For ChangeKind::Kernel and ChangeKind::Drop: single kernels and copies that it applies to, sorted.
  std::vector<EventRef> work;

  /// As a clause: "“halo” takes half as long".
  [[nodiscard]] std::string describe() const;
  friend bool operator==(const Change&, const Change&) = default;
};

using Changes = std::vector<Change>;

[[nodiscard]] std::vector<std::string> describeAll(const Changes& changes);

/// A name in quotes, cut to fit into a sentence.
[[nodiscard]] std::string quotedName(std::string_view name);

/// The names for which `test(Trace, NameId)` holds in any trace.
template <typename Test>
[[nodiscard]] std::vector<SharedName> namesWhere(const TraceSet& traces, Test test) {
  std::vector<SharedName> names;
  for (const TraceId id : traces.ids()) {
    for (std::size_t i = 0; i < traces[id].nameCount(); ++i) {
      if (test(traces[id], idAt<NameId>(i))) names.push_back(traces.shared(id, idAt<NameId>(i)));
    }
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

/// The ranges, operators and Python frames of a family, such as "step" for "step 1" and "step 2".
[[nodiscard]] std::vector<SharedName> namesOfFamily(const TraceSet& traces, std::string_view family);

/// The frames of that function, at all its lines.
[[nodiscard]] std::vector<SharedName> namesOfFunction(const TraceSet& traces, const StackFrame& frame);

/// In GB/s: what copies of pinned memory reach over the bus that GPUs of this generation have.
[[nodiscard]] double usualPinnedRateOf(const Gpu& gpu);

/// The changes that users would think of for an event, such as a kernel taking half as long.
[[nodiscard]] Changes changesFor(const TraceSet& traces, EventRef event);

}  // namespace warpline
