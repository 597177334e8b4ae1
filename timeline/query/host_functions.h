#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "timeline/model/trace_set.h"
#include "timeline/query/host_stacks.h"

namespace warpline {

/// The time that has gone to one function of the host. It looks into the traces.
struct HostFunction {
  /// At the line with the most time.
  StackFrame frame;
  Duration time;
  /// How many of its frames had some of that time.
  std::int64_t count = 0;
  std::array<Duration, kActivityFrames.size()> byActivity{};
  /// The function that it spent the most time in, if any has a telling name.
  std::string_view callee;
  Duration calleeTime;
  /// Its longest stretch, on the shared clock.
  EventRef example;
  TimeRange longest;

  [[nodiscard]] Duration timeOf(ThreadActivity activity) const { return byActivity.at(indexOf(activity)); }
  /// What it does for more than half of its time, and else ThreadActivity::Running.
  [[nodiscard]] ThreadActivity mainActivity() const;
  /// "nearly all in “std::sort”", "mostly asleep"; or empty.
  [[nodiscard]] std::string describeInside() const;
};

/// Adds up stretches of host stacks by the function that they go to. Those without such a function are left out.
class HostFunctions {
 public:
  /// `span` is on the shared clock.
  void add(TraceId trace, const HostStack& stack, TimeRange span);
  /// The heaviest first.
  [[nodiscard]] std::vector<HostFunction> list() const;

 private:
  struct Sums {
    HostFunction function;
    EventRef last;
    std::map<const StackFrame*, Duration> frames;
    std::map<std::string_view, Duration> callees;
  };
  std::map<std::pair<std::string_view, std::string_view>, Sums> sums_;
};

/// Tells a function from others of its name, whatever the line.
[[nodiscard]] inline std::pair<std::string_view, std::string_view> functionOf(const StackFrame& frame) {
  return {frame.function, frame.file};
}

}  // namespace warpline
