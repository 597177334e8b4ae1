#include "views/timeline/lane_tiles.h"

namespace warpline {
namespace {

/// A tile has two to the power of this many buckets. Smaller tiles cost more searches, and larger ones reach further
/// out of sight.
constexpr int kTileBits = 7;

}  // namespace

TimeRange LaneTiles::timeOf(std::size_t tile) const {
  const Duration length = bucketLength(level_ + kTileBits);
  const Time start = start_ + length * static_cast<std::int64_t>(tile);
  return {start, start + length};
}

std::size_t LaneTiles::cover(const Lane& lane, TimeRange range, Resolution resolution, NameTally& tally) {
  const Duration length = bucketLength(resolution.level + kTileBits);
  const Time start = bucketStart(range.start, resolution.level + kTileBits);
  const auto count = static_cast<std::size_t>((range.end - start + length - Duration{1}).ns / length.ns);
  const bool isNear = level_ == resolution.level && start < timeOf(tiles_.size()).start && start_ < range.end;
  if (!isNear) {
    // The tiles stay, so that their memory is used again.
    for (Tile& tile : tiles_) tile.isExact = false;
    level_ = resolution.level;
    start_ = start;
  }
  for (; start_ < start; start_ = start_ + length) tiles_.pop_front();
  for (; start_ > start; start_ = start_ - length) tiles_.emplace_front();
  tiles_.resize(count);
  std::size_t work = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (tiles_[i].isExact) continue;
    Tile& tile = tiles_[i];
    tile.isExact = quickPictureOf(lane, timeOf(i), resolution, tally, tile.picture);
    work += tile.picture.work;
    if (tile.isExact) continue;
    // Each try at what is on disk costs time, so one coarse picture stands in for the unread tiles that follow too.
    const Time from = timeOf(i).start;
    for (; i + 1 < count && !tiles_[i + 1].isExact; ++i) tiles_[i + 1].picture = {};
    quickPictureOf(lane, {from, timeOf(i).end}, resolution, tally, tile.picture);
  }
  return work;
}

TimeRange LaneTiles::unread() const {
  TimeRange time = kNoTime;
  for (std::size_t i = 0; i < tiles_.size(); ++i) {
    if (!tiles_[i].isExact) time = time.joinedWith(timeOf(i));
  }
  return time;
}

}  // namespace warpline
