#include "importers/chrome/json_batch.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

#include "importers/chrome/json_repair.h"
#include "timeline/base/text.h"

namespace warpline {

namespace json = simdjson::ondemand;

class JsonBatch::Parser {
 public:
  explicit Parser(JsonBatch& batch) : batch_(batch) {}

  /// `text` is an array whose last element is a 0: reaching that very 0 proves that the brackets before it balance.
  bool read(const std::string& text, Visitor& visitor) {
    hasBackslashes_ = contains(text, "\\");
    json::document document;
    json::array events;
    if (parser_.iterate(text.data(), text.size(), text.capacity()).get(document) != kOk ||
        document.get_array().get(events) != kOk)
      return false;
    bool isComplete = false;
    for (auto element : events) {
      json::value value;
      if (element.get(value) != kOk) return false;
      const std::string_view token = value.raw_json_token();
      isComplete = token.data() == text.data() + text.size() - 2;
      if (isComplete) break;
      JsonEvent event{.isObject = token[0] == '{'};
      if (!(event.isObject ? readEvent(value, event) : readValue(value, event.name))) return false;
      visitor.visit(event);
    }
    return isComplete;
  }

 private:
  static constexpr simdjson::error_code kOk = simdjson::SUCCESS;

  std::string_view unescaped(std::string_view body) {
    if (!hasBackslashes_ || !contains(body, "\\")) return body;
    std::string& text = batch_.unescaped_.emplace_back();
    if (!unescapeJson(body, text)) batch_.repairedStrings_.push_back(body);
    return text;
  }

  template <typename List>
  static bool readList(json::value& value, char closing, std::string_view& text) {
    List list;
    if (value.get(list) != kOk || list.raw_json().get(text) != kOk) return false;
    text = text.substr(0, text.rfind(closing) + 1);
    // simdjson skips a list by counting brackets, so the limit on nesting is looked after here.
    return !text.empty() && (text.size() < kDeepestJson || measureJson(text).state == JsonState::Whole);
  }

  bool readValue(json::value& value, std::string_view& text) {
    text = value.raw_json_token();
    if (text[0] == '[') return readList<json::array>(value, ']', text);
    if (text[0] == '{') return readList<json::object>(value, '}', text);
    while (isJsonSpace(text.back())) text.remove_suffix(1);
    // simdjson lets a bare word run on through quotes, where it is a string that lost its first one.
    if (text[0] != '"')
      return text[0] != ',' && text[0] != '}' && text[0] != ']' && text[0] != ':' &&
             std::ranges::none_of(text, [](char c) { return c == '"' || c == '\\'; });
    if (text.size() < 2 || text.back() != '"') return false;
    text = unescaped(text.substr(1, text.size() - 2));
    return true;
  }

  template <typename Visit>
  bool forEachMember(json::value& value, Visit visit) {
    json::object object;
    if (value.get_object().get(object) != kOk) return false;
    for (auto member : object) {
      json::field field;
      if (std::move(member).get(field) != kOk) return false;
      // The key ends at the last quote before its value.
      const char* start = field.key().raw();
      const char* end = field.value().raw_json_token().data() - 1;
      while (*end != '"') --end;
      if (!visit(unescaped({start, end}), field.value())) return false;
    }
    return true;
  }

  static std::string_view* memberFor(std::string_view key, JsonEvent& event) {
    if (key == "ph") return &event.phase;
    if (key == "ts") return &event.timestamp;
    if (key == "pid") return &event.pid;
    if (key == "tid") return &event.tid;
    if (key == "cat") return &event.category;
    if (key == "dur") return &event.duration;
    if (key == "name") return &event.name;
    if (key == "id" || key == "id2") return &event.id;
    if (key == "scope") return &event.scope;
    return nullptr;
  }

  bool readEvent(json::value& object, JsonEvent& event) {
    arguments_.clear();
    const bool isValid = forEachMember(object, [&](std::string_view key, json::value& value) {
      event.isEmpty = false;
      if (key == "args" && value.raw_json_token()[0] == '{') {
        return forEachMember(value, [&](std::string_view name, json::value& argument) {
          return readValue(argument,
                           arguments_.emplace_back(JsonArgument{name, {}, argument.raw_json_token()[0] == '"'}).value);
        });
      }
      std::string_view ignored;
      std::string_view* member = memberFor(key, event);
      return readValue(value, member == nullptr ? ignored : *member);
    });
    event.arguments = arguments_;
    return isValid;
  }

  JsonBatch& batch_;
  json::parser parser_;
  std::vector<JsonArgument> arguments_;
  bool hasBackslashes_ = false;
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
