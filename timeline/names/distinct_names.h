#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// Short names for kernels that would all be called `shared`. Each gets in brackets the first words in which its full
/// name differs from the others': "GemmKernel [128]" and "GemmKernel [256]". They are distinct, and at most 100
/// characters long.
[[nodiscard]] std::vector<std::string> distinctShortNames(std::string_view shared,
                                                          std::span<const std::string_view> fullNames);

}  // namespace warpline
