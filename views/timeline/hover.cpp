#include "views/timeline/hover.h"

#include <QFontMetrics>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/lane_picture.h"
#include "timeline/table/event_facts.h"
#include "views/common/qt_text.h"
#include "views/rows/line_text.h"
#include "views/theme/cause_colors.h"

namespace warpline {
namespace {

constexpr double kReachPixels = 3;
constexpr std::size_t kMostLeaders = 4;
constexpr std::size_t kLongestName = 64;

void addFullName(std::vector<TipLine>& tip, std::string_view fullName) {
  constexpr qsizetype kLineLength = 72;
  constexpr qsizetype kMostLines = 3;
  const QString text = toQt(oneLine(fullName, kLineLength * kMostLines));
  for (qsizetype at = 0; at < text.size(); at += kLineLength)
    tip.push_back({.text = text.mid(at, kLineLength), .isDim = true});
}

std::vector<TipLine> eventTip(const Session& session, const Hit& hit) {
  const TraceId id = hit.line->key.row.trace;
  const Trace& trace = session.traces()[id];
  const Lane lane = hit.line->lanes[hit.position.lane];
  const Event event = trace.event(lane.eventAt(hit.position.index));
  const EventKind kind = trace.kindOf(event.name);
  const std::string label = labelOf(trace, event);
  const std::string amount = kind == EventKind::Mark ? formatTime(session.traces().clock(id).toShared(event.start))
                                                     : formatDuration(lane.duration(hit.position.index));
  std::vector<TipLine> tip{
      {toQt(oneLine(label, kLongestName)), toQt(amount), session.colors().ofEvent({id, event.id})}};
  const auto addDim = [&](const std::string& text) { tip.push_back({.text = toQt(text), .isDim = true}); };
  if (hit.line->key.role == LineRole::Projection)
    addDim("Its work on the GPU; on its thread it took " + formatDuration(event.duration));
  if (const std::string fields = tooltipOf(session.request(), {id, event.id}); !fields.empty()) addDim(fields);
  if (const EventField* field = session.colors().field(); field != nullptr && field->tooltip.empty()) {
    const std::string text = displayText(field->of({session.request(), {id, event.id}}), field->info.type);
    if (!text.empty()) addDim(oneLine(std::string(field->info.title) + ": " + text, kLongestName));
  }
  const bool isShortened = trace.fullName(event.name) != trace.shortName(event.name) && !isTransfer(kind);
  if (isShortened || characterCount(label) > kLongestName) addFullName(tip, trace.fullName(event.name));
  return tip;
}

std::vector<TipLine> pixelTip(const Session& session, TraceId id, const PixelSummary& summary) {
  std::vector<TipLine> tip{{toQt(formatCount(summary.count, "event") + " in " + formatDuration(summary.span.length())),
                            toQt(formatPercent(percentOf(summary.busy, summary.span.length())) + " busy")}};
  for (const NameTime& leader : std::span(summary.leaders).first(std::min(summary.leaders.size(), kMostLeaders))) {
    tip.push_back({toQt(oneLine(session.traces()[id].shortName(leader.name), kLongestName)),
                   summary.hasTimes ? toQt(formatPercent(percentOf(leader.time, summary.busy))) : QString(),
                   session.colors().ofName(id, leader.name)});
  }
  if (summary.leaders.size() > kMostLeaders) {
    tip.push_back({.text = toQt("and " + formatCount(static_cast<std::int64_t>(summary.leaders.size() - kMostLeaders),
                                                     "other name")),
                   .isDim = true});
  }
  return tip;
}

std::vector<TipLine> counterTip(const Session& session, RowRef row, TimeRange pixel) {
  const Counter counter = session.traces()[row.trace].counterOf(row.row);
  const ValueSpan values = counter.spanDuring(session.traces().clock(row.trace).toLocal(pixel));
  if (values.empty()) return {};
  std::string text = formatCounterValue(values.lowest, counter.unit());
  if (values.highest != values.lowest) text += " – " + formatCounterValue(values.highest, counter.unit());
  return {{toQt(oneLine(session.traces()[row.trace].title(row.row), kLongestName)), toQt(text)}};
}

std::vector<TipLine> idleTip(const IdlePicture::Shares& shares) {
  std::vector<IdleCauseInfo> causes(kIdleCauses.begin(), kIdleCauses.end());
  const auto percentOfCause = [&](const IdleCauseInfo& info) { return 100.0 * shares.at(indexOf(info.cause)); };
  std::erase_if(causes, [&](const IdleCauseInfo& info) { return percentOfCause(info) < 1e-4; });
  std::ranges::stable_sort(causes, std::greater<>(), percentOfCause);
  std::vector<TipLine> tip;
  tip.reserve(causes.size() + 1);
  for (const IdleCauseInfo& info : causes)
    tip.push_back({toQt(info.title), toQt(formatPercent(percentOfCause(info))), colorOf(info.cause)});
  if (!causes.empty()) tip.push_back({.text = toQt(causes[0].meaning) + ". Click for more.", .isDim = true});
  return tip;
}

std::vector<TipLine> headerTip(const Session& session, const Line& line) {
  if (line.key.role >= LineRole::Fold) return {};
  std::vector<TipLine> tip{{toQt(titleOf(session.traces(), session.rows().choices(), line))}};
  const Row& row = session.traces()[line.key.row.trace].row(line.key.row.row);
  if (line.key.role == LineRole::Projection)
    tip.push_back({.text = "Each range, from the first to the last work that was launched in it", .isDim = true});
  if (line.key.role == LineRole::Idle)
    tip.push_back({.text = "When no kernel ran, colored by why. A click explains a gap", .isDim = true});
  if (line.key.role == LineRole::Kernel)
    addFullName(tip, session.traces()[line.key.row.trace].fullName(line.key.kernel));
  if (line.key.role != LineRole::Row) return tip;
  std::string figures = formatCount(row.events, row.kind == RowKind::Counter ? "sample" : "event");
  if (row.kernels > 0) {
    figures += (row.gpu == GpuId::None ? "; launched " : "; ") + formatCount(row.kernels, "kernel") + ", " +
               formatDuration(row.kernelTime) + ", " +
               formatPercent(percentOfRun(session.traces(), line.key.row.trace, row.kernelTime)) + " of kernel time";
  }
  tip.push_back({.text = toQt(figures), .isDim = true});
  return tip;
}

}  // namespace

std::optional<Hit> hitAt(const Session& session, const TimelineGeometry& geometry, QPointF point) {
  const Line* line = point.x() >= geometry.headerWidth() ? geometry.lineAt(static_cast<int>(point.y())) : nullptr;
  const std::optional<std::uint32_t> lane = line != nullptr ? geometry.laneAt(*line, point.y()) : std::nullopt;
  if (!lane) return std::nullopt;
  const Time time = session.traces().clock(line->key.row.trace).toLocal(geometry.timeAt(point.x()));
  const std::optional<std::uint32_t> index =
      eventNear(line->lanes[*lane], time, {std::llround(kReachPixels * session.viewport().nsPerPixel)});
  if (!index) return std::nullopt;
  return Hit{line, {*lane, *index}};
}

std::vector<TipLine> tipAt(const Session& session, const TimelineGeometry& geometry, QPointF point, NameTally& tally,
                           const IdlePictures& idle) {
  const Line* line = geometry.lineAt(static_cast<int>(point.y()));
  if (line == nullptr) return {};
  if (point.x() < geometry.headerWidth()) return headerTip(session, *line);
  const RowRef row = line->key.row;
  const Time time = geometry.timeAt(point.x());
  const TimeRange pixel{time, std::max(geometry.timeAt(point.x() + 1), time + Duration{1})};
  if (line->key.role == LineRole::Idle) return idleTip(idle.readerOf(row).sharesOf(pixel));
  if (line->key.role == LineRole::Row && session.traces()[row.trace].row(row.row).kind == RowKind::Counter)
    return counterTip(session, row, pixel);
  const std::optional<Hit> hit = hitAt(session, geometry, point);
  if (!hit) return {};
  const Lane lane = line->lanes[hit->position.lane];
  const Resolution resolution(session.viewport().nsPerPixel);
  if (lane.duration(hit->position.index) < resolution.wide) {
    const TimeRange span = lane.span(hit->position.index);
    const Time within = std::clamp(session.traces().clock(row.trace).toLocal(time), span.start,
                                   std::max(span.start, span.end - Duration{1}));
    if (const PixelSummary summary = summarizePixel(lane, within, resolution.level, tally); summary.count > 1)
      return pixelTip(session, row.trace, summary);
  }
  return eventTip(session, *hit);
}

}  // namespace warpline
