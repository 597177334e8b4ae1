#include "timeline/table/table_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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

void writeJson(const Table& table, const TablePart& part, std::string_view indent, const TextSink& sink,
               const Job& job) {
  sink("[");
  for (std::size_t i = 0; i < part.rowCount; ++i) {
    job.throwIfCanceled();
    sink(fmt::format("{}\n{}  {{{}}}", i == 0 ? "" : ",", indent,
                     jsonMembers(table, part.rowAt(i), part.columns, ", ")));
  }
  sink(part.rowCount == 0 ? "]" : fmt::format("\n{}]", indent));
}

void writeSeparated(const Table& table, const TablePart& part, char separator, const TextSink& sink, const Job& job) {
  std::vector<std::string> fields;
  for (const std::size_t column : part.columns)
    fields.push_back(separatedField(std::string(table.columns()[column].key), ColumnType::Text, separator));
  sink(joined(fields, {&separator, 1}) + "\n");
  for (std::size_t i = 0; i < part.rowCount; ++i) {
    job.throwIfCanceled();
    std::ranges::transform(part.columns, fields.begin(), [&](std::size_t column) {
      return separatedField(table.cell(part.rowAt(i), column), table.columns()[column].type, separator);
    });
    sink(joined(fields, {&separator, 1}) + "\n");
  }
}

std::string padded(const std::string& text, std::size_t width, bool toTheRight) {
  const std::string padding(width - std::min(width, characterCount(text)), ' ');
  return toTheRight ? padding + text : text + padding;
}

void writeText(const Table& table, TablePart part, const TextSink& sink, const Job& job) {
  const auto isParagraph = [&](std::size_t column) { return table.columns()[column].type == ColumnType::Paragraph; };
  std::vector<std::size_t> paragraphs;
  std::ranges::copy_if(part.columns, std::back_inserter(paragraphs), isParagraph);
  std::erase_if(part.columns, isParagraph);
  const auto cellText = [&](std::size_t position, std::size_t column) {
    const ColumnType type = table.columns()[column].type;
    return oneLine(displayText(table.cell(part.rowAt(position), column), type),
                   type == ColumnType::Name ? kWidestName : std::string::npos);
  };
  std::vector<std::size_t> widths(table.columns().size());
  for (const std::size_t column : part.columns) {
    widths[column] = characterCount(table.columns()[column].title);
    for (std::size_t i = 0; i < std::min(part.rowCount, kRowsMeasured); ++i) {
      widths[column] = std::max(widths[column], characterCount(cellText(i, column)));
    }
  }
  const auto writeLine = [&](auto textOf) {
    std::string line;
    for (const std::size_t column : part.columns) {
      line += padded(textOf(column), widths[column], isNumeric(table.columns()[column].type)) + "  ";
    }
    sink(line.erase(line.find_last_not_of(' ') + 1) + "\n");
  };
  writeLine([&](std::size_t column) { return oneLine(table.columns()[column].title); });
  for (std::size_t i = 0; i < part.rowCount; ++i) {
    job.throwIfCanceled();
    writeLine([&](std::size_t column) { return cellText(i, column); });
    for (const std::size_t column : paragraphs) sink("    " + cellText(i, column) + "\n");
  }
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
  for (const char c : text) {
    if (c == '"' || c == '\\') json += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      json += c;
    }
  }
  return json + '"';
}

std::string separatedField(const Value& value, ColumnType type, char separator) {
  std::string text = exactText(value);
  if (isNumeric(type) || std::holds_alternative<std::int64_t>(value) || std::holds_alternative<double>(value))
    return text;
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (separator == '\t') text = oneLine(text);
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

void writeTable(const Table& table, const TablePart& part, TableFormat format, const TextSink& sink, const Job& job) {
  if (format == TableFormat::Text) {
    writeText(table, part, sink, job);
  } else if (format == TableFormat::Json) {
    writeJson(table, part, "", sink, job);
    sink("\n");
  } else {
    writeSeparated(table, part, format == TableFormat::Csv ? ',' : '\t', sink, job);
  }
}

void writeDocument(const Document& document, TableFormat format, const TextSink& sink) {
  const Job job;
  const Table& fields = *document.fields;
  if (format == TableFormat::Text) {
    writeFieldList(fields, sink);
    for (const Document::Section& section : document.sections) {
      if (section.table->rowCount() == 0) continue;
      sink(fmt::format("\n{}\n", section.title));
      writeText(*section.table, wholeTable(*section.table, format), sink, job);
    }
  } else if (format == TableFormat::Json) {
    sink("{\n  " + jsonMembers(fields, 0, wholeTable(fields, format).columns, ",\n  "));
    for (const Document::Section& section : document.sections) {
      sink(fmt::format(",\n  \"{}\": ", section.key));
      writeJson(*section.table, wholeTable(*section.table, format), "  ", sink, job);
    }
    sink("\n}\n");
  } else {
    writeTable(fields, wholeTable(fields, format), format, sink, job);
  }
}

}  // namespace warpline
