#include <cerrno>
#include <cstdio>
#include <cstring>

#include "app/cli/command.h"
#include "timeline/platform/process.h"

int main(int argc, char** argv) {
  const auto writeTo = [](std::FILE* stream) {
    return [stream](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); };
  };
  const warpline::Console console{writeTo(stdout), writeTo(stderr), warpline::standardErrorIsTerminal()};
  warpline::ExitStatus status = warpline::runCommandLine({argv + 1, argv + argc}, console);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    console.err(std::string("warpline: Cannot write the output: ") + std::strerror(errno) + ".\n");
    status = warpline::ExitStatus::BadInput;
  }
  return static_cast<int>(status);
}
