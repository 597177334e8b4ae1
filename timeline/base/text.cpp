#include "timeline/base/text.h"

#include <algorithm>
#include <cstdint>

namespace warpline {
namespace {

bool isContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

char lowerAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

std::size_t utf8CharacterLength(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = 2U + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), isContinuation)) return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool isOverlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool isNoCharacter = (lead == 0xED && second >= 0xA0) || (lead == 0xF4 && second >= 0x90);
  return isOverlong || isNoCharacter ? 0 : length;
}

bool isValidUtf8(std::string_view text) {
  while (const std::size_t length = utf8CharacterLength(text)) text.remove_prefix(length);
  return text.empty();
}

std::string toValidUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = utf8CharacterLength(text);
    valid += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

void appendUtf8(std::string& text, char32_t codePoint) {
  if (codePoint > 0x10FFFF || (codePoint >= 0xD800 && codePoint < 0xE000)) codePoint = 0xFFFD;
  if (codePoint < 0x80) {
    text += static_cast<char>(codePoint);
    return;
  }
  const int followers = 1 + (codePoint >= 0x800 ? 1 : 0) + (codePoint >= 0x10000 ? 1 : 0);
  text += static_cast<char>((0xFF80U >> followers) | (codePoint >> (6 * followers)));
  for (int i = followers - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((codePoint >> (6 * i)) & 0x3F));
}

std::size_t characterCount(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, isContinuation));
}

std::string oneLine(std::string_view text, std::size_t limit) {
  std::string line;
  std::size_t lastStart = 0;
  std::size_t count = 0;
  for (const char c : text) {
    if (!isContinuation(c)) {
      if (count++ == limit) return line.substr(0, lastStart) + "…";
      lastStart = line.size();
    }
    // U+0080 to U+009F are control characters too.
    if (line.ends_with('\xC2') && isContinuation(c) && static_cast<unsigned char>(c) < 0xA0) {
      line.back() = ' ';
      continue;
    }
    line += static_cast<unsigned char>(c) < ' ' || c == '\x7F' ? ' ' : c;
  }
  return line;
}

std::string enclosed(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

std::string collationKey(std::string_view text) {
  std::string key;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
    if (digits > 0) key += {'0', static_cast<char>(std::min<std::size_t>(digits, 127))};
    key += text.substr(at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return lowerCase(key);
}

std::string_view trimmed(std::string_view text) {
  const auto isSpace = [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; };
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lowerAscii);
  return lower;
}

bool containsIgnoringCase(std::string_view text, std::string_view lowerPart) {
  return lowerPart.empty() || std::search(text.begin(), text.end(), lowerPart.begin(), lowerPart.end(),
                                          [](char a, char b) { return lowerAscii(a) == b; }) != text.end();
}

std::vector<std::string> wordsOf(std::string_view name) {
  enum class Sort : std::uint8_t { Other, Digit, Lower, Upper };
  const auto sortAt = [name](std::size_t i) {
    const char c = i < name.size() ? name[i] : ' ';
    if (c >= '0' && c <= '9') return Sort::Digit;
    if (c >= 'a' && c <= 'z') return Sort::Lower;
    return c >= 'A' && c <= 'Z' ? Sort::Upper : Sort::Other;
  };
  std::vector<std::string> words;
  Sort before = Sort::Other;
  for (std::size_t i = 0; i < name.size(); before = sortAt(i++)) {
    const Sort sort = sortAt(i);
    if (sort == Sort::Other) continue;
    const bool endsCapitals = sort == Sort::Upper && before == Sort::Upper && sortAt(i + 1) == Sort::Lower;
    const bool continues = sort == before || (sort == Sort::Lower && before == Sort::Upper);
    if (!continues || endsCapitals) words.emplace_back();
    words.back() += lowerAscii(name[i]);
  }
  return words;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

bool matchesPattern(std::string_view text, std::string_view pattern) {
  const std::size_t first = pattern.find('*');
  if (first == std::string_view::npos) return text == pattern;
  const std::size_t last = pattern.rfind('*');
  if (!text.starts_with(pattern.substr(0, first))) return false;
  text.remove_prefix(first);
  for (const std::string_view part : split(pattern.substr(first, last - first), '*')) {
    const std::size_t at = text.find(part);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + part.size());
  }
  return text.ends_with(pattern.substr(last + 1));
}

}  // namespace warpline
