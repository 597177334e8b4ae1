#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline::test {

using ManualRow = std::vector<std::string>;

/// Checks that the table of a page in docs/ that has the titles of the first row consists of these rows. With
/// WARPLINE_UPDATE_MANUAL in the environment, it rewrites the table instead.
void checkManualTable(std::string_view page, const std::vector<ManualRow>& rows);

}  // namespace warpline::test
