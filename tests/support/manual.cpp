#include "tests/support/manual.h"

#include <fmt/format.h>

#include <cstdlib>

#include "tests/support/catch.h"
#include "tests/support/files.h"
#include "timeline/base/text.h"

namespace warpline::test {

void checkManualTable(std::string_view page, const std::vector<ManualRow>& rows) {
  const auto lineOf = [](const ManualRow& row) { return fmt::format("| {} |\n", joined(row, " | ")); };
  const std::string titles = lineOf(rows.at(0));
  std::string wanted = titles + "|" + joined(ManualRow(rows[0].size(), "---"), "|") + "|\n";
  for (std::size_t i = 1; i < rows.size(); ++i) wanted += lineOf(rows[i]);

  const Path file = sourceFile(fmt::format("docs/{}", page));
  std::string text = readFile(file);
  const std::size_t start = text.find(titles);
  REQUIRE(start != std::string::npos);
  const std::size_t blankLine = text.find("\n\n", start);
  const std::size_t length = (blankLine == std::string::npos ? text.size() : blankLine + 1) - start;
  if (std::getenv("WARPLINE_UPDATE_MANUAL") != nullptr) {
    writeFile(text.replace(start, length, wanted), file);
    return;
  }
  INFO("To rewrite " << page << ", run the tests with WARPLINE_UPDATE_MANUAL=1.");
  CHECK(text.substr(start, length) == wanted);
}

}  // namespace warpline::test
