#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// A member of an event's `args`. A string's value is its text; any other value is as the file has it.
struct JsonArgument {
  std::string_view key;
  std::string_view value;
  bool isString = false;
};

/// One event's members, of which only these matter. Numbers stay text, since writers quote them at will.
struct JsonEvent {
  std::string_view phase;
  std::string_view name;
  std::string_view category;
  std::string_view pid;
  std::string_view tid;
  std::string_view timestamp;
  std::string_view duration;
  std::string_view id;
  std::string_view scope;
  std::span<const JsonArgument> arguments;
  /// If not, `name` holds the value's text.
  bool isObject = true;
  bool isEmpty = true;
};

/// Reads a run of whole events with simdjson.
class JsonBatch {
 public:
  JsonBatch();
  ~JsonBatch();

  /// Empties the batch, and returns the text to append events to, each with a comma after it.
  std::string& begin();
  /// What was appended.
  [[nodiscard]] std::string_view text() const { return std::string_view(text_).substr(1); }

  class Visitor {
   public:
    virtual ~Visitor() = default;
    /// The texts of `event` stay valid until begin(), but not its list of arguments.
    virtual void visit(const JsonEvent& event) = 0;
  };

  /// False if the text is anything but valid events; some may have been visited by then.
  [[nodiscard]] bool read(Visitor& visitor);
  /// Strings whose backslashes were no escapes, and were kept.
  [[nodiscard]] const std::vector<std::string_view>& repairedStrings() const { return repairedStrings_; }

 private:
  class Parser;

  std::string text_;
  std::deque<std::string> unescaped_;
  std::vector<std::string_view> repairedStrings_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace warpline
