#include "importers/chrome/json_batch.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

#include "importers/chrome/json_repair.h"
#include "timeline/base/text.h"

namespace warpline {

/// simdjson's first stage checks the strings and lists where each token starts. The same walk through its public
/// On-Demand interface takes a third longer. The first stage is internal, so CMakeLists.txt limits simdjson's version.
class JsonBatch::Parser {
 public:
  explicit Parser(JsonBatch& batch) : batch_(batch) {}

  /// `text` is an array whose last element is a 0: reaching that very 0 proves that the brackets before it balance.
  bool read(const std::string& text, Visitor& visitor) {
    if (!findTokens(text)) return false;
    backslash_ = firstBackslashFrom(text_);

    for (++token_; token_ < last_; ++token_) {
      JsonEvent event = blank_;
      event.isObject = peek() == '{';
      if (!(event.isObject ? readEvent(event) : readValue(event.name))) return false;
      visitor.visit(event);
      if (peek() != ',') return false;
    }
    return token_ == last_ && *last_ == text.size() - 2;
  }

 private:
  bool findTokens(const std::string& text) {
    if (!tokens_ || tokens_->capacity() < text.size()) {
      if (simdjson::get_active_implementation()->create_dom_parser_implementation(text.size() + text.size() / 4, 1,
                                                                                  tokens_) != simdjson::SUCCESS) {
        tokens_.reset();
        return false;
      }
    }
    if (tokens_->stage1(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                        simdjson::stage1_mode::regular) != simdjson::SUCCESS ||
        tokens_->n_structural_indexes < 3)
      return false;
    text_ = text.data();
    token_ = tokens_->structural_indexes.get();
    last_ = token_ + tokens_->n_structural_indexes - 2;
    return true;
  }

  [[nodiscard]] char peek() const { return text_[*token_]; }

  [[nodiscard]] const char* firstBackslashFrom(const char* start) const {
    const std::string_view rest(start, text_ + *last_);
    return start + std::min(rest.find('\\'), rest.size());
  }

  std::string_view unescaped(std::string_view body) {
    return body.data() + body.size() > backslash_ ? unescapedCopy(body) : body;
  }

  [[gnu::noinline]] std::string_view unescapedCopy(std::string_view body) {
    const bool hasOne = contains(body, "\\");
    const char* rest = body.data() + body.size();
    backslash_ = firstBackslashFrom(rest);
    if (!hasOne) return body;
    std::string& text = batch_.unescaped_.emplace_back();
    if (!unescapeJson(body, text)) batch_.repairedStrings_.push_back(body);
    return text;
  }

  [[gnu::noinline]] bool readList(std::string_view& text) {
    const char* start = text_ + *token_;
    for (int depth = 0; token_ < last_;) {
      const char c = text_[*token_++];
      depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
      if (depth > 0) continue;
      text = {start, text_ + token_[-1] + 1};
      // The brackets were only counted, so the limit on nesting is looked after here.
      return c == (*start == '[' ? ']' : '}') &&
             (text.size() < kDeepestJson || measureJson(text).state == JsonState::Whole);
    }
    return false;
  }

  /// Without a branch for each character. The text is padded, so a word may be read past its end.
  static bool hasQuote(std::string_view text) {
    constexpr std::uint64_t kEach = 0x0101010101010101;
    std::uint64_t found = 0;
    for (std::size_t at = 0; at < text.size(); at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, text.data() + at, sizeof word);
      word ^= kEach * '"';
      found |= (word - kEach) & ~word & kEach * 0x80 >> 8 * (8 - std::min<std::size_t>(text.size() - at, 8));
    }
    return found != 0;
  }

  [[gnu::always_inline]] bool readValue(std::string_view& text) {
    if (token_ >= last_) return false;
    const char* start = text_ + *token_;
    if (*start == '[' || *start == '{') return readList(text);
    const char* end = text_ + *++token_;

    while (static_cast<unsigned char>(end[-1]) <= ' ' && isJsonSpace(end[-1])) --end;
    if (*start == '"') {
      text = unescaped({start + 1, std::max(start + 1, end - 1)});
      return end - start >= 2 && end[-1] == '"';
    }
    text = {start, end};
    // simdjson lets a bare word run on through quotes, where it is a string that lost its first one.
    return *start != ',' && *start != '}' && *start != ']' && *start != ':' && end <= backslash_ && !hasQuote(text);
  }

  template <typename Visit>
  bool forEachMember(Visit visit) {
    if (text_[*++token_] == '}') return ++token_ <= last_;
    while (token_ + 2 < last_ && peek() == '"' && text_[token_[1]] == ':') {
      // The key ends at the last quote before its colon.
      const char* start = text_ + token_[0] + 1;
      const char* end = text_ + token_[1] - 1;
      while (*end != '"') --end;
      token_ += 2;
      if (!visit(unescaped({start, std::max(start, end)}))) return false;
      const char next = text_[*token_++];
      if (next != ',') return next == '}';
    }
    return false;
  }

  static std::string_view* memberFor(std::string_view key, JsonEvent& event) {
    // By length first, so that each comparison is of a known size.
    switch (key.size()) {
      case 2:
        return key == "ph" ? &event.phase : key == "ts" ? &event.timestamp : key == "id" ? &event.id : nullptr;
      case 3:
        if (key == "pid") return &event.pid;
        if (key == "tid") return &event.tid;
        if (key == "cat") return &event.category;
        return key == "dur" ? &event.duration : key == "id2" ? &event.id : nullptr;
      case 4:
        return key == "name" ? &event.name : nullptr;
      default:
        return key == "scope" ? &event.scope : nullptr;
    }
  }

  bool readEvent(JsonEvent& event) {
    arguments_.clear();
    const bool isValid = forEachMember([&](std::string_view key) {
      event.isEmpty = false;
      if (peek() == '{' && key == "args") {
        return forEachMember([&](std::string_view name) {
          JsonArgument& argument = arguments_.emplace_back();
          argument.key = name;
          argument.isString = peek() == '"';
          return readValue(argument.value);
        });
      }
      std::string_view ignored;
      std::string_view* member = memberFor(key, event);
      return readValue(member == nullptr ? ignored : *member);
    });
    event.arguments = arguments_;
    return isValid;
  }

  JsonBatch& batch_;
  /// To copy this is quicker than what compilers make of clearing one.
  JsonEvent blank_;
  std::unique_ptr<simdjson::internal::dom_parser_implementation> tokens_;
  const char* text_ = nullptr;
  /// The offset of the next token, and of the 0 at the end.
  const std::uint32_t* token_ = nullptr;
  const std::uint32_t* last_ = nullptr;
  std::vector<JsonArgument> arguments_;
  /// No string that is still to be read has one before this.
  const char* backslash_ = nullptr;
};

JsonBatch::JsonBatch() : text_("["), parser_(std::make_unique<Parser>(*this)) {}

JsonBatch::~JsonBatch() = default;

std::string& JsonBatch::begin() {
  unescaped_.clear();
  repairedStrings_.clear();
  return text_ = "[";
}

bool JsonBatch::read(Visitor& visitor) {
  constexpr std::string_view kEnd = "0]";
  const std::size_t size = text_.size();
  text_.reserve(size + kEnd.size() + simdjson::SIMDJSON_PADDING);
  text_ += kEnd;
  const bool isValid = parser_->read(text_, visitor);
  text_.resize(size);
  return isValid;
}

}  // namespace warpline
