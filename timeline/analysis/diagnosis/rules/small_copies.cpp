#include <fmt/format.h>

#include <cmath>
#include <map>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// Small copies in one direction that follow each other in a stream with no other work between them.
struct CopyRun {
  /// From the end of the first to the end of the last, which is the time that one copy would not take.
  TimeRange span;
  EventRef first;
  std::int64_t count = 0;
  double bytes = 0;
};

std::vector<CopyRun> runsOfSmallCopies(const RuleInput& in) {
  // A step that uploads a few different tensors has little to gain.
  constexpr std::int64_t kFewestCopies = 16;
  std::vector<CopyRun> runs;
  std::map<RowRef, CopyRun> open;
  const auto close = [&](CopyRun& run) {
    if (run.count >= kFewestCopies) runs.push_back(run);
    run = {};
  };
  for (const Node& node : in.graph.nodes) {
    if (node.kind != NodeKind::WorkEnd) continue;
    CopyRun& run = open[{node.event.trace, node.row}];
    const Transfer* transfer = in.hostTransferOf(node.event);
    const bool isSmall = transfer != nullptr && transfer->bytes >= 0 && transfer->bytes < kLargeCopyBytes;
    const bool goesOn = isSmall && run.count > 0 && in.traces.nameOf(node.event) == in.traces.nameOf(run.first) &&
                        node.time - run.span.end <= kLongestLaunchPause;
    if (!goesOn) close(run);
    if (!isSmall) continue;
    if (run.count++ == 0) run = {{node.time, node.time}, node.event, 1};
    run.span.end = node.time;
    run.bytes += static_cast<double>(transfer->bytes);
  }
  for (auto& [stream, run] : open) close(run);
  return runs;
}

Fixes smallCopies(const RuleInput& in) {
  Evidence evidence;
  std::vector<TimeRange> spans;
  std::int64_t copies = 0;
  double bytes = 0;
  double rate = 0;
  for (const CopyRun& run : runsOfSmallCopies(in)) {
    // Copies of different steps cannot be joined, since each step waits for its own.
    if (overlapOf(in.stretches, run.span).ns == 0 || (in.step && run.span.length() > *in.step * 2)) continue;
    evidence.add(spans.emplace_back(run.span), run.first);
    copies += run.count;
    bytes += run.bytes;
    const Trace& trace = in.traces[run.first.trace];
    rate = std::max(rate, usualPinnedRateOf(trace.gpus()[indexOf(trace.row(trace.rowOf(run.first.event)).gpu)]));
  }
  if (copies == 0) return {};
  spans = unionOf(std::move(spans));
  Duration onPath;
  for (const PathSegment& segment : in.path) {
    if (segment.kind == PathKind::Copy || (segment.kind == PathKind::Host && !segment.isOwnWork) ||
        segment.kind == PathKind::Synchronization)
      onPath += overlapOf(spans, segment.span);
  }
  evidence.count = in.graph.window.scaledUp(copies);
  evidence.time = in.graph.window.scaledUp(onPath);
  return {{.action = "Make one copy of the many small ones",
           .message = fmt::format("{} of about {} each follow each other, and take {}.",
                                  formatCount(evidence.count, "transfer"),
                                  formatBytes(bytes / static_cast<double>(copies)), in.describeShare(evidence.time)),
           .evidence = evidence,
           .upperBound = in.graph.window.scaledUp(onPath - Duration{std::llround(bytes / rate)})}};
}

}  // namespace

Rule smallCopiesRule() {
  return {.code = "small_copies",
          .bound = Bound::Copies,
          .cites =
              "16 or more copies of under 64 KiB in a row, in one direction and stream. Their bytes keep their time on "
              "the bus",
          .findFixes = smallCopies,
          .advice = {"Keep the pieces in one buffer and copy that, or use cudaMemcpy2D for rows with a pitch.",
                     "Join the tensors (torch.cat, torch.stack), move them with one .to(), and split them again.",
                     "Join the arrays, and move them with one jax.device_put or jax.device_get."}};
}

}  // namespace warpline
