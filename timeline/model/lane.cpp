#include "timeline/model/lane.h"

namespace warpline {

LaneSlice Lane::slice(IndexRange range) const {
  const std::uint32_t first = offset() + range.first;
  return {columns_->starts.slice(first, range.size()), columns_->sums.slice(first, range.size() + 1),
          columns_->names.slice(first, range.size())};
}

std::uint32_t Lane::firstFrom(Time time) const {
  return columns_->starts.part(record_.events).partitionPoint([time](Time start) { return start < time; });
}

IndexRange Lane::startingIn(TimeRange range) const {
  const std::uint32_t first = firstFrom(range.start);
  return {first, range.empty() ? first : firstFrom(range.end)};
}

IndexRange Lane::touching(TimeRange range) const {
  IndexRange events = startingIn(range);
  if (!range.empty() && events.first > 0 && end(events.first - 1) > range.start) --events.first;
  return events;
}

Duration Lane::busyTime(TimeRange range) const {
  const IndexRange events = touching(range);
  if (events.empty()) return {};
  const TimeRange covered{start(events.first), end(events.last - 1)};
  return total(events) - (covered.length() - covered.clippedTo(range).length());
}

std::span<const IndexCell> Lane::cells(int level, TimeRange range) const {
  const Column<IndexCell> all = columns_->cells.part(record_.cells);
  const auto firstFrom = [&](Time time) {
    return all.partitionPoint([&](const IndexCell& cell) {
      const int cellLevel = cell.level;
      return cellLevel < level || (cellLevel == level && cell.start < time);
    });
  };
  return all.slice({firstFrom(range.start), firstFrom(range.end)});
}

}  // namespace warpline
