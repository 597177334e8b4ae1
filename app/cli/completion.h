#pragma once

#include <span>
#include <string>

#include "app/cli/command.h"

namespace warpline {

/// For the scripts in resources/completions: what the last of `words` may become, after the others. Each line has a
/// word, a tab and its help. There is none where only a file or a free value fits.
[[nodiscard]] std::string completionsOf(const CLI::App& program, std::span<const std::string> words);

}  // namespace warpline
