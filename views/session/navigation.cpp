#include "views/session/navigation.h"

#include "timeline/base/units.h"
#include "timeline/query/range_ownership.h"
#include "views/common/qt_text.h"

namespace warpline {
namespace {

void reportEnd(Session& session, Direction direction, const QString& what) {
  Q_EMIT session.statusMessage(
      QString("There is no %1 %2.").arg(direction == Direction::Next ? "later" : "earlier", what));
}

void bringIntoView(Session& session, TimeRange span, Zoom zoom) {
  constexpr double kFewestPixels = 4;
  if (zoom == Zoom::Fit) {
    session.camera().fit(span, 0.25);
  } else if (zoom == Zoom::IfTiny && !span.empty() &&
             span.length().real() < kFewestPixels * session.viewport().nsPerPixel) {
    session.camera().fit(span, 8);
  } else {
    session.camera().reveal(span);
  }
}

const Selection* requireKernel(Session& session) {
  if (session.selectedKernel()) return &*session.selection();
  Q_EMIT session.statusMessage("Select a kernel first.");
  return nullptr;
}

}  // namespace

void goToEvent(Session& session, EventRef event, Zoom zoom) {
  const TimeRange span = session.traces().spanOf(event);
  session.selectTime(std::nullopt);
  session.select(Selection{event, span});
  session.rows().reveal(event);
  bringIntoView(session, span, zoom);
}

void goToGap(Session& session, RowRef gpu, TimeRange window, Zoom zoom) {
  session.selecting().start(
      [traces = session.request().traces, gpu, window](const Job& job) {
        return explainGap(*traces, gpu, window, job);
      },
      [&session, gpu, zoom](std::optional<GapExplanation> gap) {
        if (!gap) return Q_EMIT session.statusMessage("There is no gap between two kernels at that time.");
        const TimeRange span = gap->span;
        session.selectGap(std::move(*gap));
        if (zoom == Zoom::Keep && !span.clippedTo(session.viewport().visible()).empty()) return;
        if (const Line* line = session.rows().find({gpu, LineRole::Idle})) session.rows().setCurrent(line);
        bringIntoView(session, span, zoom);
      });
}

void goToTarget(Session& session, const RowTarget& target, Zoom zoom) {
  if (target.event) return goToEvent(session, *target.event, zoom);
  if (!target.span) return;
  if (target.gpu) return goToGap(session, *target.gpu, *target.span, zoom == Zoom::Keep ? Zoom::IfTiny : zoom);
  // Selecting would change a scope that follows the selection, and with it the table that was clicked.
  if (session.scopeMode() != ScopeMode::Selection) session.selectTime(target.span);
  bringIntoView(session, *target.span, zoom);
}

void showEvidence(Session& session, const RowTarget& target) {
  // A highlight of something else would dim the evidence.
  if (session.highlighter().similar()) session.highlighter().clear();
  if (!target.event) return goToTarget(session, target, Zoom::Fit);
  goToEvent(session, *target.event, Zoom::Keep);
  constexpr double kReadablePixels = 40;
  const TimeRange span = session.selection()->span;
  const double pixels = span.length().real() / session.viewport().nsPerPixel;
  if (pixels < kReadablePixels) session.camera().fit(span, 4);
  if (pixels > session.viewport().width / 2.0) session.camera().fit(span, 0.5);
}

void selectOnLine(Session& session, const Line& line, LanePosition position) {
  session.select(selectionAt(session, line, position));
}

Selection selectionAt(const Session& session, const Line& line, LanePosition position) {
  const Lane lane = line.lanes[position.lane];
  const TraceId trace = line.key.row.trace;
  return {{trace, lane.eventAt(position.index)}, session.traces().clock(trace).toShared(lane.span(position.index))};
}

Separation separationOf(TimeRange first, TimeRange second) {
  if (first.end <= second.start) return {{first.end, second.start}};
  return {{second.start, std::min(first.end, second.end)}, true};
}

void fitSelection(Session& session) {
  const double margin = session.selection() && !session.timeSelection() ? 0.25 : 0.02;
  session.camera().fit(session.selectedSpan().value_or(session.traces().extent()), session.gap() ? 0.25 : margin);
}

void clearSomething(Session& session) {
  if (session.gap()) session.select(std::nullopt);
  if (session.timeSelection()) return session.selectTime(std::nullopt);
  if (session.highlight() != nullptr || session.highlighter().isWorking()) return session.highlighter().clear();
  session.select(std::nullopt);
}

void stepOnRow(Session& session, Direction direction) {
  const Line* line = session.rows().current();
  // An open context has no events of its own, but one of its rows may have the selected one.
  if (line != nullptr && line->lanes.size() == 0 && session.selection())
    line = session.rows().nearestLine(session.selection()->event);
  if (line == nullptr || line->lanes.size() == 0)
    return Q_EMIT session.statusMessage("Choose a row with events first.");
  const ClockMap& clock = session.traces().clock(line->key.row.trace);
  const std::optional<Selection>& selection = session.selection();
  std::optional<LanePosition> from;
  if (selection && selection->event.trace == line->key.row.trace)
    from = findInLanes(line->lanes, selection->event.event, clock.toLocal(selection->span.start));
  const TimeRange visible = session.viewport().visible();
  Time time = direction == Direction::Next ? visible.start : visible.end;
  if (selection && visible.contains(selection->span.start)) time = selection->span.start;
  const std::optional<LanePosition> next =
      from ? neighborOf(line->lanes, *from, direction) : neighborOf(line->lanes, clock.toLocal(time), direction);
  if (!next) return reportEnd(session, direction, "event on this row");
  selectOnLine(session, *line, *next);
  session.camera().reveal(session.selection()->span);
}

void stepThroughLaunches(Session& session, Direction direction) {
  const Selection* selection = requireKernel(session);
  if (selection == nullptr) return;
  const Trace& trace = session.traces()[selection->event.trace];
  const Event kernel = trace.event(selection->event.event);
  const Column<EventId> launches = trace.launchesOf(kernel.name);
  std::uint32_t at = launches.partitionPoint([&](EventId id) { return trace.event(id).start < kernel.start; });
  while (launches[at] != kernel.id) ++at;
  at = direction == Direction::Next ? at + 1 : at - 1;
  if (at >= launches.size()) return reportEnd(session, direction, "launch of this kernel");
  goToEvent(session, {selection->event.trace, launches[at]}, Zoom::Keep);
  Q_EMIT session.statusMessage(
      toQt("Launch " + formatCount(at + 1) + " of " + formatCount(static_cast<std::int64_t>(launches.size()))));
}

void stepThroughMatches(Session& session, Direction direction) {
  if (session.highlight() == nullptr) return Q_EMIT session.statusMessage("Search for something first.");
  const Matches& matches = *session.highlight()->matches;
  const TimeRange visible = session.viewport().visible();
  Matches::Place place{direction == Direction::Next ? visible.start : visible.end};
  if (const std::optional<Selection>& selection = session.selection();
      selection && matches.stored(selection->event.trace).contains(indexOf(selection->event.event))) {
    place = {session.traces().spanOf(selection->event).start, selection->event};
    if (direction == Direction::Next) place.event.event = idAt<EventId>(indexOf(place.event.event) + 1);
  }
  if (const std::optional<EventRef> next = matches.step(session.traces(), place, direction))
    goToEvent(session, *next, Zoom::IfTiny);
}

void stepThroughBookmarks(Session& session, Direction direction) {
  const std::vector<Bookmark>& bookmarks = session.bookmarks();
  if (bookmarks.empty()) return Q_EMIT session.statusMessage("There are no bookmarks. B adds one.");
  const auto count = std::ssize(bookmarks);
  const auto selected =
      std::ranges::find(bookmarks, session.timeSelection(), [](const Bookmark& b) { return std::optional(b.span); });
  const auto other =
      std::find_if(selected, bookmarks.end(), [&](const Bookmark& b) { return b.span != session.timeSelection(); });
  auto at = direction == Direction::Next ? other - bookmarks.begin() : selected - bookmarks.begin() - 1;
  if (selected == bookmarks.end()) at = direction == Direction::Next ? 0 : -1;
  const Bookmark& bookmark = bookmarks[static_cast<std::size_t>((at + count) % count)];
  session.selectTime(bookmark.span);
  fitSelection(session);
  Q_EMIT session.statusMessage(toQt(bookmark.note).simplified());
}

void goToSlowestLaunch(Session& session) {
  const Selection* selection = requireKernel(session);
  if (selection == nullptr) return;
  const KernelRecord* kernel =
      session.traces()[selection->event.trace].findKernel(session.traces().event(selection->event).name);
  goToEvent(session, {selection->event.trace, kernel->durations.longestEvent.event}, Zoom::Fit);
}

std::vector<EventId> partnersOf(const Trace& trace, EventId event, std::size_t most) {
  if (trace.callOf(event) != EventId::None) return {trace.callOf(event)};
  if (trace.kindOf(event) != EventKind::Call) return {};
  return trace.firstLaunchedBy(event, most);
}

void goToPartner(Session& session) {
  if (!session.selection()) return Q_EMIT session.statusMessage("Select a kernel, a copy or a call first.");
  const EventRef event = session.selection()->event;
  const std::vector<EventId> partners = partnersOf(session.traces()[event.trace], event.event, 1);
  if (partners.empty()) return Q_EMIT session.statusMessage("The trace links nothing to this event.");
  goToEvent(session, {event.trace, partners[0]}, Zoom::Keep);
}

std::vector<EventRef> chainOf(const Session& session, EventRef event) {
  if (!session.hasRangeOwnership()) return {};
  const RangeOwnership& ownership = RangeOwnership::of(session.traces()[event.trace]);
  const EventId call = session.traces()[event.trace].callOf(event.event);
  std::vector<EventRef> chain;
  for (const EventId link : ownership.chainOf(call == EventId::None ? event.event : call))
    chain.push_back({event.trace, link});
  return chain;
}

void goToEnclosing(Session& session) {
  const std::vector<EventRef> chain =
      session.selection() ? chainOf(session, session.selection()->event) : std::vector<EventRef>();
  if (chain.empty()) return Q_EMIT session.statusMessage("No operator or range encloses the selection.");
  goToEvent(session, chain.back(), Zoom::IfTiny);
}

}  // namespace warpline
