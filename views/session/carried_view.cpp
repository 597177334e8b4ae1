#include "views/session/carried_view.h"

namespace warpline {
namespace {

std::optional<EventRef> twinOf(const Trace& part, EventId id, const Trace& whole, Duration later) {
  const Event event = part.event(id);
  const Row& row = part.row(part.rowOf(id));
  for (const Lane lane : whole.storedLanes()) {
    const Row& other = whole.row(lane.row());
    if (other.kind != row.kind || other.number != row.number ||
        whole.row(other.parent).number != part.row(row.parent).number)
      continue;
    const std::uint32_t at = lane.firstFrom(event.start + later);
    if (at < lane.size() && lane.start(at) == event.start + later &&
        whole.fullName(lane.name(at)) == part.fullName(event.name))
      return EventRef{TraceId{}, lane.eventAt(at)};
  }
  return std::nullopt;
}

}  // namespace

ViewState viewCarriedTo(const TraceSet& whole, const Session& preview) {
  const Trace& part = preview.traces()[TraceId{}];
  // Where time counts from the first event, the rest may have brought an earlier one.
  const Duration later = part.facts().shift - whole[TraceId{}].facts().shift;
  const auto moved = [later](TimeRange time) { return TimeRange{time.start + later, time.end + later}; };
  ViewState state = viewStateFromJson(whole, toJson(preview.traces(), preview.viewState()));
  state.view = moved(preview.viewport().visible());
  if (const std::optional<TimeRange>& time = preview.timeSelection()) state.selectedTime = moved(*time);
  if (const std::optional<Selection>& selection = preview.selection())
    state.selected = twinOf(part, selection->event.event, whole[TraceId{}], later);
  return state;
}

}  // namespace warpline
