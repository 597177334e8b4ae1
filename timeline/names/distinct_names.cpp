#include "timeline/names/distinct_names.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "timeline/base/text.h"

namespace warpline {
namespace {

struct Rival {
  /// The identifiers and numbers of its full name.
  std::vector<std::string_view> tokens;
  std::vector<std::string_view> differences;

  [[nodiscard]] std::string_view token(std::size_t i) const {
    return i < tokens.size() ? tokens[i] : std::string_view();
  }
};

std::vector<std::string_view> tokensOf(std::string_view name) {
  const auto isPart = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  std::vector<std::string_view> tokens;
  for (auto at = name.begin(); (at = std::find_if(at, name.end(), isPart)) != name.end();) {
    const auto end = std::find_if_not(at, name.end(), isPart);
    tokens.emplace_back(at, end);
    at = end;
  }
  return tokens;
}

bool isBetweenWords(std::string_view token, std::size_t at) {
  if (at == 0 || at == token.size() || token[at] == '_' || token[at - 1] == '_') return true;
  return std::isupper(static_cast<unsigned char>(token[at])) != 0 &&
         std::islower(static_cast<unsigned char>(token[at - 1])) != 0;
}

/// Takes off the words that all start with, and those that all end with.
void trimSharedWords(std::vector<std::string_view>& tokens) {
  const auto shortest = [&] { return std::ranges::min(tokens, {}, &std::string_view::size).size(); };
  const auto isSharedStart = [&](std::size_t length) {
    return std::ranges::all_of(tokens, [&](std::string_view t) {
      return t.starts_with(tokens[0].substr(0, length)) && isBetweenWords(t, length);
    });
  };
  const auto isSharedEnd = [&](std::size_t length) {
    return std::ranges::all_of(tokens, [&](std::string_view t) {
      return t.ends_with(tokens[0].substr(tokens[0].size() - length)) && isBetweenWords(t, t.size() - length);
    });
  };
  constexpr std::size_t kLongestTrimmed = 256;
  std::size_t length = std::min(shortest(), kLongestTrimmed);
  while (!isSharedStart(length)) --length;
  for (std::string_view& token : tokens) token.remove_prefix(length);
  for (length = std::min(shortest(), kLongestTrimmed); !isSharedEnd(length);) --length;
  for (std::string_view& token : tokens) {
    token.remove_suffix(length);
    token.remove_prefix(std::min(token.find_first_not_of('_'), token.size()));
    token = token.substr(0, token.find_last_not_of('_') + 1);
  }
}

/// Parts the rivals by the first token, from `at` on, in which they differ; and so on within each part.
void tellApart(const std::vector<Rival*>& rivals, std::size_t at, int depth) {
  constexpr int kMostDifferences = 6;
  if (rivals.size() < 2 || depth == kMostDifferences) return;
  const auto isShared = [&](const Rival* rival) { return rival->token(at) == rivals[0]->token(at); };
  for (; std::ranges::all_of(rivals, isShared); ++at) {
    if (rivals[0]->token(at).empty()) return;
  }
  std::map<std::string_view, std::vector<Rival*>> parts;
  for (Rival* rival : rivals) parts[rival->token(at)].push_back(rival);
  std::vector<std::string_view> tokens;
  tokens.reserve(parts.size());
  for (const auto& part : parts) tokens.push_back(part.first);
  trimSharedWords(tokens);
  auto token = tokens.begin();
  for (const auto& part : parts) {
    for (Rival* rival : part.second) {
      if (!token->empty()) rival->differences.push_back(*token);
    }
    ++token;
    tellApart(part.second, at + 1, depth + 1);
  }
}

}  // namespace

std::vector<std::string> distinctShortNames(std::string_view shared, std::span<const std::string_view> fullNames) {
  constexpr std::size_t kLongestShared = 52;
  constexpr std::size_t kLongestDifferences = 36;
  std::vector<Rival> rivals;
  rivals.reserve(fullNames.size());
  std::vector<Rival*> all;
  all.reserve(fullNames.size());
  for (const std::string_view name : fullNames) all.push_back(&rivals.emplace_back(Rival{tokensOf(name)}));
  tellApart(all, 0, 0);
  // Numbered in the order of the full names, so that every file of one program numbers them alike.
  std::ranges::sort(all, {}, [&](const Rival* rival) { return fullNames[rival - rivals.data()]; });
  std::vector<std::string> names(rivals.size());
  std::map<std::string, int> uses;
  for (const Rival* rival : all) {
    std::string& name = names[rival - rivals.data()] = oneLine(shared, kLongestShared);
    if (!rival->differences.empty())
      name += " [" + oneLine(joined(rival->differences, ", "), kLongestDifferences) + "]";
    if (const int use = ++uses[name]; use > 1) name += " #" + std::to_string(use);
  }
  return names;
}

}  // namespace warpline
