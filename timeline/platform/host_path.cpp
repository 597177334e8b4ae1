#include "timeline/platform/host_path.h"

#include <algorithm>
#include <cctype>

#include "timeline/base/text.h"
#include "timeline/platform/paths.h"

namespace warpline {
namespace {

/// ssh hands a name on to shells, as in a ProxyCommand, and would take one that starts with a dash for an option.
bool isPlainName(std::string_view name, std::string_view punctuation) {
  const auto isPlain = [punctuation](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.find(c) != std::string_view::npos;
  };
  return !name.empty() && name[0] != '-' && name[0] != '.' && std::ranges::all_of(name, isPlain);
}

}  // namespace

std::optional<HostPath> parseHostPath(std::string_view text) {
  const std::size_t at = text.substr(0, text.find_first_of(":[")).rfind('@');
  const std::string_view user = at == std::string_view::npos ? "" : text.substr(0, at + 1);
  if (!user.empty() && !isPlainName(user, "._-+@")) return std::nullopt;
  text.remove_prefix(user.size());
  const bool isBracketed = text.starts_with('[') && contains(text, "]");
  const std::string_view host = isBracketed ? text.substr(1, text.find(']') - 1) : text.substr(0, text.find(':'));
  if (!isPlainName(host, isBracketed ? "._-:%" : "._-") || (user.empty() && host.size() == 1)) return std::nullopt;
  text.remove_prefix(host.size() + (isBracketed ? 2 : 0));
  // What starts with two slashes is the rest of a web address.
  if ((!text.empty() && text[0] != ':') || text.starts_with("://")) return std::nullopt;
  std::string path(text.substr(text.empty() ? 0 : 1));
  if (path == "~" || path.starts_with("~/")) path[0] = '.';
  if (path.empty() || path[0] == '-') path.insert(0, "./");
  return HostPath{std::string(user).append(host), path};
}

std::optional<HostPath> asHostPath(const std::string& argument) {
  std::optional<HostPath> place = contains(argument, ":") ? parseHostPath(argument) : std::nullopt;
  std::error_code ignored;
  if (!place || std::filesystem::exists(argument, ignored) || !matchingPaths(argument).empty()) return std::nullopt;
  return place;
}

std::string spelledOut(const HostPath& place) {
  const std::size_t start = place.host.rfind('@') + 1;
  const std::string host = place.host.substr(start);
  return place.host.substr(0, start) + (contains(host, ":") ? "[" + host + "]" : host) + ":" + place.path;
}

}  // namespace warpline
