#pragma once

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "tests/support/catch.h"

namespace warpline::test {

using Json = nlohmann::json;

struct Outcome {
  ExitStatus status{};
  std::string out;
  std::string err;
};

/// Runs the command line in this process.
inline Outcome run(std::vector<std::string> arguments) {
  Outcome outcome;
  outcome.status = runCommandLine(std::move(arguments), {[&](std::string_view text) { outcome.out += text; },
                                                         [&](std::string_view text) { outcome.err += text; }});
  return outcome;
}

/// What a command that must succeed prints as JSON.
inline Json report(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Outcome outcome = run(std::move(arguments));
  INFO(outcome.err);
  REQUIRE(outcome.status == ExitStatus::Done);
  return Json::parse(outcome.out);
}

}  // namespace warpline::test
