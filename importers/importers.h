#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace warpline {

struct Importer;

/// In the order in which they are asked whether they recognize a file.
[[nodiscard]] std::span<const Importer> importers();
/// The endings of all their files.
[[nodiscard]] std::vector<std::string_view> traceEndings();

}  // namespace warpline
