#include "importers/chrome/json_repair.h"

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <tuple>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

void checkDepth(int depth) {
  if (depth > kDeepestJson)
    throw InputError(fmt::format("Its JSON is nested more than {} levels deep.", kDeepestJson), kNotATrace);
}

void checkString(std::size_t length) {
  if (length <= kLongestJsonString) return;
  throw InputError(fmt::format("It holds a string longer than {}.", formatBytes(kLongestJsonString)), kNotATrace);
}

bool isControl(char c) { return static_cast<unsigned char>(c) < ' '; }

std::size_t endOfWord(std::string_view text, std::size_t at) {
  while (at < text.size() && text[at] > ' ' && text[at] < '\x7F' && !contains(",:{}[]\"\\", text.substr(at, 1))) ++at;
  return at;
}

class Measurer {
 public:
  explicit Measurer(std::string_view text) : text_(text) {}

  JsonExtent run() {
    if (value(0)) return {JsonState::Whole, at_};
    return {at_ >= text_.size() ? JsonState::Unfinished : JsonState::Broken, at_};
  }

 private:
  bool take(char c) {
    at_ = skipJsonSpace(text_, at_);
    if (at_ == text_.size() || text_[at_] != c) return false;
    ++at_;
    return true;
  }

  bool restOfString() {
    const std::size_t start = at_;
    while (at_ < text_.size() && text_[at_] != '"' && !isControl(text_[at_])) {
      const bool escapesNext = text_[at_] == '\\' && at_ + 1 < text_.size() && !isControl(text_[at_ + 1]);
      at_ += escapesNext ? 2 : 1;
    }
    checkString(at_ - start);
    if (at_ == text_.size() || text_[at_] != '"' || !isValidUtf8(text_.substr(start, at_ - start))) return false;
    ++at_;
    return true;
  }

  bool restOfList(char closing, int depth) {
    checkDepth(depth);
    if (take(closing)) return true;
    do {
      if (closing == '}' && !(take('"') && restOfString() && take(':'))) return false;
      if (!value(depth)) return false;
    } while (take(','));
    return take(closing);
  }

  bool value(int depth) {
    if (take('"')) return restOfString();
    if (take('{')) return restOfList('}', depth + 1);
    if (take('[')) return restOfList(']', depth + 1);
    const std::size_t start = at_;
    at_ = endOfWord(text_, at_);
    return at_ > start && at_ < text_.size();
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

class Repairer {
 public:
  Repairer(std::string_view text, std::string& out, JsonNumbers numbers) : text_(text), out_(out), numbers_(numbers) {}

  JsonExtent run() {
    value(0, '}');
    return {ranOut_ ? JsonState::Unfinished : JsonState::Whole, at_};
  }

 private:
  [[nodiscard]] char charAt(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }

  /// Whether the text from `at` on reads like what follows a value in a list that ends with `closing`.
  [[nodiscard]] bool continuesList(std::size_t at, char closing) const {
    bool hasClosed = false;
    for (at = skipJsonSpace(text_, at); charAt(at) == '}' || charAt(at) == ']'; at = skipJsonSpace(text_, at + 1)) {
      if (!hasClosed && text_[at] != closing) return false;
      hasClosed = true;
    }
    if (at == text_.size()) return true;
    if (text_[at] != ',') return false;
    at = skipJsonSpace(text_, at + 1);
    if (at == text_.size() || !jsonKeyAt(text_, at).empty() || text_[at] == '}') return true;
    return (hasClosed || closing == ']') && contains("\"[{-0123456789", text_.substr(at, 1));
  }

  /// Where the string's content ends, and where reading goes on.
  std::pair<std::size_t, std::size_t> findStringEnd(char closing) {
    for (std::size_t i = at_; i < text_.size(); ++i) {
      checkString(i - at_);
      // A quote after a backslash closes the string only if the next key follows, as after a path like C:\dir\.
      const std::size_t comma = skipJsonSpace(text_, i + 2);
      if (text_.substr(i, 2) == "\\\"" && charAt(comma) == ',' &&
          !jsonKeyAt(text_, skipJsonSpace(text_, comma + 1)).empty())
        return {i + 1, i + 2};
      if (text_[i] == '\\') {
        ++i;
      } else if (text_[i] == '"' && continuesList(i + 1, closing)) {
        return {i, i + 1};
      } else if (text_[i] == ',' && closing == '}' && isEventKey(jsonKeyAt(text_, skipJsonSpace(text_, i + 1)))) {
        return {i, i};  // The closing quote is missing.
      }
    }
    ranOut_ = true;
    return {std::max(text_.find_last_not_of("}] \t\r\n") + 1, at_), text_.size()};
  }

  void writeString(std::string_view body) {
    std::string text;
    unescapeJson(body, text);
    out_ += '"';
    for (const char c : toValidUtf8(text)) {
      if (c == '"' || c == '\\' || isControl(c)) {
        out_ += fmt::format("\\u{:04x}", static_cast<int>(c));
      } else {
        out_ += c;
      }
    }
    out_ += '"';
  }

  /// Takes anything up to the next colon as a key. False if the object ends first.
  bool key() {
    std::size_t colon = at_ + jsonKeyAt(text_, at_).size();
    colon = std::min(text_.find_first_of(":}", colon), text_.size());
    std::string_view body = trimmed(text_.substr(at_, colon - at_));
    at_ = colon;
    if (charAt(at_) != ':') return false;
    ++at_;
    if (body.starts_with('"') || body.starts_with('\'')) body.remove_prefix(1);
    if (body.ends_with('"') || body.ends_with('\'')) body.remove_suffix(1);
    writeString(body);
    out_ += ':';
    return true;
  }

  void list(char closing, int depth) {
    checkDepth(depth);
    out_ += text_[at_++];
    while (true) {
      at_ = std::min(text_.find_first_not_of(", \t\r\n", at_), text_.size());
      if (at_ == text_.size() || text_[at_] == '}' || text_[at_] == ']') break;
      if (closing == '}' && !key()) break;
      value(depth, closing);
      out_ += ',';
    }
    if (out_.back() == ',') out_.pop_back();
    out_ += closing;
    ranOut_ = ranOut_ || at_ == text_.size();
    if (charAt(at_) == closing) ++at_;
  }

  void value(int depth, char closing) {
    at_ = skipJsonSpace(text_, at_);
    const char first = charAt(at_);
    if (first == '{' || first == '[') return list(first == '{' ? '}' : ']', depth + 1);
    std::size_t start = at_;
    std::size_t end = std::min(text_.find_first_of(",}]", at_), text_.size());
    if (first == '"') {
      start = ++at_;
      std::tie(end, at_) = findStringEnd(closing);
      return writeString(text_.substr(start, end - start));
    }
    at_ = end;
    ranOut_ = ranOut_ || at_ == text_.size();
    std::string_view word = trimmed(text_.substr(start, end - start));
    if (word.size() > 1 && word.starts_with('\'') && word.ends_with('\'')) word = word.substr(1, word.size() - 2);
    const bool isBare = word.data() == trimmed(text_.substr(start, end - start)).data();
    const bool isLiteral = parseScaled(word, 0) || word == "true" || word == "false" || word == "null";
    if (numbers_ == JsonNumbers::Quoted || !isBare || !isLiteral) return writeString(word);
    out_ += word;
  }

  std::string_view text_;
  std::string& out_;
  JsonNumbers numbers_;
  std::size_t at_ = 0;
  bool ranOut_ = false;
};

std::optional<char32_t> hexUnit(std::string_view text) {
  constexpr std::size_t kLength = 6;
  std::uint16_t unit = 0;
  if (text.size() < kLength || !text.starts_with("\\u")) return std::nullopt;
  if (std::from_chars(text.data() + 2, text.data() + kLength, unit, 16).ptr != text.data() + kLength)
    return std::nullopt;
  return unit;
}

}  // namespace

std::size_t skipJsonSpace(std::string_view text, std::size_t at) {
  while (at < text.size() && isJsonSpace(text[at])) ++at;
  return std::min(at, text.size());
}

std::string_view jsonKeyAt(std::string_view text, std::size_t at) {
  constexpr std::size_t kLongestKey = 200;
  if (at >= text.size() || text[at] != '"') return {};
  const std::string_view ahead = text.substr(at + 1, kLongestKey);
  const std::size_t end = ahead.find_first_of("\"\n");
  if (end == std::string_view::npos || ahead[end] != '"') return {};
  const std::size_t colon = skipJsonSpace(text, at + end + 2);
  return colon < text.size() && text[colon] == ':' ? ahead.substr(0, end) : std::string_view();
}

bool isEventKey(std::string_view key) {
  for (const std::string_view known :
       {"ph", "name", "cat", "pid", "tid", "ts", "dur", "args", "id", "bp", "s", "tts", "tdur", "id2", "cname"}) {
    if (key == known) return true;
  }
  return false;
}

JsonExtent measureJson(std::string_view text) { return Measurer(text).run(); }

JsonExtent repairJson(std::string_view text, std::string& repaired, JsonNumbers numbers) {
  return Repairer(text, repaired, numbers).run();
}

bool unescapeJson(std::string_view body, std::string& text) {
  constexpr std::string_view kEscaped = "\"\\/bfnrt";
  constexpr std::string_view kMeant = "\"\\/\b\f\n\r\t";
  text.clear();
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i] != '\\') {
      text += body[i];
    } else if (std::optional<char32_t> unit = hexUnit(body.substr(i))) {
      i += 5;
      const std::optional<char32_t> low = hexUnit(body.substr(i + 1));
      if (*unit >= 0xD800 && *unit < 0xDC00 && low && *low >= 0xDC00 && *low < 0xE000) {
        unit = 0x10000 + ((*unit - 0xD800) << 10) + (*low - 0xDC00);
        i += 6;
      }
      appendUtf8(text, *unit);
    } else if (const std::size_t which = ++i < body.size() ? kEscaped.find(body[i]) : std::string_view::npos;
               which != std::string_view::npos) {
      text += kMeant[which];
    } else {
      text = body;
      return false;
    }
  }
  return true;
}

}  // namespace warpline
