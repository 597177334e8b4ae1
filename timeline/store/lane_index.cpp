#include "timeline/store/lane_index.h"

#include <algorithm>
#include <array>

namespace warpline {
namespace {

constexpr int kMostDoublings = 6;

class IndexBuilder {
 public:
  IndexBuilder(const LaneSlice& lane, NameTally& tally, const Job& job) : lane_(lane), tally_(tally), job_(job) {}

  void build(std::vector<IndexCell>& cells) {
    for (IndexRange top; top.last < lane_.size();) {
      const Time start = bucketStart(lane_.starts[top.last], IndexCell::kTopLevel);
      top = {top.last, firstFrom({top.last, lane_.size()}, start + bucketLength(IndexCell::kTopLevel))};
      visit(start, IndexCell::kTopLevel, top, 0);
      totals_.clear();
    }
    for (const std::vector<IndexCell>& level : levels_) cells.insert(cells.end(), level.begin(), level.end());
  }

 private:
  [[nodiscard]] std::uint32_t firstFrom(IndexRange events, Time time) const {
    const auto begin = lane_.starts.begin();
    return static_cast<std::uint32_t>(std::lower_bound(begin + events.first, begin + events.last, time) - begin);
  }

  /// Indexes a bucket and those within it, and pushes the time of each name that starts there on `totals_`.
  void visit(Time start, int level, IndexRange events, int levelsAlone) {
    const std::size_t base = totals_.size();
    if (events.size() <= kScanLimit || level == 0) {
      for (std::uint32_t i = events.first; i < events.last; ++i) totals_.push_back({lane_.names[i], lane_.duration(i)});
    } else {
      const Time middle = start + bucketLength(level - 1);
      const std::uint32_t split = firstFrom(events, middle);
      const int alone = split == events.first || split == events.last ? levelsAlone + 1 : 0;
      visit(start, level - 1, {events.first, split}, alone);
      visit(middle, level - 1, {split, events.last}, alone);
    }
    if (events.size() > kScanLimit << std::min(levelsAlone, kMostDoublings)) addCell(start, level, events, base);
  }

  void addCell(Time start, int level, IndexRange events, std::size_t base) {
    job_.throwIfCanceled();
    for (std::size_t i = base; i < totals_.size(); ++i) tally_.add(totals_[i].name, totals_[i].time);
    totals_.resize(base);
    tally_.drain([this](NameTime total) { totals_.push_back(total); });

    // Only the first and the last event can cross the bucket's edges.
    const std::uint32_t last = events.last - 1;
    const Duration overhang = std::max(lane_.end(last) - (start + bucketLength(level)), Duration{});
    const Duration carry = events.first > 0 ? std::max(lane_.end(events.first - 1) - start, Duration{}) : Duration{};
    Duration busy = carry - overhang;
    for (std::size_t i = base; i < totals_.size(); ++i) {
      const auto [name, time] = totals_[i];
      tally_.add(name, name == lane_.names[last] ? time - overhang : time);
      busy += time;
    }
    if (carry.ns > 0) tally_.add(lane_.names[events.first - 1], carry);

    IndexCell& cell = levels_.at(static_cast<std::size_t>(level)).emplace_back();
    cell.start = start;
    cell.busy = static_cast<std::uint64_t>(busy.ns) & ((std::uint64_t{1} << 56) - 1);
    cell.level = static_cast<std::uint64_t>(level) & 0x7F;
    cell.endsLong = lane_.duration(last) >= bucketLength(level);
    cell.events = events;
    std::tie(cell.leader, cell.runnerUp) = tally_.takeTopTwo();
  }

  const LaneSlice& lane_;
  NameTally& tally_;
  const Job& job_;
  std::vector<NameTime> totals_;
  std::array<std::vector<IndexCell>, IndexCell::kTopLevel + 1> levels_;
};

}  // namespace

void indexLane(const LaneSlice& lane, NameTally& tally, std::vector<IndexCell>& cells, const Job& job) {
  if (lane.size() > kScanLimit) IndexBuilder(lane, tally, job).build(cells);
}

}  // namespace warpline
