#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/traces.h"

namespace warpline::fuzz {

/// One of our parsers, and all that reads what it gives. libFuzzer and the seeded tests both drive these.
struct Target {
  std::string_view name;
  /// Whether the input was accepted. A refusal is in order; any exception that comes out is a fault.
  bool (*take)(std::string_view input);
  std::vector<std::string> (*seeds)();
};

[[nodiscard]] std::span<const Target> targets();
/// Adds the recorder's, on a system that has the recorder.
[[nodiscard]] std::vector<Target> withSystemTargets(std::vector<Target> targets);

/// Makes every report, and returns their JSON. Throws a logic_error where figures contradict each other.
std::string reportEverything(const test::Traces& traces);

}  // namespace warpline::fuzz
