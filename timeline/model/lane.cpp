#include "timeline/model/lane.h"

namespace warpline {

Duration Lane::total(IndexRange range) const {
  if (range.empty()) return {};
  const PackedEvent last = (*this)[range.last - 1];
  return Duration{static_cast<std::int64_t>(last.sumBefore() - (*this)[range.first].sumBefore())} + last.duration();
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
