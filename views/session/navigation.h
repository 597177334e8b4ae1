#pragma once

#include <vector>

#include "timeline/query/hit_test.h"
#include "timeline/table/table.h"
#include "views/session/session.h"

// The ways of moving the selection and the view, which keys, menus, tables and links share.

namespace warpline {

enum class Zoom : std::uint8_t {
  /// Only pans, and only if need be.
  Keep,
  /// Also zooms in if the event would be too narrow to see.
  IfTiny,
  Fit,
};

/// Selects an event and brings it, and its row, into view.
void goToEvent(Session& session, EventRef event, Zoom zoom);
/// Selects the longest gap of a GPU that reaches into `window`, a moment later.
void goToGap(Session& session, RowRef gpu, TimeRange window, Zoom zoom);
/// Goes to what a row of a table or a finding stands for.
void goToTarget(Session& session, const RowTarget& target, Zoom zoom);
/// The same, but zoomed so that it and what lies around it can be read.
void showEvidence(Session& session, const RowTarget& target);
/// An event as a line shows it.
[[nodiscard]] Selection selectionAt(const Session& session, const Line& line, LanePosition position);
void selectOnLine(Session& session, const Line& line, LanePosition position);
/// The pause between two events, or the time that they share.
struct Separation {
  TimeRange span;
  bool overlaps = false;
};
/// `first` must not start after `second`.
[[nodiscard]] Separation separationOf(TimeRange first, TimeRange second);

void fitSelection(Session& session);
/// Clears one thing at a time: the selected time, then the highlight, then the selected event.
void clearSomething(Session& session);

void stepOnRow(Session& session, Direction direction);
void stepThroughLaunches(Session& session, Direction direction);
void stepThroughMatches(Session& session, Direction direction);
void stepThroughBookmarks(Session& session, Direction direction);
void goToSlowestLaunch(Session& session);

/// A GPU event's launch call, or a call's GPU events.
[[nodiscard]] std::vector<EventId> partnersOf(const Trace& trace, EventId event, std::size_t most);
void goToPartner(Session& session);
/// The ranges, frames and operators that led to an event, outermost first; for GPU work, those of its call.
[[nodiscard]] std::vector<EventRef> chainOf(const Session& session, EventRef event);
/// Goes to the innermost of them.
void goToEnclosing(Session& session);

}  // namespace warpline
