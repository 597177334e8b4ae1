#include "timeline/table/arrangement.h"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <utility>

#include "timeline/base/parallel.h"
#include "timeline/base/stable_sort.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

/// Turns the cells of a column into keys, a run of rows at a time, and only once for a group of equal cells.
class KeyReader {
 public:
  KeyReader(const Table& table, std::size_t column, std::function<std::int64_t(const Value&)> keyOf)
      : table_(table), column_(column), keyOf_(std::move(keyOf)) {}

  std::span<const std::int64_t> read(std::size_t first, std::size_t count) {
    keys_.resize(count);
    const Table::Digest digest = table_.digest(column_, first, keys_);
    for (std::size_t i = 0; i < count && digest != Table::Digest::Numbers; ++i) {
      if (digest == Table::Digest::None) {
        keys_[i] = keyOf_(table_.cell(first + i, column_));
        continue;
      }
      const auto group = static_cast<std::size_t>(keys_[i]);
      if (group >= known_.size()) known_.resize(group + 1);
      if (!known_[group]) known_[group] = keyOf_(table_.cell(first + i, column_));
      keys_[i] = *known_[group];
    }
    return keys_;
  }

  /// Calls `visit(row, key)` for every row of a shard.
  template <typename Visit>
  void forEach(Shard shard, const Job& job, Visit visit) {
    constexpr std::size_t kRun = 4096;
    const IndexRange rows = shard.of(table_.rowCount());
    for (std::size_t first = rows.first; first < rows.last; first += kRun) {
      job.throwIfCanceled();
      auto row = static_cast<std::uint32_t>(first);
      for (const std::int64_t key : read(first, std::min(kRun, rows.last - first))) visit(row++, key);
    }
  }

 private:
  const Table& table_;
  std::size_t column_;
  std::function<std::int64_t(const Value&)> keyOf_;
  std::vector<std::optional<std::int64_t>> known_;
  std::vector<std::int64_t> keys_;
};

std::vector<bool> findRows(const Table& table, const std::string& filter, const Job& job) {
  const std::string wanted = lowerCase(trimmed(filter));
  std::vector<bool> found(table.rowCount(), wanted.empty());
  const auto matches = [&](const Value& value) {
    return containsIgnoringCase(displayText(value, ColumnType::Name), wanted) ? 1 : 0;
  };
  for (std::size_t column = 0; column < table.columns().size() && !wanted.empty(); ++column) {
    if (table.columns()[column].type != ColumnType::Name) continue;
    KeyReader(table, column, matches).forEach({}, job, [&](std::uint32_t row, std::int64_t isMatch) {
      if (isMatch != 0) found[row] = true;
    });
  }
  return found;
}

std::int64_t numericKey(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  if (const auto* real = std::get_if<double>(&value)) return orderedBits(*real);
  const auto* span = std::get_if<ValueSpan>(&value);
  return span == nullptr || span->empty() ? kUnknownKey : orderedBits(span->highest);
}

/// Sorts keys into buckets that widen with their distance from the lowest, so that most hold a single key.
class Buckets {
 public:
  Buckets(std::int64_t lowest, std::int64_t highest, std::size_t rowCount, bool descending)
      : lowest_(lowest),
        bits_(std::clamp(static_cast<int>(std::bit_width(rowCount)) - 6, 1, 17)),
        last_(rising(std::max(highest, lowest))),
        descending_(descending) {}

  [[nodiscard]] std::size_t count() const { return last_ + 2; }
  /// Unknown values come last, whichever way the rest goes.
  [[nodiscard]] std::size_t of(std::int64_t key) const {
    if (key == kUnknownKey) return last_ + 1;
    return descending_ ? last_ - rising(key) : rising(key);
  }
  [[nodiscard]] bool holdsOneKey(std::size_t bucket) const {
    return bucket > last_ || (descending_ ? last_ - bucket : bucket) >> (bits_ + 1) == 0;
  }

 private:
  [[nodiscard]] std::size_t rising(std::int64_t key) const {
    const std::uint64_t offset = static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(lowest_);
    const int shift = std::max(static_cast<int>(std::bit_width(offset)) - bits_ - 1, 0);
    return (static_cast<std::size_t>(shift) << bits_) + (offset >> shift);
  }

  std::int64_t lowest_;
  int bits_;
  std::size_t last_;
  bool descending_;
};

/// The keys that one column sorts by. Construction reads the column once, to learn their span.
class SortKeys {
 public:
  SortKeys(const Table& table, std::size_t column, const Job& job)
      : table_(table), column_(column), type_(table.columns()[column].type) {
    std::mutex merging;
    forEachShard(shardCountFor(table.rowCount()), [&](Shard shard) {
      std::map<std::string, std::int64_t> texts;
      std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
      std::int64_t highest = kUnknownKey;
      const auto meet = [&](const Value& value) {
        return isNumeric(type_) ? numericKey(value) : texts[textKey(value)];
      };
      KeyReader(table, column, meet).forEach(shard, job, [&](std::uint32_t /*row*/, std::int64_t key) {
        if (key != kUnknownKey) lowest = std::min(lowest, key);
        highest = std::max(highest, key);
      });
      const std::scoped_lock lock(merging);
      ranks_.merge(texts);
      lowest_ = std::min(lowest_, lowest);
      highest_ = std::max(highest_, highest);
    });
    for (auto& [text, rank] : ranks_) rank = text.empty() ? kUnknownKey : highest_++;
  }

  [[nodiscard]] Buckets buckets(bool descending) const { return {lowest_, highest_, table_.rowCount(), descending}; }
  [[nodiscard]] KeyReader reader() const {
    return {table_, column_,
            [this](const Value& value) { return isNumeric(type_) ? numericKey(value) : ranks_.at(textKey(value)); }};
  }

 private:
  [[nodiscard]] std::string textKey(const Value& value) const { return collationKey(displayText(value, type_)); }

  const Table& table_;
  std::size_t column_;
  ColumnType type_;
  std::map<std::string, std::int64_t> ranks_;
  std::int64_t lowest_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t highest_ = kUnknownKey;
};

/// A stable counting sort, which needs no memory but the result; only buckets of several keys are then compared.
template <typename IsKept>
std::vector<std::uint32_t> sortedRows(const Table& table, std::size_t column, bool descending, IsKept isKept,
                                      const Job& job) {
  const SortKeys keys(table, column, job);
  const Buckets buckets = keys.buckets(descending);
  // For each shard and bucket: how many rows it has, and then where the next of them goes.
  std::vector<std::vector<std::uint32_t>> next(shardCountFor(table.rowCount()),
                                               std::vector<std::uint32_t>(buckets.count()));
  const auto forEachKept = [&](auto visit) {
    forEachShard(next.size(), [&](Shard shard) {
      const std::span<std::uint32_t> mine = next[shard.index];
      keys.reader().forEach(shard, job, [&](std::uint32_t row, std::int64_t key) {
        if (isKept(row)) visit(row, mine[buckets.of(key)]);
      });
    });
  };
  forEachKept([](std::uint32_t /*row*/, std::uint32_t& count) { ++count; });
  std::uint32_t total = 0;
  for (std::size_t bucket = 0; bucket < buckets.count(); ++bucket) {
    for (std::vector<std::uint32_t>& shard : next) total += std::exchange(shard[bucket], total);
  }
  std::vector<std::uint32_t> rows(total);
  forEachKept([&](std::uint32_t row, std::uint32_t& place) { rows[place++] = row; });

  const std::vector<std::uint32_t>& ends = next.back();
  forEachShard(next.size(), [&](Shard shard) {
    using Entry = std::pair<std::int64_t, std::uint32_t>;
    std::vector<Entry> entries;
    KeyReader reader = keys.reader();
    for (std::size_t bucket = shard.index; bucket < buckets.count(); bucket += shard.count) {
      const std::uint32_t first = bucket == 0 ? 0 : ends[bucket - 1];
      const std::span<std::uint32_t> members = std::span(rows).subspan(first, ends[bucket] - first);
      if (members.size() < 2 || buckets.holdsOneKey(bucket)) continue;
      entries.clear();
      for (const std::uint32_t row : members)
        entries.emplace_back(descending ? ~reader.read(row, 1)[0] : reader.read(row, 1)[0], row);
      stableSort(std::span(entries), std::less<>(), job);
      std::ranges::transform(entries, members.begin(), &Entry::second);
      job.throwIfCanceled();
    }
  });
  return rows;
}

}  // namespace

Arrangement::Arrangement(const Table& table, const ArrangeOptions& options, const Job& job) : size_(table.rowCount()) {
  if (!options.sortColumn && options.filter.empty() && !table.isTree()) return;
  const std::vector<bool> found = findRows(table, options.filter, job);
  const auto isKept = [&found, keepsAll = table.isTree() || options.filter.empty()](std::uint32_t row) {
    return keepsAll || found[row];
  };
  if (options.sortColumn) rows_ = sortedRows(table, *options.sortColumn, options.descending, isKept, job);
  for (std::uint32_t row = 0; row < size_ && !options.sortColumn; ++row) {
    if (isKept(row)) rows_.push_back(row);
  }
  if (table.isTree()) nest(table, options, found);
  size_ = rows_.size();
}

void Arrangement::nest(const Table& table, const ArrangeOptions& options, const std::vector<bool>& found) {
  const std::size_t root = table.rowCount();
  std::vector<bool> leadsToFound(root + 1);
  for (std::size_t row = root; row-- > 0;) {
    if (found[row] || leadsToFound[row]) leadsToFound[table.parent(row).value_or(root)] = true;
  }
  std::vector<std::vector<std::uint32_t>> children(root + 1);
  hasChildren_.resize(root);
  for (const std::uint32_t row : rows_) {
    const std::size_t parent = table.parent(row).value_or(root);
    if (parent != root) hasChildren_[parent] = true;
    const bool isOpened = options.expanded.contains(parent);
    const bool isWanted = found[row] || leadsToFound[row];
    if (parent == root || !found[parent] ? isWanted : isOpened) children[parent].push_back(row);
  }
  rows_.clear();
  std::vector<std::uint32_t> pending(children[root].rbegin(), children[root].rend());
  while (!pending.empty()) {
    const std::uint32_t row = rows_.emplace_back(pending.back());
    pending.pop_back();
    pending.insert(pending.end(), children[row].rbegin(), children[row].rend());
  }
}

int depthOf(const Table& table, std::size_t row) {
  int depth = 0;
  for (std::optional<std::size_t> above = table.parent(row); above; above = table.parent(*above)) ++depth;
  return depth;
}

std::int64_t orderedBits(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value);
  return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

}  // namespace warpline
