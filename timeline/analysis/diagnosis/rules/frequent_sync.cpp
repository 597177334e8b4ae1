#include <fmt/format.h>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

bool waitsForGpu(const Trace& trace, NameId name) {
  if (trace.kindOf(name) != EventKind::Call) return false;
  const Blocking blocking = blockingOf(trace.fullName(name));
  return blocking == Blocking::Stream || blocking == Blocking::Event || blocking == Blocking::Device ||
         blocking == Blocking::Query;
}

/// JAX waits for a value outside any CUDA call, while a thread of its own copies it.
bool readsValueOfJax(const Trace& trace, NameId name) {
  return trace.kindOf(name) != EventKind::Label &&
         containsAny(trace.fullName(name), {"ArrayImpl._value", "np.asarray(jax.Array)"});
}

Fixes frequentSync(const RuleInput& in) {
  // Fewer waits are those at the ends of a program's phases.
  constexpr std::int64_t kFewestWaits = 10;
  Evidence waits = in.onPath([](const PathSegment& segment) { return segment.kind == PathKind::Synchronization; });
  const Evidence reads = in.onCopies([](const Transfer& transfer) {
    return transfer.target == MemoryKind::Pageable && transfer.bytes < kLargeCopyBytes;
  });
  // PyTorch reads a value with a copy and then a synchronization, which is one wait.
  if (reads.count > waits.count) waits = reads;
  // Values that stay on the GPU need no download.
  FixedWork fixed(in);
  for (const std::span<const Work> downloads : runsOf(in.streams, WorkRole::Download)) {
    for (const Work& download : downloads) {
      if (in.hostTransferOf(download.event)->bytes < kLargeCopyBytes) fixed.remove(download);
    }
  }
  const std::vector<SharedName> readsOfJax = namesWhere(in.traces, readsValueOfJax);
  if (!readsOfJax.empty() && fixed.evidence().count > waits.count) waits = fixed.evidence();
  if (waits.count < kFewestWaits) return {};
  waits.time = in.onPath([&](const PathSegment& segment) {
                   if (segment.kind == PathKind::Unknown) return false;
                   return segment.event.event == EventId::None || !isGpuWork(in.traces.kindOf(segment.event));
                 }).time;
  Fix fix =
      fixed.fix("Wait for the GPU less often",
                fmt::format("The host waits for the GPU {}, in {} for example. So it cannot run ahead, and takes {} "
                            "of the critical path.",
                            formatCount(waits.count, "time"), quotedName(waits.subject), formatDuration(waits.time)),
                "");
  fix.evidence = waits;
  fix.changes.insert(fix.changes.begin(),
                     {{ChangeKind::Drop, namesWhere(in.traces, waitsForGpu), "Synchronization"}, {ChangeKind::Pinned}});
  if (!readsOfJax.empty()) {
    fix.changes.push_back({ChangeKind::Host, readsOfJax, "reading values"});
    if (!in.hostCulprits.functions.empty()) fix.place = in.hostCulprits.functions.front().frame;
    if (fix.place && fix.place->line > 0) fix.action += " at " + oneLine(fix.place->place(), 80);
  }
  fix.condition = "the host does not need the result to launch the next work";
  return {fix};
}

}  // namespace

Rule frequentSyncRule() {
  return {
      .code = "frequent_sync",
      .bound = Bound::Synchronization,
      .cites = "The host's time on the path, where that has 10 waits or small downloads",
      .replay = "No synchronization, no small download, and no small upload that blocks",
      .findFixes = frequentSync,
      .advice = {"Keep results on the GPU (for cuBLAS, with CUBLAS_POINTER_MODE_DEVICE), and test for the end only "
                 "every few rounds. Work in one stream stays in order without a wait.",
                 "Keep results on the GPU, and call .item() or .cpu() once, after the next work is queued. A tensor in "
                 "an if, a mask and nonzero() wait too.",
                 "Keep results on the GPU, and read them (float(), block_until_ready()) after the next work is queued.",
                 "Keep results on the GPU, and call float() or .get() once, after the next work is queued. An array in "
                 "an if waits too."}};
}

}  // namespace warpline
