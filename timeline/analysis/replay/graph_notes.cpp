#include "timeline/analysis/replay/graph_notes.h"

#include <fmt/format.h>

#include <cmath>

#include "timeline/analysis/replay/graph_checks.h"
#include "timeline/base/units.h"

namespace warpline {

std::string whyUnreliable(const DependencyGraph& graph) {
  constexpr double kMostUnlinkedPercent = 20;
  const GraphGaps& gaps = graph.gaps;
  if (gaps.workTime.ns == 0) return "The scope has no work on a GPU.";
  if (graph.window.isInterrupted)
    return "Counters were measured throughout, which changes the timing. Record without them, or for longer than "
           "they are measured.";
  if (gaps.clocksDisagree)
    return "The calls are on another clock than the kernels, so what waited for what is unknown. Record again, such as "
           "with warpline record.";
  if (gaps.lostLaunches > 0)
    return fmt::format(
        "The kernels of {} are missing from the trace, so what the GPU did meanwhile is unknown. Record a shorter "
        "stretch, or choose one that has all its kernels.",
        formatCount(gaps.lostLaunches, "launch"));
  const double unlinked = percentOf(gaps.unlinkedTime, gaps.workTime);
  if (unlinked <= kMostUnlinkedPercent) return contradictionOf(gaps);
  return fmt::format(
      "{} of the GPU's time is in work without a launch call, so what it waited for is unknown. Record CUDA calls too, "
      "from before the first launch.",
      formatPercent(std::round(unlinked)));
}

std::vector<std::string> notesOn(const DependencyGraph& graph) {
  const GraphWindow& window = graph.window;
  const GraphGaps& gaps = graph.gaps;
  std::vector<std::string> notes;
  if (window.isSample() && window.steps > 0 && window.steps < window.allSteps) {
    notes.push_back(fmt::format("The path and the gains are those of a sample: {} of the scope's {}.",
                                formatCount(window.steps), formatCount(window.allSteps, "step")));
  } else if (window.isSample() && window.time.length() < window.scopeTime - window.scopeTime / 20) {
    notes.push_back(fmt::format("The path and the gains are those of a sample: {} of the scope's {}.",
                                formatDuration(window.time.length()), formatDuration(window.scopeTime)));
  }
  if (gaps.bareWaits > 0) {
    notes.push_back(fmt::format(
        "The trace does not say what {} waited for. That is inferred from the times, which shows only the waits that "
        "held something up, so gains may be too high. "
        "To have them, use warpline record, nsys --cuda-event-trace=true, or PyTorch's enable_cuda_sync_events.",
        formatCount(gaps.bareWaits, "call")));
  }
  if (gaps.indirectWaits > 0)
    notes.push_back(
        fmt::format("In {}, a thread is taken to have waited for the GPU through another thread, or outside CUDA. That "
                    "is inferred from when it went on.",
                    formatCount(gaps.indirectWaits, "pause")));
  if (gaps.unlinkedTime.ns > 0 && whyUnreliable(graph).empty())
    notes.push_back(fmt::format("Work without a launch call, {} of it, keeps its place in time.",
                                formatDuration(gaps.unlinkedTime)));
  if (gaps.opaqueTime.ns > 0)
    notes.emplace_back(
        "Graphs that were recorded without their kernels count as a whole. To have those, use warpline record without "
        "--graphs whole, or nsys --cuda-graph-trace=node.");
  if (gaps.unpairedCollectives > 0)
    notes.push_back(
        fmt::format("The time of {} includes any waiting for ranks whose files are not open, or do not pair up.",
                    formatCount(gaps.unpairedCollectives, "communication kernel")));
  if (gaps.separateThreads > 0)
    notes.push_back(
        fmt::format("{} launch work, and how they wait for each other is not recorded. Each keeps its own pace, so "
                    "gains may be too low.",
                    formatCount(gaps.separateThreads, "thread")));
  return notes;
}

}  // namespace warpline
