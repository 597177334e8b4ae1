#include "importers/common/csv_reader.h"

#include "timeline/base/text.h"

namespace warpline {
namespace {

/// Spreadsheets keep a number as text by writing '007.
std::string cleaned(std::string_view field) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  for (field = trimmed(field); field.starts_with(kNoBreakSpace);) field = trimmed(field.substr(kNoBreakSpace.size()));
  while (field.ends_with(kNoBreakSpace)) field = trimmed(field.substr(0, field.size() - kNoBreakSpace.size()));
  if (field.starts_with('\''))
    field = field.substr(1, field.size() - (field.size() > 1 && field.ends_with('\'') ? 2 : 1));
  return std::string(field);
}

}  // namespace

std::vector<CsvRecord> readCsv(std::string_view text, char separator) {
  std::vector<CsvRecord> records;
  std::size_t line = 1;
  CsvRecord record{line, {}};
  std::string field;
  bool isQuoted = false;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : '\n';
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    const bool endsLine = c == '\n' || (c == '\r' && next != '\n');
    if (endsLine) ++line;
    if (c == '"' && isQuoted && next == '"') {
      field += text[i++];
    } else if (c == '"' && (isQuoted || trimmed(field).empty())) {
      isQuoted = !isQuoted;
    } else if ((isQuoted && i < text.size()) || (c != separator && !endsLine)) {
      field += c;
    } else {
      record.fields.push_back(cleaned(field));
      field.clear();
      if (!endsLine) continue;
      while (!record.fields.empty() && record.fields.back().empty()) record.fields.pop_back();
      if (!record.fields.empty()) records.push_back(std::move(record));
      record = {line, {}};
    }
  }
  return records;
}

}  // namespace warpline
