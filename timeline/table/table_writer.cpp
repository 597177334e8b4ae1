#include "timeline/table/table_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "timeline/base/text.h"

namespace warpline {
namespace {

constexpr std::size_t kWidestName = 56;
/// Text columns are as wide as their first rows need.
constexpr std::size_t kRowsMeasured = 2000;

std::string jsonValue(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return jsonString(*text);
  if (const auto* list = std::get_if<std::vector<std::string>>(&value)) {
    std::vector<std::string> items;
    std::ranges::transform(*list, std::back_inserter(items), jsonString);
    return "[" + joined(items, ", ") + "]";
  }
  const std::string number = exactText(value);
  return number.empty() ? "null" : number;
}

std::string jsonMembers(const Table& table, std::size_t row, const std::vector<std::size_t>& columns,
                        std::string_view separator) {
  std::string members;
  for (const std::size_t column : columns) {
    if (!members.empty()) members += separator;
    members.append(jsonString(table.columns()[column].key)).append(": ").append(jsonValue(table.cell(row, column)));
  }
  return members;
}

/// Terminals obey these. U+0080 to U+009F are two bytes in UTF-8.
std::size_t controlLengthAt(std::string_view text, std::size_t at) {
  const auto byte = static_cast<unsigned char>(text[at]);
  if (byte < ' ' || byte == 0x7F) return 1;
  return byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0 ? 2 : 0;
}

/// With each control character but tabs and line ends spelled out, as in "\x1b".
std::string withoutControls(std::string_view text) {
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t length = controlLengthAt(text, at);
    if (length == 0 || text[at] == '\t' || text[at] == '\n' || text.substr(at, 2) == "\r\n") {
      safe += text[at];
    } else {
      at += length - 1;
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[at]));
    }
  }
  return safe;
}

std::string padded(const std::string& text, std::size_t width, bool toTheRight) {
  const std::string padding(width - std::min(width, characterCount(text)), ' ');
  return toTheRight ? padding + text : text + padding;
}

std::string cellText(const Table& table, std::size_t row, std::size_t column) {
  const ColumnType type = table.columns()[column].type;
  return oneLine(displayText(table.cell(row, column), type),
                 type == ColumnType::Name ? kWidestName : std::string::npos);
}

void writeFieldList(const Table& fields, const TextSink& sink) {
  const TablePart part = wholeTable(fields, TableFormat::Text);
  std::size_t width = 0;
  for (const std::size_t column : part.columns) width = std::max(width, characterCount(fields.columns()[column].title));
  for (const std::size_t column : part.columns) {
    const ColumnInfo& info = fields.columns()[column];
    const std::string text = oneLine(displayText(fields.cell(0, column), info.type));
    if (!text.empty()) sink(padded(std::string(info.title), width + 2, false) + text + "\n");
  }
}

}  // namespace

std::string jsonString(std::string_view text) {
  std::string json = "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\\') json += '\\';
    if (const std::size_t length = controlLengthAt(text, at); length > 0) {
      at += length - 1;
      json += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[at]));
    } else {
      json += text[at];
    }
  }
  return json + '"';
}

std::string separatedField(const Value& value, ColumnType type, char separator) {
  std::string text = exactText(value);
  if (numberOf(value) || (isNumeric(type) && !std::holds_alternative<std::string>(value))) return text;
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  text = separator == '\t' ? oneLine(text) : withoutControls(text);
  if (text.find_first_of(std::string{separator, '"', '\n', '\r'}) == std::string::npos) return text;
  return enclosed(text, '"');
}

TablePart wholeTable(const Table& table, TableFormat format) {
  TablePart part{table.rowCount(), [](std::size_t row) { return row; }};
  const Shown unwanted = format == TableFormat::Text ? Shown::OnRequest : Shown::ForPeople;
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    if (const Shown shown = table.columns()[column].shown; shown != unwanted && shown != Shown::WhenChosen)
      part.columns.push_back(column);
  }
  return part;
}

void TableStream::append(const Table& table, const TablePart& part, const Job& job) {
  if (format_ == TableFormat::Text) {
    appendText(table, part, job);
  } else if (format_ == TableFormat::Json) {
    appendJson(table, part, job);
  } else {
    appendSeparated(table, part, job);
  }
  hasBegun_ = true;
}

void TableStream::finish() {
  if (format_ == TableFormat::Json) sink_(hasRows_ ? fmt::format("\n{}]", indent_) : "]");
}

void TableStream::appendJson(const Table& table, const TablePart& part, const Job& job) {
  if (!hasBegun_) sink_("[");
  for (std::size_t i = 0; i < part.rowCount; ++i) {
    job.throwIfCanceled();
    sink_(fmt::format("{}\n{}  {{{}}}", std::exchange(hasRows_, true) ? "," : "", indent_,
                      jsonMembers(table, part.rowAt(i), part.columns, ", ")));
  }
}

void TableStream::appendSeparated(const Table& table, const TablePart& part, const Job& job) {
  const char separator = format_ == TableFormat::Csv ? ',' : '\t';
  std::vector<std::string> fields;
  for (const std::size_t column : part.columns)
    fields.push_back(separatedField(std::string(table.columns()[column].key), ColumnType::Text, separator));
  if (!hasBegun_) sink_(joined(fields, {&separator, 1}) + "\n");
  for (std::size_t i = 0; i < part.rowCount; ++i) {
    job.throwIfCanceled();
    std::ranges::transform(part.columns, fields.begin(), [&](std::size_t column) {
      return separatedField(table.cell(part.rowAt(i), column), table.columns()[column].type, separator);
    });
    sink_(joined(fields, {&separator, 1}) + "\n");
  }
}

void TableStream::appendText(const Table& table, TablePart part, const Job& job) {
  const auto isParagraph = [&](std::size_t column) { return table.columns()[column].type == ColumnType::Paragraph; };
  std::vector<std::size_t> paragraphs;
  std::ranges::copy_if(part.columns, std::back_inserter(paragraphs), isParagraph);
  std::erase_if(part.columns, isParagraph);
  const auto writeLine = [&](auto textOf) {
    std::string line;
    for (const std::size_t column : part.columns)
      line += padded(textOf(column), widths_[column], isNumeric(table.columns()[column].type)) + "  ";
    sink_(line.erase(line.find_last_not_of(' ') + 1) + "\n");
  };
  if (!hasBegun_) {
    widths_.resize(table.columns().size());
    for (const std::size_t column : part.columns) {
      widths_[column] = characterCount(table.columns()[column].title);
      for (std::size_t i = 0; i < std::min(part.rowCount, kRowsMeasured); ++i)
        widths_[column] = std::max(widths_[column], characterCount(cellText(table, part.rowAt(i), column)));
    }
    writeLine([&](std::size_t column) { return oneLine(table.columns()[column].title); });
  }
  for (std::size_t i = 0; i < part.rowCount; ++i) {
    job.throwIfCanceled();
    writeLine([&](std::size_t column) { return cellText(table, part.rowAt(i), column); });
    for (const std::size_t column : paragraphs) sink_("    " + cellText(table, part.rowAt(i), column) + "\n");
  }
}

void writeTable(const Table& table, const TablePart& part, TableFormat format, const TextSink& sink, const Job& job) {
  TableStream stream(format, sink);
  stream.append(table, part, job);
  stream.finish();
  if (format == TableFormat::Json) sink("\n");
}

void writeDocument(const Document& document, TableFormat format, const TextSink& sink) {
  const Job job;
  const Table& fields = *document.fields;
  if (format == TableFormat::Text) {
    if (!document.lead.empty()) sink(document.lead + "\n\n");
    writeFieldList(fields, sink);
    for (const Document::Section& section : document.sections) {
      if (section.table->rowCount() == 0) continue;
      sink(fmt::format("\n{}\n", section.title));
      writeTable(*section.table, wholeTable(*section.table, format), format, sink, job);
    }
    if (!document.closing.empty()) sink("\n" + document.closing + "\n");
  } else if (format == TableFormat::Json) {
    sink("{\n  " + jsonMembers(fields, 0, wholeTable(fields, format).columns, ",\n  "));
    for (const Document::Section& section : document.sections) {
      sink(fmt::format(",\n  \"{}\": ", section.key));
      TableStream stream(format, sink, "  ");
      stream.append(*section.table, wholeTable(*section.table, format), job);
      stream.finish();
    }
    sink("\n}\n");
  } else {
    writeTable(fields, wholeTable(fields, format), format, sink, job);
  }
}

}  // namespace warpline
