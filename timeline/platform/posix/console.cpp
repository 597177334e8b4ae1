#include "timeline/platform/console.h"

#include <unistd.h>

namespace warpline {

std::vector<std::string> startProgram(int argc, char** argv) { return {argv + 1, argv + argc}; }

bool writeText(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size();
}

bool standardInputIsTerminal() { return ::isatty(STDIN_FILENO) == 1; }

bool standardErrorIsTerminal() { return ::isatty(STDERR_FILENO) == 1; }

}  // namespace warpline
