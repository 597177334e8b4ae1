#include "app/cli/occupancy_batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "app/cli/gpu_options.h"
#include "importers/common/csv_reader.h"
#include "importers/common/text_source.h"
#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

constexpr auto kRequired = std::to_array<std::string_view>({"compute_capability", "block_threads", "registers"});
constexpr auto kOptional = std::to_array<std::string_view>(
    {"static_shared", "dynamic_shared", "shared_bytes", "barriers", "carveout_percent"});

/// "Block Threads" and "block-threads" are `block_threads`.
std::string columnKey(std::string_view title) {
  std::string key = lowerCase(title);
  std::ranges::replace_if(
      key, [](char c) { return c == ' ' || c == '-'; }, '_');
  return key;
}

/// Spreadsheets group digits with a comma, point, space or apostrophe, and may add ",00". All these columns hold whole
/// numbers, so three digits after a mark are a group and never a fraction.
std::optional<std::int64_t> spreadsheetNumber(std::string text) {
  for (const auto& [from, to] :
       {std::pair("\u2212", "-"), {"\u00A0", " "}, {"\u202F", " "}, {"\u2019", "'"}, {"\xA0", " "}}) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from))
      text.replace(at, std::string_view(from).size(), to);
  }
  if (text.ends_with('%')) text = std::string(trimmed(std::string_view(text).substr(0, text.size() - 1)));
  if (text.find_first_of("eE") == std::string::npos) {
    const std::size_t first = text.find_first_of(",. '");
    const char mark = first == std::string::npos ? '\0' : text[first];
    const bool mayBeGrouped = first <= (text.starts_with('-') ? 4U : 3U) && !text.starts_with('0');
    for (std::size_t at = first; mayBeGrouped && at < text.size() && text[at] == mark; at += 3) {
      if (std::min(text.find_first_not_of("0123456789", at + 1), text.size()) != at + 4) break;
      text.erase(at, 1);
    }
  }
  std::ranges::replace(text, ',', '.');
  return parseWholeNumber(text);
}

/// A spreadsheet may take 9.0 for a number, and save it as 9.00E+00.
std::string capabilityText(std::string_view text) {
  std::string number(text);
  std::ranges::replace(number, ',', '.');
  const std::optional<std::int64_t> thousandths =
      containsIgnoringCase(text, "e") ? parseScaled(number, 3) : std::nullopt;
  return thousandths && *thousandths % 100 == 0 ? fmt::format("{}.{}", *thousandths / 1000, *thousandths % 1000 / 100)
                                                : std::string(text);
}

class BatchRow {
 public:
  BatchRow(const std::map<std::string, std::size_t>& columns, const CsvRecord& record)
      : columns_(columns), record_(record) {}

  [[nodiscard]] OccupancyCase read() const {
    for (const std::string_view column : kRequired) {
      if (text(column).empty()) throw InputError(fmt::format("{} is missing.", column));
    }
    const int staticBytes = inRange("static_shared", number("static_shared", 0), 0, kMaxStaticShared);
    const int dynamicBytes = inRange("dynamic_shared", number("dynamic_shared", 0), 0, 1 << 30);
    return {requireKnownGpu(capabilityText(text("compute_capability"))),
            checkedNeeds({number("block_threads", 0), number("registers", 0),
                          number("shared_bytes", std::int64_t{staticBytes} + dynamicBytes), number("barriers", 1),
                          number("carveout_percent", -1)})};
  }

 private:
  [[nodiscard]] std::string_view text(std::string_view column) const {
    const auto found = columns_.find(std::string(column));
    return found == columns_.end() || found->second >= record_.fields.size() ? std::string_view()
                                                                             : record_.fields[found->second];
  }

  [[nodiscard]] std::int64_t number(std::string_view column, std::int64_t fallback) const {
    if (text(column).empty()) return fallback;
    if (const std::optional<std::int64_t> value = spreadsheetNumber(std::string(text(column)))) return *value;
    throw InputError(
        fmt::format("{} is '{}', which is not a whole number.", column, oneLine(toValidUtf8(text(column)), 40)));
  }

  const std::map<std::string, std::size_t>& columns_;
  const CsvRecord& record_;
};

std::map<std::string, std::size_t> columnsOf(const CsvRecord& record) {
  std::map<std::string, std::size_t> columns;
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const std::string key = columnKey(record.fields[i]);
    if (std::ranges::count(kRequired, key) + std::ranges::count(kOptional, key) == 0) continue;
    if (!columns.emplace(key, i).second)
      throw InputError(fmt::format("line {}: There are two columns named {}.", record.line, key));
  }
  return columns;
}

bool isHeader(const CsvRecord& record) {
  const auto has = [&](std::string_view column) { return std::ranges::count(record.fields, column, columnKey) > 0; };
  return std::ranges::all_of(kRequired, has);
}

/// The header may follow a title, and decides the separator.
std::vector<OccupancyCase> readCases(std::string_view text) {
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<CsvRecord> records = readCsv(text, separator);
    const auto header = std::ranges::find_if(records, isHeader);
    if (header == records.end()) continue;
    const std::map<std::string, std::size_t> columns = columnsOf(*header);
    std::vector<OccupancyCase> cases;
    for (auto record = header + 1; record != records.end(); ++record) {
      // A spreadsheet's errors, such as #REF!, are no comments.
      const bool isComment =
          record->fields[0].starts_with("# ") || (record->fields[0].starts_with('#') && record->fields.size() == 1);
      if (isComment || record->fields == header->fields) continue;
      try {
        if (record->fields.size() > header->fields.size()) {
          throw InputError(
              fmt::format("It has {} fields, but the header has {}.", record->fields.size(), header->fields.size()),
              "Put numbers that contain the separator in quotes.");
        }
        cases.push_back(BatchRow(columns, *record).read());
      } catch (const InputError& error) {
        throw InputError(fmt::format("line {}: {}", record->line, error.what()));
      }
    }
    return cases;
  }
  throw InputError("No line names the columns " + joined(kRequired, ", ") + ".",
                   "Add a header. These may follow: " + joined(kOptional, ", ") + ".");
}

}  // namespace

std::vector<OccupancyCase> readOccupancyBatch(const Path& path) {
  TextSource source(path);
  std::string text;
  while (source.read(text, std::size_t{1} << 16)) {
  }
  try {
    if (source.bytes().problem()) throw InputError("The gzip file is truncated or damaged.");
    if (text.starts_with("PK\3\4")) throw InputError("It is a workbook or an archive.", "Save the sheet as CSV.");
    return readCases(text);
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

}  // namespace warpline
