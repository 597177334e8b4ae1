#pragma once

#include <deque>

#include "timeline/query/lane_picture.h"

namespace warpline {

/// The picture of one lane in sight, in pieces of equal time that are kept from frame to frame. A pan then reads only
/// the pieces that come into sight, and a small zoom reads none.
class LaneTiles {
 public:
  struct Tile {
    LanePicture picture;
    /// False if it has not been read, or if a part of it was still on disk.
    bool isExact = false;
  };

  /// Makes the tiles those of `range`, without waiting for the disk. Returns the cells and events that it has read.
  std::size_t cover(const Lane& lane, TimeRange range, Resolution resolution, NameTally& tally);

  /// In the order of time. A wide event is in each tile that it reaches into.
  [[nodiscard]] const std::deque<Tile>& all() const { return tiles_; }
  /// The time from the first tile that is not exact to the last. Empty if all are.
  [[nodiscard]] TimeRange unread() const;

 private:
  [[nodiscard]] TimeRange timeOf(std::size_t tile) const;

  int level_ = -1;
  Time start_;
  std::deque<Tile> tiles_;
};

}  // namespace warpline
