#include <cerrno>
#include <cstdio>
#include <system_error>

#include "app/cli/command.h"
#include "timeline/platform/process.h"

namespace {

/// A reader that has gone away, or a full disk, must stop whatever makes the output.
void requireWritten(bool isWritten) {
  if (!isWritten) throw std::system_error(errno, std::generic_category(), "Cannot write the output");
}

}  // namespace

int main(int argc, char** argv) {
  const warpline::Console console{
      [](std::string_view text) { requireWritten(std::fwrite(text.data(), 1, text.size(), stdout) == text.size()); },
      [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); },
      warpline::standardErrorIsTerminal(), [] { requireWritten(std::fflush(stdout) == 0); }};
  return static_cast<int>(warpline::runCommandLine({argv + 1, argv + argc}, console));
}
