#pragma once

#include <algorithm>
#include <vector>

#include "timeline/base/ids.h"
#include "timeline/store/packed_records.h"

namespace warpline {

/// Records sorted into rows as they come, in bounded memory: past a budget they wait on disk, packed.
template <typename Record>
class RowSpool {
 public:
  static constexpr std::size_t kDefaultBudget = (std::size_t{64} << 20) / sizeof(Record);

  explicit RowSpool(std::size_t budget = kDefaultBudget) : budget_(budget) {}

  void add(RowId row, const Record& record) {
    if (indexOf(row) >= rows_.size()) rows_.resize(indexOf(row) + std::size_t{1});
    Pile& pile = rows_[indexOf(row)];
    if (pile.held.empty() || pile.held.back().size() == pile.held.back().capacity()) extend(pile);
    pile.held.back().push_back(record);
    ++pile.count;
  }

  [[nodiscard]] std::size_t count(RowId row) const {
    return indexOf(row) < rows_.size() ? rows_[indexOf(row)].count : 0;
  }
  [[nodiscard]] std::size_t total() const {
    std::size_t sum = 0;
    for (const Pile& pile : rows_) sum += pile.count;
    return sum;
  }
  [[nodiscard]] std::size_t largestCount() const {
    return rows_.empty() ? 0 : std::ranges::max_element(rows_, {}, &Pile::count)->count;
  }

  /// Visits a row's records in the order that they came, a span at a time.
  template <typename Visit>
  void read(RowId row, Visit visit) {
    if (count(row) == 0) return;
    const Pile& pile = rows_[indexOf(row)];
    std::vector<Record> unpacked;
    for (const Run& run : pile.spilled) {
      for (ByteSpan rest = file_.bytes().subspan(run.offset, run.bytes); !rest.empty();) {
        PackedRecords<Record>::take(rest, unpacked);
        visit(std::span<const Record>(unpacked));
      }
    }
    for (const std::vector<Record>& chunk : pile.held) visit(std::span<const Record>(chunk));
  }

  void release(RowId row) {
    if (count(row) > 0) rows_[indexOf(row)] = {};
  }

 private:
  struct Run {
    std::size_t offset;
    std::size_t bytes;
  };
  struct Pile {
    std::vector<Run> spilled;
    std::vector<std::vector<Record>> held;
    std::size_t count = 0;
  };

  /// Chunks grow with the row, so that 10,000 quiet rows stay small and a busy one is never copied.
  void extend(Pile& pile) {
    constexpr std::size_t kSmallestChunk = 4;
    constexpr std::size_t kLargestChunk = 2048;
    if (reserved_ >= budget_) spill();
    const std::size_t capacity =
        pile.held.empty() ? kSmallestChunk : std::min(pile.held.back().size() * 2, kLargestChunk);
    pile.held.emplace_back().reserve(capacity);
    reserved_ += capacity;
  }

  void spill() {
    for (Pile& pile : rows_) {
      const std::size_t offset = file_.size();
      for (const std::vector<Record>& chunk : pile.held) PackedRecords<Record>::append(chunk, file_);
      if (!pile.held.empty()) pile.spilled.push_back({offset, file_.size() - offset});
      pile.held.clear();
    }
    reserved_ = 0;
  }

  std::size_t budget_;
  std::size_t reserved_ = 0;
  std::vector<Pile> rows_;
  SpillFile file_;
};

}  // namespace warpline
