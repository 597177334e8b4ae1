#include "app/files/html/html_page.h"

#include <fmt/format.h>

#include <algorithm>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/table/table_writer.h"

namespace warpline {
namespace {

constexpr std::string_view kReportStyle = R"(
:root { color-scheme: light dark; --page: #fff; --panel: #f4f5f7; --line: #d3d7de; --text: #1d2128; --dim: #626a78; --accent: #1668c7; --caution: #a85e00; }
@media (prefers-color-scheme: dark) {
  :root { --page: #17191d; --panel: #1f2228; --line: #333842; --text: #dde1e8; --dim: #939aa7; --accent: #6aaef5; --caution: #f0b35a; }
}
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 Inter, system-ui, sans-serif; font-variant-ligatures: none; }
main { max-width: 1100px; margin: 0 auto; padding: 24px 24px 64px; }
h1 { font-size: 26px; margin: 8px 0 0; } h2 { font-size: 20px; margin: 40px 0 8px; padding-top: 16px; border-top: 1px solid var(--line); }
h3 { font-size: 15px; margin: 24px 0 6px; } h1, p, td { overflow-wrap: anywhere; } p { margin: 6px 0; }
.verdict { font-size: 19px; margin: 16px 0; } .dim, th { color: var(--dim); } .note { white-space: pre-wrap; } .warning { color: var(--caution); }
.scroll { overflow-x: auto; } table { border-collapse: collapse; font-size: 13px; width: 100%; }
th, td { padding: 4px 10px; text-align: left; border-bottom: 1px solid var(--line); vertical-align: top; } th { font-weight: 500; white-space: nowrap; }
td:first-child { min-width: 16em; } .short { white-space: nowrap; } .number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.finding { display: grid; grid-template-columns: 72px 1fr; gap: 16px; margin: 14px 0; }
.gain { text-align: right; font-size: 12px; color: var(--dim); } .gain b { display: block; font-size: 19px; color: var(--caution); }
svg { display: block; width: 100%; height: auto; font-size: 11px; } svg text { fill: var(--dim); } svg text.on { fill: #14161a; pointer-events: none; }
svg .band { fill: var(--panel); } svg line { stroke: var(--line); }
.legend { font-size: 13px; color: var(--dim); } .legend span { white-space: nowrap; margin-right: 12px; }
.legend i { display: inline-block; width: 10px; height: 10px; border-radius: 3px; margin-right: 5px; }
)";

std::string htmlCell(const Table& table, std::size_t row, std::size_t column) {
  constexpr std::size_t kLongestCell = 200;
  constexpr std::size_t kLongestUnbroken = 28;
  const ColumnType type = table.columns()[column].type;
  const Emphasis emphasis = table.emphasis(row, column);
  const std::string text = oneLine(displayText(table.cell(row, column), type), kLongestCell);
  std::string cssClass = isNumeric(type) ? "number" : "";
  if (!isNumeric(type) && text.size() <= kLongestUnbroken) cssClass = "short";
  if (emphasis != Emphasis::Normal) cssClass += emphasis == Emphasis::Warning ? " warning" : " dim";
  return htmlElement("td", text, cssClass);
}

bool isBlank(const Table& table, std::size_t column, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    if (!displayText(table.cell(row, column), table.columns()[column].type).empty()) return false;
  }
  return true;
}

}  // namespace

std::string escapedHtml(std::string_view text) {
  std::string escaped;
  for (const char c : toValidUtf8(text)) {
    const bool isControl = static_cast<unsigned char>(c) < ' ' && c != '\n';
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += isControl ? ' ' : c;
    }
  }
  return escaped;
}

std::string htmlOpening(std::string_view title) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0} – Warpline</title><style>{1}</style></head><body><main>
<h1>{0}</h1>
)",
                     escapedHtml(title), kReportStyle);
}

std::string htmlElement(std::string_view tag, std::string_view text, std::string_view cssClass) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, cssClass.empty() ? "" : fmt::format(R"( class="{}")", cssClass),
                     escapedHtml(text));
}

std::string htmlTable(const Table& table, std::initializer_list<std::string_view> keys) {
  constexpr std::size_t kMostRows = 20;
  std::string html = table.note().empty() ? "" : htmlElement("p", table.note(), "dim");
  if (table.rowCount() == 0) return html;
  std::vector<std::size_t> columns = wholeTable(table, TableFormat::Text).columns;
  if (keys.size() > 0)
    std::erase_if(columns,
                  [&](std::size_t column) { return std::ranges::count(keys, table.columns()[column].key) == 0; });
  const std::size_t rows = std::min(table.rowCount(), kMostRows);
  std::erase_if(columns, [&](std::size_t column) { return isBlank(table, column, rows); });
  html += R"(<div class="scroll"><table><tr>)";
  for (const std::size_t column : columns) {
    const ColumnInfo& info = table.columns()[column];
    html += fmt::format(R"(<th class="{}" title="{}">{}</th>)", isNumeric(info.type) ? "number" : "",
                        escapedHtml(info.help), escapedHtml(info.title));
  }
  for (std::size_t row = 0; row < rows; ++row) {
    html += "</tr>\n<tr>";
    for (const std::size_t column : columns) html += htmlCell(table, row, column);
  }
  html += "</tr></table></div>\n";
  if (table.rowCount() > kMostRows)
    html += htmlElement(
        "p", "And " + formatCount(static_cast<std::int64_t>(table.rowCount() - kMostRows), "more row") + ".", "dim");
  return html;
}

}  // namespace warpline
