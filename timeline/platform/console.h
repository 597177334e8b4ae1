#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// Call first in main(). Returns the arguments, without the program's name, as UTF-8.
std::vector<std::string> startProgram(int argc, char** argv);

/// Writes UTF-8 to stdout or stderr: as it is to a file or a pipe, and as characters to a console. If it fails, errno
/// says why.
bool writeText(std::FILE* stream, std::string_view text);

[[nodiscard]] bool standardInputIsTerminal();
/// And it is one that can clear a line.
[[nodiscard]] bool standardErrorIsTerminal();

}  // namespace warpline
