#include "app/files/pictures/timeline_pictures.h"

#include <algorithm>
#include <map>
#include <utility>

#include "timeline/analysis/steps/steps.h"
#include "timeline/analysis/steps/typical_stretch.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/lane_picture.h"

namespace warpline {
namespace {

constexpr int kTitleWidth = 210;
constexpr int kLaneHeight = 20;
constexpr Rgb kCopyFill = 0x8fb0ab;

/// The lanes of those rows of some kinds that are the busiest during `time`, in the trace's order.
std::vector<std::pair<TraceId, Lane>> busiestLanes(const TraceSet& traces, TimeRange time, const Scope& scope,
                                                   const Job& job) {
  constexpr std::size_t kMostLanes = 16;
  constexpr std::uint32_t kMostOfRow = 2;
  struct Candidate {
    TraceId trace;
    std::uint32_t lane;
    std::pair<bool, Duration> weight;
  };
  std::vector<Candidate> candidates;
  for (const ScopedEvents& events : resolveScope(traces, scope, job)) {
    const TraceId id = events.id();
    if (scope.side && traces.side(id) != scope.side) continue;
    for (std::uint32_t number = 0; number < traces[id].storedLanes().size(); ++number) {
      const Lane lane = traces[id].storedLanes()[number];
      const Row& row = traces[id].row(lane.row());
      const bool isWanted = (row.kind == RowKind::Stream && events.admitsStream(lane.row())) ||
                            row.kind == RowKind::Ranges || row.kind == RowKind::Calls;
      const Duration busy = isWanted && number - row.lanes.first < kMostOfRow
                                ? lane.busyTime(traces.clock(id).toLocal(time))
                                : Duration();
      if (busy.ns > 0) candidates.push_back({id, number, {row.kind == RowKind::Stream, busy}});
    }
  }
  std::ranges::stable_sort(candidates, std::greater<>(), &Candidate::weight);
  candidates.resize(std::min(candidates.size(), kMostLanes));
  std::ranges::sort(candidates, {}, [](const Candidate& one) { return std::pair(one.trace, one.lane); });
  std::vector<std::pair<TraceId, Lane>> lanes;
  lanes.reserve(candidates.size());
  for (const Candidate& one : candidates) lanes.emplace_back(one.trace, traces[one.trace].storedLanes()[one.lane]);
  return lanes;
}

}  // namespace

TimeRange stretchToDraw(const ReportRequest& request, const Job& job) {
  const TraceSet& traces = *request.traces;
  const Scope& scope = request.scope;
  if (scope.range) return traces.spanOf(*scope.range);
  const std::optional<TimeRange> steps = typicalStretchOf(traces, *findSteps(request, job));
  const TraceId id = scope.side == Side::After ? traces.ids().back() : TraceId{};
  const TimeRange wanted = steps.value_or(traces.clock(id).toShared(traces[id].facts().busiest));
  return wanted.clippedTo(scope.time) == wanted ? wanted : traces.extent().clippedTo(scope.time);
}

TimelinePictures::TimelinePictures(const TraceSet& traces) : traces_(traces) {
  std::map<std::string_view, Duration> times;
  for (const TraceId id : traces.ids()) {
    for (const KernelRecord& kernel : traces[id].kernels())
      times[traces[id].shortName(kernel.name)] += kernel.durations.total;
  }
  for (const auto& entry : times) heaviest_.push_back(entry.first);
  std::ranges::stable_sort(heaviest_, std::greater<>(), [&](std::string_view name) { return times.at(name); });
  heaviest_.resize(std::min(heaviest_.size(), kKernelFills.size()));
}

Rgb TimelinePictures::colorOf(const Trace& trace, NameId name) const {
  const EventKind kind = trace.kindOf(name);
  if (kind == EventKind::Call) return trace.traitsOf(name).call == CallKind::Synchronization ? 0xcdb68c : 0xa9b4c8;
  if (kind != EventKind::Kernel) return isGpuWork(kind) ? kCopyFill : 0xc3c0d6;
  const auto found = std::ranges::find(heaviest_, trace.shortName(name));
  return found == heaviest_.end() ? kGrayFill : kKernelFills.at(static_cast<std::size_t>(found - heaviest_.begin()));
}

std::vector<Drawing::LegendEntry> TimelinePictures::legend() const {
  std::vector<Drawing::LegendEntry> entries;
  entries.reserve(heaviest_.size() + 2);
  for (std::size_t i = 0; i < heaviest_.size(); ++i) entries.push_back({kKernelFills.at(i), oneLine(heaviest_[i], 40)});
  entries.push_back({kGrayFill, "Other kernels"});
  entries.push_back({kCopyFill, "Copies"});
  return entries;
}

void TimelinePictures::drawLane(TraceId id, const Lane& lane, TimeRange time, Drawing& drawing) const {
  constexpr double kWidth = Drawing::kWidth - kTitleWidth;
  constexpr double kHeight = kLaneHeight - 2;
  const double top = drawing.height;
  const Trace& trace = traces_[id];
  const TimeRange local = traces_.clock(id).toLocal(time);
  const double nsPerPixel = std::max(local.length().real(), 1.0) / kWidth;
  const auto xOf = [&](Time at) {
    return kTitleWidth + std::clamp((at - local.start).real() / nsPerPixel, 0.0, kWidth);
  };
  NameTally tally(trace.nameCount());
  LanePicture picture;
  pictureOf(lane, local, Resolution(nsPerPixel), tally, picture);
  drawing.bands.push_back({kTitleWidth, top, kWidth, kHeight});
  for (const BusyColumn& column : picture.columns) {
    const double height = std::clamp(kHeight * column.busy.real() / column.bucket.length().real(), 2.0, kHeight);
    const double left = xOf(column.covered.start);
    drawing.bars.push_back(
        {{left, top + kHeight - height, xOf(column.covered.end) - left, height}, colorOf(trace, column.leader)});
  }
  for (const WideEvent& event : picture.events) {
    const std::string name = oneLine(trace.shortName(event.name), 120);
    drawing.addLabeledBar({xOf(event.span.start), top, xOf(event.span.end) - xOf(event.span.start) - 0.5, kHeight},
                          colorOf(trace, event.name), name, name + ", " + formatDuration(event.span.length()));
  }
  drawing.height += kLaneHeight;
}

Drawing TimelinePictures::draw(TimeRange time, const Scope& scope, const Job& job) const {
  Drawing drawing{.height = kLaneHeight};
  drawing.captions.push_back({kTitleWidth, 12, "From " + formatTime(time.start)});
  constexpr int kTicks = 4;
  for (int tick = 1; tick <= kTicks; ++tick) {
    drawing.captions.push_back({kTitleWidth + 1.0 * (Drawing::kWidth - kTitleWidth) * tick / kTicks, 12,
                                "+" + formatDuration(time.length().real() * tick / kTicks),
                                tick == kTicks ? Drawing::Anchor::End : Drawing::Anchor::Middle});
  }
  std::optional<RowRef> above;
  for (const auto& [id, lane] : busiestLanes(traces_, time, scope, job)) {
    const Trace& trace = traces_[id];
    const Row& row = trace.row(lane.row());
    const std::string owner =
        traces_.size() > 1 && !traces_.isComparison() ? traces_.title(id) : trace.title(row.parent);
    if (std::exchange(above, RowRef{id, lane.row()}) != RowRef{id, lane.row()})
      drawing.captions.push_back(
          {0, drawing.height + 13.0, oneLine(owner, 15) + " › " + oneLine(trace.title(lane.row()), 17)});
    drawLane(id, lane, time, drawing);
  }
  return drawing;
}

}  // namespace warpline
