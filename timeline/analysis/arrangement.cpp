#include "timeline/analysis/arrangement.h"

#include <algorithm>
#include <bit>
#include <map>

#include "timeline/model/cancellable_sort.h"
#include "timeline/model/text.h"

namespace warpline {
namespace {

constexpr std::int64_t kUnknownKey = std::numeric_limits<std::int64_t>::min();

/// Works out something about each cell of a column, but only once for a group of equal cells.
template <typename Result, typename Compute>
auto perCell(const Table& table, std::size_t column, Compute compute) {
  return [&table, column, compute, known = std::vector<std::optional<Result>>()](std::size_t row) mutable -> Result {
    const std::optional<std::size_t> group = table.valueGroup(row, column);
    if (!group) return compute(table.cell(row, column));
    if (*group >= known.size()) known.resize(*group + 1);
    if (!known[*group]) known[*group] = compute(table.cell(row, column));
    return *known[*group];
  };
}

std::vector<bool> findRows(const Table& table, const std::string& filter, const Job& job) {
  const std::string wanted = lowerCase(trimmed(filter));
  std::vector<bool> found(table.rowCount(), wanted.empty());
  for (std::size_t column = 0; column < table.columns().size() && !wanted.empty(); ++column) {
    if (table.columns()[column].type != ColumnType::Name) continue;
    auto matches = perCell<bool>(table, column, [&](const Value& value) {
      return containsIgnoringCase(displayText(value, ColumnType::Name), wanted);
    });
    for (std::size_t row = 0; row < found.size(); ++row) {
      job.poll(row);
      if (!found[row] && matches(row)) found[row] = true;
    }
  }
  return found;
}

/// Integers that are in the order of the doubles.
std::int64_t orderedBits(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value);
  return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

std::int64_t numericKey(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  if (const auto* real = std::get_if<double>(&value)) return orderedBits(*real);
  const auto* span = std::get_if<ValueSpan>(&value);
  return span == nullptr || span->empty() ? kUnknownKey : orderedBits(span->highest);
}

/// Puts "2 × 64" before "16 × 64", and ignores case.
std::string collationKey(std::string_view text) {
  std::string key;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
    if (digits > 0) key += {'0', static_cast<char>(std::min<std::size_t>(digits, 127))};
    key += text.substr(at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return lowerCase(key);
}

void sortRows(const Table& table, std::size_t column, bool descending, std::vector<std::uint32_t>& rows,
              const Job& job) {
  const ColumnType type = table.columns()[column].type;
  std::map<std::string, std::int64_t> texts;
  auto keyOf = perCell<std::int64_t>(table, column, [&](const Value& value) {
    if (isNumeric(type)) return numericKey(value);
    const std::string text = displayText(value, type);
    return text.empty() ? kUnknownKey : texts.emplace(collationKey(text), std::ssize(texts)).first->second;
  });
  struct Entry {
    std::int64_t key;
    std::uint32_t row;
  };
  std::vector<Entry> entries;
  entries.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    job.poll(entries.size());
    entries.push_back({keyOf(row), row});
  }
  std::vector<std::int64_t> rankOfText(texts.size());
  std::int64_t rank = 0;
  for (const auto& [text, number] : texts) rankOfText[static_cast<std::size_t>(number)] = rank++;
  for (Entry& entry : entries) {
    if (entry.key == kUnknownKey) {
      entry.key = std::numeric_limits<std::int64_t>::max();  // Last, whichever way the rest goes.
      continue;
    }
    if (!isNumeric(type)) entry.key = rankOfText[static_cast<std::size_t>(entry.key)];
    if (descending) entry.key = -entry.key;
  }
  stableSort(
      std::span(entries), [](const Entry& a, const Entry& b) { return a.key < b.key; }, job);
  std::ranges::transform(entries, rows.begin(), &Entry::row);
}

}  // namespace

Arrangement::Arrangement(const Table& table, const ArrangeOptions& options, const Job& job) : size_(table.rowCount()) {
  if (!options.sortColumn && options.filter.empty() && !table.isTree()) return;
  const std::vector<bool> found = findRows(table, options.filter, job);
  for (std::uint32_t row = 0; row < size_; ++row) {
    if (found[row] || table.isTree()) rows_.push_back(row);
  }
  if (options.sortColumn) sortRows(table, *options.sortColumn, options.descending, rows_, job);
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

}  // namespace warpline
