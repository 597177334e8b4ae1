#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "timeline/model/diagnostic.h"

namespace warpline {

inline constexpr const char* kHowToExport =
    "Export a Chrome trace, for example with export_chrome_trace() of PyTorch's profiler.";

/// Follows the outer structure of a Chrome trace through any damage, and gives its events as valid JSON.
/// It is slow, so it sees only what the fast path could not take: the file's head and tail, and damaged stretches.
class DocumentScanner {
 public:
  using Reporter = std::function<void(Problem, std::string_view example)>;

  explicit DocumentScanner(Reporter report) : report_(std::move(report)) {}

  /// Takes the next piece of the file, and appends each event that it completes to `events`, with a comma after it.
  void feed(std::string_view text, std::string& events);
  /// The same at the end of the file. Throws an InputError if there was no list of events.
  void finish(std::string& events);

  /// If so, the next piece may be left out if it is a run of whole events.
  [[nodiscard]] bool isBetweenEvents() const { return place_ == Place::Events && pending_.empty(); }
  /// The members beside `traceEvents`, as valid JSON, but for very large ones.
  [[nodiscard]] const std::map<std::string, std::string>& members() const { return members_; }

 private:
  enum class Place : std::uint8_t { Start, Members, Events, End };

  /// Whether another document follows the end of one, as in a file with one on each line. If so, it is entered.
  [[nodiscard]] bool beginsDocument(std::size_t at);
  void keepMember(std::string_view key, std::string value);
  void scan(std::string& events);
  /// Each returns how much of `text` it has dealt with; 0 if it needs more.
  std::size_t scanMember(std::string_view text);
  std::size_t scanEvent(std::string_view text, std::string& events);
  std::size_t scanDamagedEvent(std::string_view text, std::string& events);
  [[nodiscard]] bool endsEvents(std::string_view text) const;

  Reporter report_;
  Place place_ = Place::Start;
  bool isBareArray_ = false;
  /// In the whole file, and in the present document.
  bool hasEvents_ = false;
  bool documentHasEvents_ = false;
  bool isAtEnd_ = false;
  bool wasCut_ = false;
  std::string pending_;
  std::size_t retryAt_ = 0;
  std::map<std::string, std::string> members_;
};

/// The position of the last `{` in `text` that seems to begin an event, or npos. It may be wrong.
[[nodiscard]] std::size_t lastEventStart(std::string_view text);

}  // namespace warpline
