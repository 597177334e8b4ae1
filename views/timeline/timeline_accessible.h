#pragma once

namespace warpline {

class TimelineView;

/// Shows the timeline to screen readers as a tree of its visible rows, with the selected event as its value, and tells
/// them when the current row or the selection changes.
void makeAccessible(TimelineView& view);

}  // namespace warpline
