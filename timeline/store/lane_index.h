#pragma once

#include "timeline/base/job.h"
#include "timeline/model/lane.h"
#include "timeline/model/name_tally.h"
#include "timeline/platform/scratch.h"

namespace warpline {

/// A bucket in which at most this many events start is scanned when drawn.
inline constexpr std::uint32_t kScanLimit = 20;

/// Appends the index of one lane to `cells`, in the order that LaneRecord promises. O(n) for a bounded set of names.
///
/// A bucket gets a cell where more than kScanLimit events start. A burst with nothing near it would repeat its cell
/// at many levels, yet few such bursts fit on a screen; so the limit doubles with each level, up to six, by which a
/// bucket's events are all that the buckets above it hold.
void indexLane(const EventSlice& lane, NameTally& tally, SpillFile& cells, const Job& job);

}  // namespace warpline
