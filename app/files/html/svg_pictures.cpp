#include "app/files/html/svg_pictures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "app/files/html/html_page.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/lane_picture.h"

namespace warpline {
namespace {

constexpr int kSvgWidth = 1050;
constexpr int kTitleWidth = 210;
constexpr int kLaneHeight = 20;

// All of these take dark text, and show on a light page and on a dark one.
constexpr auto kKernelFills =
    std::to_array<std::string_view>({"#6aaef5", "#f0a35a", "#6cc68a", "#d592ec", "#e6cf55", "#f08a8a", "#56cfd2"});
constexpr auto kPathFills =
    std::to_array<std::string_view>({"#6aaef5", "#e58bb8", "#66bcc0", "#e08a80", "#93a6d6", "#8fbc84", "#e0b45e",
                                     "#c792d6", "#a99cc9", "#b79a80", "#9aa1ad"});
static_assert(kPathFills.size() == kPathKindKeys.size());

std::string svgOf(int height, std::string_view description, std::string_view content) {
  return fmt::format("<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">\n{}</svg>\n", kSvgWidth, height,
                     escapedHtml(description), content);
}

struct SvgBox {
  double x;
  double y;
  double width;
  double height;
};

std::string svgRect(SvgBox box, std::string_view fill, std::string_view tip = {}) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}">{}</rect>)", box.x, box.y,
                     std::max(box.width, 0.6), box.height, fill, tip.empty() ? "" : htmlElement("title", tip));
}

std::string svgText(double x, double y, std::string_view text, std::string_view attributes = {}) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes, escapedHtml(text));
}

/// With as much of the label as fits.
std::string labeledRect(SvgBox box, std::string_view fill, std::string_view label, std::string_view tip) {
  constexpr double kCharacterWidth = 6.4;
  const auto room = static_cast<std::size_t>(std::max(box.width - 6, 0.0) / kCharacterWidth);
  return svgRect(box, fill, tip) +
         (room < 5 ? "" : svgText(box.x + 4, box.y + box.height / 2 + 4, oneLine(label, room), R"(class="on")"));
}

std::string legendEntry(std::string_view fill, std::string_view text) {
  return fmt::format(R"(<span><i style="background:{}"></i>{}</span> )", fill, escapedHtml(text));
}

/// The lanes of those rows of some kinds that are the busiest during `time`, in the trace's order.
std::vector<std::pair<TraceId, Lane>> busiestLanes(const TraceSet& traces, TimeRange time, std::optional<Side> side) {
  constexpr std::size_t kMostLanes = 16;
  constexpr std::uint32_t kMostOfRow = 2;
  struct Candidate {
    TraceId trace;
    std::uint32_t lane;
    std::pair<bool, Duration> weight;
  };
  std::vector<Candidate> candidates;
  for (const TraceId id : traces.ids()) {
    for (std::uint32_t number = 0;
         traces.side(id) == side.value_or(traces.side(id)) && number < traces[id].storedLanes().size(); ++number) {
      const Lane lane = traces[id].storedLanes()[number];
      const Row& row = traces[id].row(lane.row());
      const bool isWanted = row.kind == RowKind::Stream || row.kind == RowKind::Ranges || row.kind == RowKind::Calls;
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

std::string pathPicture(const PathSplit& split) {
  std::string content;
  std::string legend;
  double left = 0;
  for (const PathSplit::Part& part : split.parts) {
    const double percent = percentOf(part.time, split.total);
    const std::string label = fmt::format("{} {}", titleOf(part.kind), formatDuration(part.time));
    const std::string whole =
        part.leader.empty() ? label
                            : fmt::format("{}, of which {} {}", label, part.leader, formatDuration(part.leaderTime));
    const double width = percent / 100 * kSvgWidth;
    const std::string_view fill = kPathFills.at(indexOf(part.kind));
    content += labeledRect({left, 0, width - 1, 28}, fill,
                           width > 7.0 * static_cast<double>(whole.size()) ? whole : label, whole);
    legend += legendEntry(fill, fmt::format("{} {}", titleOf(part.kind), formatPercent(percent)));
    left += width;
  }
  return svgOf(28, split.title(), content) + R"(<p class="legend">)" + legend + "</p>\n";
}

std::string stepPicture(const Steps& steps) {
  constexpr int kHeight = 90;
  constexpr int kAxis = 70;
  constexpr std::size_t kMostBars = 300;
  const auto length = [](const Step& step) { return step.span.length(); };
  const double usual = std::max(length(steps.typical()).real(), 1.0);
  // A long warm-up would flatten all else.
  const double top = std::clamp(length(std::ranges::max(steps.all, {}, length)).real(), usual, 3 * usual);
  const std::size_t perBar = (steps.all.size() - 1) / kMostBars + 1;
  const double stride = std::min(
      1.0 * (kSvgWidth - kAxis) / std::ceil(static_cast<double>(steps.all.size()) / static_cast<double>(perBar)), 60.0);
  const double level = 8 + kHeight * (1 - usual / top);
  std::string content = svgText(kAxis - 8, level + 4, formatDuration(usual), R"(text-anchor="end")");
  double left = kAxis;
  for (std::size_t first = 0; first < steps.all.size(); first += perBar) {
    const std::span<const Step> some = std::span(steps.all).subspan(first, std::min(perBar, steps.all.size() - first));
    const Step& step = *std::ranges::max_element(some, {}, length);
    const double height = kHeight * std::min(length(step).real() / top, 1.0);
    const std::string_view steady = kKernelFills.at(step.kind == StepKind::Outlier ? 1 : 0);
    content += svgRect({left, 8 + kHeight - height, stride * 0.85, height},
                       step.kind == StepKind::WarmUp ? kPathFills.back() : steady,
                       fmt::format("Step {}: {}", &step - steps.all.data() + 1, formatDuration(length(step))));
    left += stride;
  }
  return svgOf(kHeight + 8, "The duration of each step", content) + R"(<p class="legend">)" +
         legendEntry(kPathFills.back(), "Warm-up") + legendEntry(kKernelFills[0], "Ordinary") +
         legendEntry(kKernelFills[1], "Outlier") + "Bars are cut at three times the typical step.</p>\n";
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

std::string_view TimelinePictures::colorOf(const Trace& trace, NameId name) const {
  const EventKind kind = trace.kindOf(name);
  if (kind == EventKind::Call) return trace.traitsOf(name).call == CallKind::Synchronization ? "#cdb68c" : "#a9b4c8";
  if (kind != EventKind::Kernel) return isGpuWork(kind) ? "#8fb0ab" : "#c3c0d6";
  const auto found = std::ranges::find(heaviest_, trace.shortName(name));
  return found == heaviest_.end() ? kPathFills.back()
                                  : kKernelFills.at(static_cast<std::size_t>(found - heaviest_.begin()));
}

std::string TimelinePictures::legend() const {
  std::string entries;
  for (std::size_t i = 0; i < heaviest_.size(); ++i)
    entries += legendEntry(kKernelFills.at(i), oneLine(heaviest_[i], 40));
  return R"(<p class="legend">)" + entries + legendEntry(kPathFills.back(), "Other kernels") +
         legendEntry("#8fb0ab", "Copies") + "</p>\n";
}

std::string TimelinePictures::drawLane(TraceId id, const Lane& lane, TimeRange time, int top) const {
  constexpr double kWidth = kSvgWidth - kTitleWidth;
  constexpr double kHeight = kLaneHeight - 2;
  const Trace& trace = traces_[id];
  const TimeRange local = traces_.clock(id).toLocal(time);
  const double nsPerPixel = std::max(local.length().real(), 1.0) / kWidth;
  const auto xOf = [&](Time at) {
    return kTitleWidth + std::clamp((at - local.start).real() / nsPerPixel, 0.0, kWidth);
  };
  NameTally tally(trace.nameCount());
  LanePicture picture;
  pictureOf(lane, local, Resolution(nsPerPixel), tally, picture);
  std::string content =
      fmt::format(R"(<rect class="band" x="{}" y="{}" width="{}" height="{}"/>)", kTitleWidth, top, kWidth, kHeight);
  for (const BusyColumn& column : picture.columns) {
    const double height = std::clamp(kHeight * column.busy.real() / column.bucket.length().real(), 2.0, kHeight);
    content += svgRect({xOf(column.covered.start), top + kHeight - height,
                        xOf(column.covered.end) - xOf(column.covered.start), height},
                       colorOf(trace, column.leader));
  }
  for (const WideEvent& event : picture.events) {
    const std::string name = oneLine(trace.shortName(event.name), 120);
    content +=
        labeledRect({xOf(event.span.start), 1.0 * top, xOf(event.span.end) - xOf(event.span.start) - 0.5, kHeight},
                    colorOf(trace, event.name), name, name + ", " + formatDuration(event.span.length()));
  }
  return content + "\n";
}

std::string TimelinePictures::draw(TimeRange time, std::optional<Side> side) const {
  std::string content;
  constexpr int kTicks = 4;
  for (int tick = 0; tick <= kTicks; ++tick) {
    const double x = kTitleWidth + 1.0 * (kSvgWidth - kTitleWidth) * tick / kTicks;
    const std::string_view inner = tick == kTicks ? R"(text-anchor="end")" : R"(text-anchor="middle")";
    content += svgText(
        x, 12,
        tick == 0 ? "From " + formatTime(time.start) : "+" + formatDuration(time.length().real() * tick / kTicks),
        tick == 0 ? "" : inner);
  }
  int top = kLaneHeight;
  std::optional<RowRef> above;
  for (const auto& [id, lane] : busiestLanes(traces_, time, side)) {
    const Trace& trace = traces_[id];
    const Row& row = trace.row(lane.row());
    const std::string owner =
        traces_.size() > 1 && !traces_.isComparison() ? traces_.title(id) : trace.title(row.parent);
    if (std::exchange(above, RowRef{id, lane.row()}) != RowRef{id, lane.row()})
      content += svgText(0, top + 13, oneLine(owner, 15) + " › " + oneLine(trace.title(lane.row()), 17));
    content += drawLane(id, lane, time, top);
    top += kLaneHeight;
  }
  return svgOf(top, "A stretch of the timeline", content);
}

}  // namespace warpline
