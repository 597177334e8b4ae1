#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpline {

/// Replaces %p with `pid`, %h with `host`, %q{NAME} with that variable of this process ("unset" if it is), and %%
/// with %. Nothing if the pattern has any other use of %.
[[nodiscard]] std::optional<std::string> expandOutputName(std::string_view pattern, std::string_view host, int pid);

/// The pattern that stands for exactly this path.
[[nodiscard]] std::string asOutputPattern(std::string_view path);

}  // namespace warpline
