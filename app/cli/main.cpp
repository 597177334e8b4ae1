#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "app/cli/command.h"
#include "timeline/platform/console.h"

namespace {

/// A reader that has gone away, or a full disk, must stop whatever makes the output.
void requireWritten(bool isWritten) {
  if (!isWritten) throw std::system_error(errno, std::generic_category(), "Cannot write the output");
}

void showProgress(std::string_view stage, double done) {
  constexpr std::string_view kClearLine = "\r\x1B[K";
  warpline::writeText(
      stderr, stage.empty() ? std::string(kClearLine) : fmt::format("{}{}: {:.0f}%", kClearLine, stage, 100 * done));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments = warpline::startProgram(argc, argv);
  const warpline::Console console{[](std::string_view text) { requireWritten(warpline::writeText(stdout, text)); },
                                  [](std::string_view text) { warpline::writeText(stderr, text); },
                                  warpline::standardErrorIsTerminal() ? showProgress : nullptr,
                                  [] { requireWritten(std::fflush(stdout) == 0); }};
  return static_cast<int>(warpline::runCommandLine(arguments, console));
}
