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

  /// Covers whole buckets that have no cell. `events` are those that start in them. Each is unpacked once.
  void scan(TimeRange range, IndexRange events) {
    const std::uint32_t base = events.first > 0 ? events.first - 1 : 0;
    const EventSlice slice = lane_.slice({base, events.last});
    picture_.work += slice.size();
    const auto read = [&](std::uint32_t index) {
      if (index == events.last) return WideEvent{index, {range.end, range.end}};
      const PackedEvent event = slice[index - base];
      return WideEvent{index, event.span(), event.name()};
    };
    WideEvent last = events.first > 0 ? read(base) : WideEvent{0, {range.start, range.start}};
    WideEvent next = read(events.first);
    for (Time at = range.start; at < range.end; at = at + step_) {
      const bool narrowReachesIn = last.span.end > at && last.span.length() < wide_;
      if (!narrowReachesIn) {
        if (next.index == events.last) return;
        at = bucketStart(next.span.start, level_);
      }
      const Time end = at + step_;
      BusyColumn column{{at, end}, {narrowReachesIn ? at : next.span.start, at}, {}, {next.index, next.index}};
      // Most buckets hold one event, which needs no tally.
      int touching = last.span.end > at ? 1 : 0;
      for (; next.span.start < end; next = read(next.index + 1)) {
        if (touching++ > 0) weigh(last, column);
        last = next;
      }
      if (touching > 1) {
        const Time coveredBefore = column.covered.end;
        weigh(last, column);
        if (last.span.length() >= wide_) column.covered.end = coveredBefore;
        std::tie(column.leader, column.runnerUp) = tally_.takeTopTwo();
      } else {
        column.covered.end = std::min(last.span.end, end);
        column.busy = column.covered.length();
        column.leader = last.name;
      }
      column.events.last = next.index;
      const bool endsWide = !column.events.empty() && last.span.length() >= wide_;
      if (endsWide) picture_.events.push_back(last);
      if (narrowReachesIn || column.events.size() > (endsWide ? 1U : 0U)) picture_.columns.push_back(column);
    }
  }

  /// Counts the part of an event that lies in a column's bucket.
  void weigh(const WideEvent& event, BusyColumn& column) {
    column.covered.end = std::min(event.span.end, column.bucket.end);
    const Duration inside = column.covered.end - std::max(event.span.start, column.bucket.start);
    column.busy += inside;
    tally_.add(event.name, inside);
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
      wide(bucketLength(level) + bucketLength(level) / 2) {}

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
