#pragma once

#include <cstdint>
#include <string_view>

namespace warpline::injected {

/// How far the line of the instruction at that byte lies from the first line of its function, by the line table of a
/// code object of Python 3.`minor`. An instruction that has no line of its own gets that of the one before it.
[[nodiscard]] int linesIntoFunction(std::string_view table, int minor, std::int64_t instruction);

}  // namespace warpline::injected
