#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "timeline/base/ids.h"
#include "timeline/model/counter.h"
#include "timeline/model/idle_cause.h"

namespace warpline {

/// How a column's values read. Durations and times are nanoseconds; Percent and Share run to 100.
enum class ColumnType : std::uint8_t {
  Text,
  /// Sentences, which plain text puts on lines of their own.
  Paragraph,
  Name,
  List,
  /// A key such as local_memory, or a list of them. People see spaces in place of its underscores.
  Key,
  /// Numbers and text, mixed.
  Any,
  Id,
  Count,
  Number,
  Duration,
  Time,
  Bytes,
  Bandwidth,
  FlopRate,
  Percent,
  Share,
  /// These have a sign.
  DurationChange,
  PercentChange
};

enum class Shown : std::uint8_t {
  Everywhere,
  /// In CSV and JSON, and in the window once the user chooses it.
  OnRequest,
  /// In the window and in text only: a readable form of what other columns hold.
  ForPeople,
  /// Only where the user chooses it, in the window or on the command line.
  WhenChosen,
};

enum class Emphasis : std::uint8_t { Normal, Dim, Warning };

struct ColumnInfo {
  /// Its name in CSV and JSON, which programs rely on.
  std::string_view key;
  std::string_view title;
  ColumnType type = ColumnType::Text;
  Shown shown = Shown::Everywhere;
  std::string_view help;
  Emphasis emphasis = Emphasis::Normal;
};

/// std::monostate is a value that is unknown. A ValueSpan is for people; its ends have columns of their own.
using Value = std::variant<std::monostate, std::int64_t, double, std::string, ValueSpan, std::vector<std::string>>;

template <typename T>
[[nodiscard]] Value valueOr(const std::optional<T>& value) {
  if (!value) return {};
  if constexpr (std::is_integral_v<T>) {
    return std::int64_t{*value};
  } else {
    return *value;
  }
}

/// A number from a trace, where a negative one is unknown.
[[nodiscard]] inline Value known(std::int64_t number) { return number < 0 ? Value() : Value(number); }

[[nodiscard]] inline Value textOr(std::string_view text) { return text.empty() ? Value() : Value(std::string(text)); }

struct EventGroup;

/// What a row stands for on the timeline.
struct RowTarget {
  /// The event that the row is, or the longest of those that it sums up.
  std::optional<EventRef> event;
  /// The row sums up events of `event`'s name.
  bool isGroup = false;
  /// It sums up only those that are configured like `event`.
  bool isConfiguration = false;
  /// In place of the name, its events share the value of the field with this key.
  std::string_view field;
  /// In place of an event: a stretch of the shared clock, and if it is idle time, whose and why.
  std::optional<TimeRange> span;
  std::optional<RowRef> gpu;
  std::optional<IdleCause> cause;
  /// In place of all that is like `event`, the row sums up these.
  std::shared_ptr<const EventGroup> group;
};

/// The result of an analysis, which the window and the command line show alike. Cells are made on demand, so a table
/// may have millions of rows. Immutable, and safe to read from any thread.
class Table {
 public:
  virtual ~Table() = default;

  [[nodiscard]] virtual std::span<const ColumnInfo> columns() const = 0;
  [[nodiscard]] virtual std::size_t rowCount() const = 0;
  [[nodiscard]] virtual Value cell(std::size_t row, std::size_t column) const = 0;
  [[nodiscard]] virtual RowTarget target(std::size_t /*row*/) const { return {}; }

  [[nodiscard]] virtual Emphasis emphasis(std::size_t /*row*/, std::size_t column) const {
    return columns()[column].emphasis;
  }
  /// What people should read before the rows, or in their place if there are none. May be empty.
  [[nodiscard]] virtual std::string note() const { return {}; }

  [[nodiscard]] virtual bool isTree() const { return false; }
  /// In a tree, the row above this one; it comes earlier in the table.
  [[nodiscard]] virtual std::optional<std::size_t> parent(std::size_t /*row*/) const { return std::nullopt; }

  /// What a huge table can say of many cells at once, which spares sorting and filtering from making them all.
  enum class Digest : std::uint8_t {
    None,
    /// Whole numbers in the order of the cells' values.
    Numbers,
    /// Small numbers; cells with the same one are equal.
    Groups,
  };
  /// Fills `digests` for the rows from `first` on, unless the answer is Digest::None.
  virtual Digest digest(std::size_t /*column*/, std::size_t /*first*/, std::span<std::int64_t> /*digests*/) const {
    return Digest::None;
  }

  [[nodiscard]] std::optional<std::size_t> findColumn(std::string_view key) const;
};

using TablePtr = std::shared_ptr<const Table>;

/// The first rows of a flat table, with the columns of these keys, or with all for none.
[[nodiscard]] TablePtr excerptOf(const TablePtr& table, std::size_t mostRows,
                                 std::initializer_list<std::string_view> keys);

/// A value as programs read it: all the digits, and no unit. Unknown is empty.
[[nodiscard]] std::string exactText(const Value& value);

/// A value as people read it: "282.0 µs", "16 – 32". Unknown is empty.
[[nodiscard]] std::string displayText(const Value& value, ColumnType type);
/// Nothing for a value that is no single number.
[[nodiscard]] std::optional<double> numberOf(const Value& value);
[[nodiscard]] constexpr bool isNumeric(ColumnType type) { return type >= ColumnType::Id; }

template <typename Record>
struct Field {
  ColumnInfo info;
  std::function<Value(const Record&)> value;
  /// In place of ColumnInfo::emphasis, where it differs between rows.
  std::function<Emphasis(const Record&)> emphasis;
};

/// A table over a list of records. One with a member `target` links to the timeline; one with `parent` can be a tree.
template <typename Record>
class RecordTable final : public Table {
 public:
  RecordTable(std::vector<Field<Record>> fields, std::vector<Record> records, std::string note)
      : fields_(std::move(fields)), records_(std::move(records)), note_(std::move(note)) {
    for (const Field<Record>& field : fields_) columns_.push_back(field.info);
    for (std::size_t row = 0; row < records_.size() && !isTree_; ++row) isTree_ = parent(row).has_value();
  }

  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return columns_; }
  [[nodiscard]] std::size_t rowCount() const override { return records_.size(); }
  [[nodiscard]] Value cell(std::size_t row, std::size_t column) const override {
    return fields_[column].value(records_[row]);
  }
  [[nodiscard]] RowTarget target([[maybe_unused]] std::size_t row) const override {
    if constexpr (requires(Record record) { record.target; }) return records_[row].target;
    return {};
  }
  [[nodiscard]] Emphasis emphasis(std::size_t row, std::size_t column) const override {
    return fields_[column].emphasis ? fields_[column].emphasis(records_[row]) : columns_[column].emphasis;
  }
  [[nodiscard]] std::string note() const override { return note_; }
  [[nodiscard]] const std::vector<Record>& records() const { return records_; }
  [[nodiscard]] bool isTree() const override { return isTree_; }
  [[nodiscard]] std::optional<std::size_t> parent([[maybe_unused]] std::size_t row) const override {
    if constexpr (requires(Record record) { record.parent; }) return records_[row].parent;
    return std::nullopt;
  }

 private:
  std::vector<Field<Record>> fields_;
  std::vector<ColumnInfo> columns_;
  std::vector<Record> records_;
  std::string note_;
  bool isTree_ = false;
};

template <typename Record>
[[nodiscard]] TablePtr makeTable(std::vector<Field<Record>> fields, std::vector<Record> records,
                                 std::string note = {}) {
  return std::make_shared<const RecordTable<Record>>(std::move(fields), std::move(records), std::move(note));
}

/// The records that a table was made from, for a view that shows them in another way too.
template <typename Record>
[[nodiscard]] const std::vector<Record>& recordsOf(const Table& table) {
  return dynamic_cast<const RecordTable<Record>&>(table).records();
}

}  // namespace warpline
