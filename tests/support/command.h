#pragma once

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "tests/support/catch.h"
#include "timeline/platform/paths.h"

namespace warpline::test {

using Json = nlohmann::json;

struct Outcome {
  ExitStatus status{};
  std::string out;
  std::string err;
};

/// Only on POSIX systems does a Path turn into a string by itself.
struct Argument {
  // NOLINTBEGIN(google-explicit-constructor)
  Argument(const char* given) : text(given) {}
  Argument(std::string given) : text(std::move(given)) {}
  Argument(const Path& given) : text(given.string()) {}
  // NOLINTEND(google-explicit-constructor)
  std::string text;
};

inline std::vector<std::string> textsOf(std::initializer_list<Argument> arguments) {
  std::vector<std::string> texts;
  for (const Argument& argument : arguments) texts.push_back(argument.text);
  return texts;
}

/// Runs the command line in this process.
inline Outcome run(const std::vector<std::string>& arguments) {
  Outcome outcome;
  outcome.status = runCommandLine(arguments, {[&](std::string_view text) { outcome.out += text; },
                                              [&](std::string_view text) { outcome.err += text; }});
  return outcome;
}

/// What a command that must succeed prints as JSON.
inline Json report(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Outcome outcome = run(arguments);
  INFO(outcome.err);
  REQUIRE(outcome.status == ExitStatus::Done);
  return Json::parse(outcome.out);
}

inline Outcome run(std::initializer_list<Argument> arguments) { return run(textsOf(arguments)); }
inline Json report(std::initializer_list<Argument> arguments) { return report(textsOf(arguments)); }

}  // namespace warpline::test
