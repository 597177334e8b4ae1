#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace warpline {

/// For the two tables of an export that a report's CPU samples fill. It is empty for any other table.
[[nodiscard]] std::vector<std::string_view> columnsOfCpuSamples(std::string_view table);

/// Calls `addRow` with all columns of each row that the samples of one batch give in that table.
void decodeCpuSamples(std::string_view batch, std::string_view table,
                      const std::function<void(std::span<const std::int64_t>)>& addRow);

}  // namespace warpline
