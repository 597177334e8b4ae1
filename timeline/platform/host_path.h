#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpline {

/// A file, folder or pattern on another machine.
struct HostPath {
  /// As ssh takes it: a name or an address, perhaps after USER@.
  std::string host;
  /// Absolute, or else from the home folder there. It never starts with a dash.
  std::string path;
};

/// Reads HOST:PATH, or HOST alone for its home folder. Nothing if the text is of neither form. A single letter is a
/// drive and no host, and an IPv6 address stands in brackets.
[[nodiscard]] std::optional<HostPath> parseHostPath(std::string_view text);

/// What an argument names on another machine. Nothing if it is not HOST:PATH, or if it matches a file of this machine,
/// as run-12:30.sqlite may.
[[nodiscard]] std::optional<HostPath> asHostPath(const std::string& argument);

/// HOST:PATH.
[[nodiscard]] std::string spelledOut(const HostPath& place);

}  // namespace warpline
