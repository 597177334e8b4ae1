#include "timeline/table/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

std::string numberText(double value, ColumnType type) {
  switch (type) {
    case ColumnType::Duration:
      return formatDuration(value);
    case ColumnType::Bytes:
      return value == 0 ? "0" : formatBytes(value);
    case ColumnType::Bandwidth:
      return formatBandwidth(value);
    case ColumnType::FlopRate:
      return formatFlopRate(value);
    case ColumnType::Share:
      return value >= 0.05 ? fmt::format("{:.1f}%", value) : formatPercent(value);
    case ColumnType::Percent:
      return formatPercent(value);
    case ColumnType::DurationChange:
      return value == 0 ? "0" : (value < 0 ? "−" : "+") + formatDuration(std::abs(value));
    case ColumnType::PercentChange:
      if (value >= 100) return fmt::format("× {:.{}f}", 1 + value / 100, value < 900 ? 1 : 0);
      return std::abs(value) < 0.05 ? "0%" : fmt::format("{}{:.1f}%", value < 0 ? "−" : "+", std::abs(value));
    default:
      return formatNumber(value);
  }
}

}  // namespace

std::optional<std::size_t> Table::findColumn(std::string_view key) const {
  const auto found = std::ranges::find(columns(), key, &ColumnInfo::key);
  if (found == columns().end()) return std::nullopt;
  return static_cast<std::size_t>(found - columns().begin());
}

TablePtr excerptOf(const TablePtr& table, std::size_t mostRows, std::initializer_list<std::string_view> keys) {
  struct Excerpted {
    std::size_t row;
    RowTarget target;
  };
  std::vector<Excerpted> rows;
  for (std::size_t row = 0; row < std::min(mostRows, table->rowCount()); ++row)
    rows.push_back({row, table->target(row)});
  std::vector<Field<Excerpted>> fields;
  std::vector<std::size_t> columns;
  for (const std::string_view key : keys) columns.push_back(table->findColumn(key).value());
  for (std::size_t column = 0; keys.size() == 0 && column < table->columns().size(); ++column)
    columns.push_back(column);
  fields.reserve(columns.size());
  for (const std::size_t column : columns) {
    fields.push_back(
        {table->columns()[column], [table, column](const Excerpted& one) { return table->cell(one.row, column); }});
  }
  return makeTable(std::move(fields), std::move(rows));
}

std::optional<double> numberOf(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&value);
  return real == nullptr ? std::nullopt : std::optional(*real);
}

std::string exactText(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return fmt::to_string(*whole);
  if (const auto* real = std::get_if<double>(&value)) return std::isfinite(*real) ? fmt::to_string(*real) : "";
  if (const auto* list = std::get_if<std::vector<std::string>>(&value)) return joined(*list, "; ");
  if (const auto* span = std::get_if<ValueSpan>(&value); span != nullptr && !span->empty()) {
    return span->lowest == span->highest ? fmt::to_string(span->lowest)
                                         : fmt::format("{} to {}", span->lowest, span->highest);
  }
  return displayText(value, ColumnType::Text);
}

std::string displayText(const Value& value, ColumnType type) {
  if (type == ColumnType::Key) {
    std::string words = displayText(value, ColumnType::Text);
    std::ranges::replace(words, '_', ' ');
    return words;
  }
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* list = std::get_if<std::vector<std::string>>(&value)) return joined(*list, ", ");
  if (!isNumeric(type) && numberOf(value)) return exactText(value);
  if (const auto* real = std::get_if<double>(&value)) return numberText(*real, type);
  if (const auto* span = std::get_if<ValueSpan>(&value)) {
    const std::string lowest = span->empty() ? "" : numberText(span->lowest, type);
    const std::string highest = span->empty() ? "" : numberText(span->highest, type);
    return lowest == highest ? lowest : lowest + " – " + highest;
  }
  const auto* whole = std::get_if<std::int64_t>(&value);
  if (whole == nullptr) return {};
  if (type == ColumnType::Id) return std::to_string(*whole);
  if (type == ColumnType::Count) return formatCount(*whole);
  if (type == ColumnType::Time) return formatTime({*whole});
  return numberText(static_cast<double>(*whole), type);
}

}  // namespace warpline
