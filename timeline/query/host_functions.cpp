#include "timeline/query/host_functions.h"

#include <algorithm>
#include <utility>

#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

template <typename Key>
const std::pair<const Key, Duration>& heaviestOf(const std::map<Key, Duration>& times) {
  return *std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
}

}  // namespace

ThreadActivity HostFunction::mainActivity() const {
  const auto* most = std::ranges::max_element(byActivity);
  return *most > time / 2 ? idAt<ThreadActivity>(most - byActivity.begin()) : ThreadActivity::Running;
}

std::string HostFunction::describeInside() const {
  constexpr auto kActivities =
      std::to_array<std::string_view>({"", "asleep", "reading files", "waiting for the GIL", "collecting garbage"});
  constexpr double kNearlyAllPercent = 85;
  const ThreadActivity activity = mainActivity();
  std::vector<std::string> words;
  Duration part = time;
  if (activity != ThreadActivity::Running) {
    part = timeOf(activity);
    words.emplace_back(kActivities.at(indexOf(activity)));
  }
  if (calleeTime > time / 2) {
    part = std::min(part, calleeTime);
    words.push_back("in “" + oneLine(callee, 60) + "”");
  }
  if (words.empty()) return {};
  return (percentOf(part, time) >= kNearlyAllPercent ? "nearly all " : "mostly ") + joined(words, " ");
}

void HostFunctions::add(TraceId trace, const HostStack& stack, TimeRange span) {
  if (stack.own == nullptr) return;
  Sums& sums = sums_[functionOf(*stack.own)];
  HostFunction& function = sums.function;
  const auto grow = [&](Duration& sum) { sum = addSaturating(sum, span.length()); };
  if (const EventRef event{trace, stack.ownEvent}; std::exchange(sums.last, event) != event) ++function.count;
  grow(function.time);
  grow(function.byActivity.at(indexOf(stack.activity)));
  grow(sums.frames[stack.own]);
  if (stack.callee != nullptr) grow(sums.callees[stack.callee->shortFunction()]);
  if (function.example.event == EventId::None || span.length() > function.longest.length()) {
    function.example = {trace, stack.ownEvent};
    function.longest = span;
  }
}

std::vector<HostFunction> HostFunctions::list() const {
  std::vector<HostFunction> functions;
  functions.reserve(sums_.size());
  for (const auto& [key, sums] : sums_) {
    // Sampled frames that start together lie a nanosecond apart, which gives their callers a trace of time.
    if (sums.function.time < kMicrosecond) continue;
    HostFunction& function = functions.emplace_back(sums.function);
    // Each trace has frames of its own for one line.
    std::map<int, Duration> lines;
    for (const auto& [frame, time] : sums.frames) lines[frame->line] = addSaturating(lines[frame->line], time);
    function.frame = *sums.frames.begin()->first;
    function.frame.line = heaviestOf(lines).first;
    if (!sums.callees.empty()) std::tie(function.callee, function.calleeTime) = heaviestOf(sums.callees);
  }
  std::ranges::stable_sort(functions, std::greater<>(), &HostFunction::time);
  return functions;
}

}  // namespace warpline
