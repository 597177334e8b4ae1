#pragma once

#include <memory>
#include <vector>

#include "timeline/model/lane_merge.h"
#include "timeline/store/lane_store.h"

namespace warpline {

/// An entry of a derived lane, which shows `event` again over `span`.
[[nodiscard]] inline RawEvent referenceTo(const Event& event, TimeRange span) {
  return {span.start, span.end, event.name, indexOf(event.id)};
}

/// Adds the events of stored lanes to `derived` as one row, packed into the few lanes that their overlap needs.
IndexRange addMergedRow(LaneStore& derived, RowId row, const std::vector<LanePart>& parts, const Job& job);

}  // namespace warpline
