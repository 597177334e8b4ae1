#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// The length of the valid UTF-8 character that `text` starts with, or 0.
[[nodiscard]] std::size_t utf8CharacterLength(std::string_view text);
[[nodiscard]] bool isValidUtf8(std::string_view text);
/// `text` with U+FFFD in place of each byte that is not part of a valid character.
[[nodiscard]] std::string toValidUtf8(std::string_view text);
void appendUtf8(std::string& text, char32_t codePoint);
[[nodiscard]] std::size_t characterCount(std::string_view text);

/// At most `limit` characters, the last an ellipsis if some were cut; control characters become spaces, so that the
/// result is one line and cannot steer a terminal.
[[nodiscard]] std::string oneLine(std::string_view text, std::size_t limit = std::string_view::npos);

/// `text` between two of `quote`, with any inside it doubled, as SQL and CSV both have it.
[[nodiscard]] std::string enclosed(std::string_view text, char quote);

[[nodiscard]] std::string_view trimmed(std::string_view text);
/// Changes ASCII letters only.
[[nodiscard]] std::string lowerCase(std::string_view text);
/// Sorts as people would: "rank2" before "rank16", in any case.
[[nodiscard]] std::string collationKey(std::string_view text);
[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
[[nodiscard]] inline bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return contains(text, part); });
}
/// `lowerPart` must be in lower case already.
[[nodiscard]] bool containsIgnoringCase(std::string_view text, std::string_view lowerPart);

/// Whether all of `text` fits `pattern`, in which * stands for any text.
[[nodiscard]] bool matchesPattern(std::string_view text, std::string_view pattern);

template <typename Words>
[[nodiscard]] std::string joined(const Words& words, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto& word : words) {
    text.append(before).append(word);
    before = separator;
  }
  return text;
}

/// The words of a name in snake or camel case, in lower case: "moe", "all", "to", "all" for "moeAllToAll". A run of
/// digits is a word of its own.
[[nodiscard]] std::vector<std::string> wordsOf(std::string_view name);
/// The parts between the separators. An empty text has none.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace warpline
