#pragma once

#include <vector>

#include "timeline/model/lane.h"
#include "timeline/model/name_tally.h"

namespace warpline {

/// An event that is wide enough to be drawn as itself.
struct WideEvent {
  std::uint32_t index = 0;
  TimeRange span;
  NameId name = NameId::None;
};

/// A bucket of time, one to two pixels wide, that holds events too narrow to be drawn as themselves.
struct BusyColumn {
  TimeRange bucket;
  /// The part of the bucket in which those events lie; all of it where they are many.
  TimeRange covered;
  Duration busy;
  /// The events that start in the bucket.
  IndexRange events;
  NameId leader = NameId::None;
  NameId runnerUp = NameId::None;
};

/// What one lane looks like at one zoom. Both lists are in time order.
struct LanePicture {
  std::vector<WideEvent> events;
  std::vector<BusyColumn> columns;
  /// The index cells and events that were read to make it.
  std::size_t work = 0;
};

/// How a zoom level cuts time into columns.
struct Resolution {
  explicit Resolution(double nanosecondsPerPixel);

  /// Buckets are 2^level ns long: the shortest that are at least a pixel wide.
  int level = 0;
  /// One and a half buckets, which is about two pixels. A picture thus depends on the level alone, and serves several
  /// zooms.
  Duration wide;
};

/// Replaces `picture` with what `lane` shows during `range`. The cost follows the pixels, not the events.
void pictureOf(const Lane& lane, TimeRange range, Resolution resolution, NameTally& tally, LanePicture& picture);

/// The same without waiting for the disk. Where that would be needed it returns false, and `picture` has only the cells
/// of the finest level that is in memory, if any.
bool quickPictureOf(const Lane& lane, TimeRange range, Resolution resolution, NameTally& tally, LanePicture& picture);

}  // namespace warpline
