#include "timeline/store/lane_index.h"

#include <algorithm>
#include <array>
#include <vector>

namespace warpline {
namespace {

constexpr int kMostDoublings = 6;

class IndexBuilder {
 public:
  IndexBuilder(const EventSlice& lane, NameTally& tally, const Job& job) : lane_(lane), tally_(tally), job_(job) {}

  void build(SpillFile& cells) {
    for (IndexRange top; top.last < lane_.size();) {
      const Time start = bucketStart(lane_[top.last].start(), IndexCell::kTopLevel);
      top = {top.last, lane_.firstFrom({top.last, lane_.size()}, start + bucketLength(IndexCell::kTopLevel))};
      visit(start, IndexCell::kTopLevel, top, 0);
      totals_.clear();
    }
    for (SpillFile& level : levels_) cells.append(level.bytes());
  }

 private:
  /// Indexes a bucket and those within it, and pushes the time of each name that starts there on `totals_`.
  void visit(Time start, int level, IndexRange events, int levelsAlone) {
    const std::size_t base = totals_.size();
    if (events.size() <= kScanLimit || level == 0) {
      for (std::uint32_t i = events.first; i < events.last; ++i)
        totals_.push_back({lane_[i].name(), lane_[i].duration()});
    } else {
      const Time middle = start + bucketLength(level - 1);
      const std::uint32_t split = lane_.firstFrom(events, middle);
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
    const Duration overhang = std::max(lane_[last].end() - (start + bucketLength(level)), Duration{});
    const Duration carry = events.first > 0 ? std::max(lane_[events.first - 1].end() - start, Duration{}) : Duration{};
    const NameId lastName = lane_[last].name();
    Duration busy = carry - overhang;
    for (std::size_t i = base; i < totals_.size(); ++i) {
      const auto [name, time] = totals_[i];
      tally_.add(name, name == lastName ? time - overhang : time);
      busy += time;
    }
    if (carry.ns > 0) tally_.add(lane_[events.first - 1].name(), carry);

    IndexCell cell{};
    cell.start = start;
    cell.busy = static_cast<std::uint64_t>(busy.ns) & ((std::uint64_t{1} << 56) - 1);
    cell.level = static_cast<std::uint64_t>(level) & 0x7F;
    cell.endsLong = lane_[last].duration() >= bucketLength(level);
    cell.events = events;
    std::tie(cell.leader, cell.runnerUp) = tally_.takeTopTwo();
    levels_.at(static_cast<std::size_t>(level)).append(std::as_bytes(std::span(&cell, 1)));
  }

  const EventSlice& lane_;
  NameTally& tally_;
  const Job& job_;
  std::vector<NameTime> totals_;
  std::array<SpillFile, IndexCell::kTopLevel + 1> levels_;
};

}  // namespace

void indexLane(const EventSlice& lane, NameTally& tally, SpillFile& cells, const Job& job) {
  if (lane.size() > kScanLimit) IndexBuilder(lane, tally, job).build(cells);
}

}  // namespace warpline
