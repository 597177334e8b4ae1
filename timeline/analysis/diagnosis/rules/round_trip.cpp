#include <fmt/format.h>

#include <map>
#include <set>

#include "timeline/analysis/diagnosis/fixed_work.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// A download, and the upload of as many bytes that the host began after it, with no kernel between the two.
struct Trip {
  Work download;
  Work upload;
};

/// The large copies and the kernels of each trace, by their start.
std::map<TraceId, std::vector<Work>> workByStart(const RuleInput& in) {
  std::map<TraceId, std::vector<Work>> traces;
  for (const std::vector<Work>& stream : in.streams) {
    for (const Work& work : stream) {
      const Transfer* transfer = in.hostTransferOf(work.event);
      if (transfer == nullptr || transfer->bytes >= kLargeCopyBytes) traces[work.event.trace].push_back(work);
    }
  }
  for (auto& [id, work] : traces) std::ranges::stable_sort(work, {}, [](const Work& one) { return one.span.start; });
  return traces;
}

std::vector<Trip> tripsOf(const RuleInput& in) {
  if (runsOf(in.streams, WorkRole::Download).empty()) return {};
  std::vector<Trip> trips;
  for (const auto& [id, all] : workByStart(in)) {
    std::multimap<std::int64_t, Work> downloads;
    for (const Work& work : all) {
      const Transfer* transfer = in.hostTransferOf(work.event);
      if (transfer == nullptr) {
        downloads.clear();
      } else if (work.role == WorkRole::Download) {
        downloads.emplace(transfer->bytes, work);
      } else if (const auto same = downloads.find(transfer->bytes); same != downloads.end()) {
        // An upload that was queued before the download had ended is the next piece of a stream of data.
        const bool follows = work.call != NodeId::None && in.graph[work.call].time >= same->second.span.end;
        if (follows && &in.gpuOf(work) == &in.gpuOf(same->second)) trips.push_back({same->second, work});
        downloads.erase(same);
      }
    }
  }
  return trips;
}

Fixes roundTrip(const RuleInput& in) {
  constexpr std::size_t kFewestTrips = 3;
  const std::vector<Trip> trips = tripsOf(in);
  // Where pieces stream through the GPU, the last of one round and the first of the next only look like a trip.
  std::set<std::int64_t> sizes;
  for (const Trip& trip : trips) sizes.insert(in.hostTransferOf(trip.upload.event)->bytes);
  std::size_t uploads = 0;
  for (const std::span<const Work> run : runsOf(in.streams, WorkRole::Upload)) {
    for (const Work& upload : run) uploads += sizes.count(in.hostTransferOf(upload.event)->bytes);
  }
  if (trips.size() < std::max(kFewestTrips, uploads / 4)) return {};
  FixedWork fixed(in);
  std::vector<TimeRange> stays;
  for (const Trip& trip : trips) {
    fixed.remove(trip.download);
    fixed.remove(trip.upload);
    stays.push_back({trip.download.span.end, in.graph[trip.upload.call].time});
  }
  stays = unionOf(std::move(stays));
  const Evidence copies = fixed.evidence();
  Fix fix = fixed.fix("Keep the data on the GPU instead of copying it",
                      fmt::format("A download is followed by an upload of the same size {}, and those copies take {}.",
                                  formatCount(copies.count / 2, "time"), formatDuration(copies.time)),
                      "");
  // A trace has no addresses, so new inputs that pass through the GPU look the same.
  fix.condition = in.hostTransferOf(trips.front().upload.event)->isPageable()
                      ? "each upload brings back what was just downloaded; otherwise pin the host memory"
                      : "each upload brings back what was just downloaded; otherwise overlap the copies with kernels";
  const Duration onHost = in.onPath([&](const PathSegment& segment) {
                              return isOwnHostWork(segment) && overlapOf(stays, segment.span).ns > 0;
                            }).time;
  if (onHost > copies.time / 4) {
    // What the host does to the data would have to be done on the GPU, in a time that is unknown.
    if (in.hostCulprits.loader.evidence.time > onHost / 2) return {};
    fix.action = "Move to the GPU what the host does between the copies";
    fix.condition = "each upload is made from what was just downloaded";
    fix.message += fmt::format(" The host works for {} between the two.", formatDuration(onHost));
    fix.changes.push_back({.kind = ChangeKind::Host, .during = std::move(stays), .isOfOwnWork = true});
    fix.isBestCase = true;
  }
  return {fix};
}

}  // namespace

Rule roundTripRule() {
  return {
      .code = "round_trip",
      .bound = Bound::Copies,
      .cites = "Three or more downloads of 64 KiB or more, each followed by an upload of its size before any kernel",
      .replay = "Without those copies, and without the host's work between them",
      .findFixes = roundTrip,
      .advice = {
          "Upload once before the loop, and download only what the host needs. If the uploads are new data, pin "
          "the memory and overlap the copies instead.",
          "Use torch functions in place of .cpu() or .numpy() and the way back. If the uploads are new data, pin "
          "the memory instead.",
          "Use jax.numpy in place of NumPy on these arrays, so that they stay on the GPU.",
          "Use CuPy's functions in place of .get() and cupy.asarray(), so that the arrays stay on the GPU."}};
}

}  // namespace warpline
