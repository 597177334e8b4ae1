#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "timeline/table/table.h"

namespace warpline {

/// Any bytes as text that is safe between tags and in a quoted attribute.
[[nodiscard]] std::string escapedHtml(std::string_view text);

/// All up to the first heading. Its policy lets the browser load nothing and run no script.
[[nodiscard]] std::string htmlOpening(std::string_view title);
inline constexpr std::string_view kHtmlClosing = "</main></body></html>\n";

/// `text` between two tags, escaped.
[[nodiscard]] std::string htmlElement(std::string_view tag, std::string_view text, std::string_view cssClass = {});

/// The first rows, with the columns of these keys, or else with those for people. It says how many are left out.
[[nodiscard]] std::string htmlTable(const Table& table, std::initializer_list<std::string_view> keys = {});

}  // namespace warpline
