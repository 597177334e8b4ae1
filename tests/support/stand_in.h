#pragma once

#include <utility>

#include "timeline/platform/folders.h"
#include "timeline/platform/process.h"

namespace warpline::test {

/// A program that takes these steps, until the next call: `print` its arguments, one on each line; `echo` its input;
/// `complain` "too new"; `sleep`; `grow` or `empty` the `file`; `inspect` its lock and its first word; `export`
/// contexts.sqlite as nsys would; `exit N`.
inline Path standIn(const std::string& steps, const Path& file = {}) {
  setEnvironmentVariable("WARPLINE_STAND_IN", steps);
  setEnvironmentVariable("WARPLINE_STAND_IN_FILE", file.string());
  return (programFolder() / "stand-in") += kProgramEnding;
}

/// The exit status and the output.
inline std::pair<int, std::string> outcomeOf(const Path& program, const std::vector<std::string>& arguments) {
  ChildProcess child(program, arguments);
  std::string output;
  for (;;) {
    if (const std::optional<int> status = child.poll(std::chrono::milliseconds(100), output)) return {*status, output};
  }
}

}  // namespace warpline::test
