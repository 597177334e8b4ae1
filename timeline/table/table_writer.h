#pragma once

#include <functional>
#include <string_view>

#include "timeline/base/job.h"
#include "timeline/table/table.h"

namespace warpline {

enum class TableFormat : std::uint8_t { Text, Csv, Tsv, Json };

/// Receives output piece by piece.
using TextSink = std::function<void(std::string_view)>;

/// The rows and columns to write, where these are not simply all.
struct TablePart {
  std::size_t rowCount = 0;
  std::function<std::size_t(std::size_t)> rowAt;
  std::vector<std::size_t> columns;
};

/// Every row, and the columns that suit the format: text is for people, the others for programs.
[[nodiscard]] TablePart wholeTable(const Table& table, TableFormat format);

/// Writes in constant memory. CSV, TSV and JSON carry exact numbers. In CSV and TSV, text that a spreadsheet would run
/// as a formula gets an apostrophe in front. No format passes on control characters that would steer a terminal.
void writeTable(const Table& table, const TablePart& part, TableFormat format, const TextSink& sink, const Job& job);

/// Writes as writeTable() does, from tables with the same columns that come one after the other.
class TableStream {
 public:
  /// `indent` is for JSON that lies in an object.
  TableStream(TableFormat format, TextSink sink, std::string_view indent = {})
      : format_(format), sink_(std::move(sink)), indent_(indent) {}

  void append(const Table& table, const TablePart& part, const Job& job);
  /// Call after one append() or more. JSON ends without a line end.
  void finish();

 private:
  void appendJson(const Table& table, const TablePart& part, const Job& job);
  void appendSeparated(const Table& table, const TablePart& part, const Job& job);
  void appendText(const Table& table, TablePart part, const Job& job);

  TableFormat format_;
  TextSink sink_;
  std::string_view indent_;
  bool hasBegun_ = false;
  bool hasRows_ = false;
  std::vector<std::size_t> widths_;
};

/// In quotes.
[[nodiscard]] std::string jsonString(std::string_view text);
/// One field of CSV or TSV.
[[nodiscard]] std::string separatedField(const Value& value, ColumnType type, char separator);

/// A table of one row, with further tables that belong to it.
struct Document {
  struct Section {
    std::string_view key;
    std::string_view title;
    TablePtr table;
  };

  TablePtr fields;
  std::vector<Section> sections;
  /// Sentences that come first in text, and last.
  std::string lead;
  std::string closing;
};

/// Text is a list of fields and then the sections; JSON is one object; CSV is the row of fields alone.
void writeDocument(const Document& document, TableFormat format, const TextSink& sink);

}  // namespace warpline
