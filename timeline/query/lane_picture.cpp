#include "timeline/query/lane_picture.h"

#include <cmath>

#include "timeline/model/no_disk_wait.h"

namespace warpline {
namespace {

/// Walks a lane from left to right: over index cells where there are some, and over the events between them.
class Walk {
 public:
  Walk(const Lane& lane, Resolution resolution, NameTally& tally, LanePicture& picture)
      : lane_(lane),
        level_(resolution.level),
        step_(bucketLength(level_)),
        wide_(resolution.wide),
        tally_(tally),
        picture_(picture) {}

  void run(TimeRange range) {
    Time at = bucketStart(range.start, level_);
    const Time end = bucketStart(range.end - Duration{1}, level_) + step_;
    const std::span<const IndexCell> cells = lane_.cells(level_, {at, end});
    std::uint32_t next = lane_.firstFrom(at);
    if (next > 0 && lane_.end(next - 1) > at) addIfWide(next - 1);
    for (const IndexCell& cell : cells) {
      if (at < cell.start) scan({at, cell.start}, {next, cell.events.first});
      at = cell.start + step_;
      next = cell.events.last;
      const TimeRange bucket{cell.start, at};
      picture_.columns.push_back(
          {bucket, bucket, {static_cast<std::int64_t>(cell.busy)}, cell.events, cell.leader, cell.runnerUp});
      if (cell.endsLong != 0) addIfWide(next - 1);
    }
    picture_.work += cells.size();
    if (at < end) scan({at, end}, {next, lane_.firstFrom(end)});
  }

 private:
  void addIfWide(std::uint32_t index) {
    if (lane_.duration(index) >= wide_) picture_.events.push_back({index, lane_.span(index), lane_.name(index)});
  }

  /// Covers whole buckets that have no cell. `events` are those that start in them.
  void scan(TimeRange range, IndexRange events) {
    const std::uint32_t base = events.first > 0 ? events.first - 1 : 0;
    const LaneSlice slice = lane_.slice({base, events.last});
    picture_.work += slice.size();
    std::uint32_t next = events.first - base;
    for (Time at = range.start; at < range.end; at = at + step_) {
      const bool narrowReachesIn = next > 0 && slice.end(next - 1) > at && slice.duration(next - 1) < wide_;
      if (!narrowReachesIn) {
        if (next == slice.size()) return;
        at = bucketStart(slice.starts[next], level_);
      }
      const std::uint32_t first = next;
      while (next < slice.size() && slice.starts[next] < at + step_) ++next;
      const bool endsWide = next > first && slice.duration(next - 1) >= wide_;
      if (endsWide)
        picture_.events.push_back(
            {base + next - 1, {slice.starts[next - 1], slice.end(next - 1)}, slice.names[next - 1]});
      const IndexRange narrow{narrowReachesIn ? first - 1 : first, endsWide ? next - 1 : next};
      if (narrow.empty()) continue;
      BusyColumn& column = picture_.columns.emplace_back();
      column.bucket = {at, at + step_};
      column.covered = TimeRange{slice.starts[narrow.first], slice.end(narrow.last - 1)}.clippedTo(column.bucket);
      column.events = {base + first, base + next};
      weigh(slice, {first > 0 && slice.end(first - 1) > at ? first - 1 : first, next}, column);
    }
  }

  /// Sets a column's busy time and leading names from the events that touch its bucket.
  void weigh(const LaneSlice& slice, IndexRange touching, BusyColumn& column) {
    const std::uint32_t first = touching.first;
    const std::uint32_t last = touching.last - 1;
    const auto clipped = [&](std::uint32_t i) {
      return TimeRange{slice.starts[i], slice.end(i)}.clippedTo(column.bucket).length();
    };
    column.busy = clipped(first);
    column.leader = slice.names[first];
    if (first == last) return;
    tally_.add(slice.names[first], column.busy);
    for (std::uint32_t i = first + 1; i < last; ++i) tally_.add(slice.names[i], slice.duration(i));
    const Duration tail = clipped(last);
    tally_.add(slice.names[last], tail);
    column.busy += tail + Duration{static_cast<std::int64_t>(slice.sums[last] - slice.sums[first + 1])};
    std::tie(column.leader, column.runnerUp) = tally_.takeTopTwo();
  }

  const Lane& lane_;
  int level_;
  Duration step_;
  Duration wide_;
  NameTally& tally_;
  LanePicture& picture_;
};

}  // namespace

Resolution::Resolution(double nanosecondsPerPixel)
    : level(std::clamp(static_cast<int>(std::ceil(std::log2(nanosecondsPerPixel))), 0, IndexCell::kTopLevel)),
      wide(std::max(Duration{std::llround(std::ceil(2 * nanosecondsPerPixel))}, bucketLength(level))) {}

void pictureOf(const Lane& lane, TimeRange range, Resolution resolution, NameTally& tally, LanePicture& picture) {
  picture.events.clear();
  picture.columns.clear();
  picture.work = 0;
  if (!range.empty()) Walk(lane, resolution, tally, picture).run(range);
}

bool quickPictureOf(const Lane& lane, TimeRange range, Resolution resolution, NameTally& tally, LanePicture& picture) {
  const NoDiskWait noWait;
  for (int level = resolution.level - 1; level <= IndexCell::kTopLevel; level += level < resolution.level + 2 ? 1 : 2) {
    try {
      if (level < resolution.level) {
        pictureOf(lane, range, resolution, tally, picture);
        return true;
      }
      for (const IndexCell& cell : lane.cells(level, {bucketStart(range.start, level), range.end})) {
        const TimeRange bucket{cell.start, cell.start + bucketLength(level)};
        picture.columns.push_back(
            {bucket, bucket, {static_cast<std::int64_t>(cell.busy)}, cell.events, cell.leader, cell.runnerUp});
      }
      if (!picture.columns.empty()) break;
    } catch (const NotInMemory&) {
      picture.events.clear();
      picture.columns.clear();
    }
  }
  return false;
}

}  // namespace warpline
