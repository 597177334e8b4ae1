#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/model/event.h"

namespace re2 {
class RE2;
}

namespace warpline {

enum class SearchField : std::uint8_t {
  Duration,
  Registers,
  Occupancy,
  Shared,
  Grid,
  Block,
  Bytes,
  Gpu,
  Context,
  Stream,
  Thread
};

/// A term such as `dur>1ms`. An event that lacks the field does not match.
struct Condition {
  SearchField field = SearchField::Duration;
  bool takesLess = false;
  bool takesEqual = false;
  bool takesGreater = false;
  double value = 0;

  [[nodiscard]] bool holdsFor(double actual) const {
    if (actual == value) return takesEqual;
    return actual < value ? takesLess : takesGreater;
  }
};

/// What the user typed into the search box: words, "quoted text", /regular expressions/ and conditions, which must all
/// hold. Case is ignored. Expressions take linear time, however they are written.
class SearchTerms {
 public:
  /// Throws an InputError that explains the first term that makes no sense.
  explicit SearchTerms(std::string_view text);

  [[nodiscard]] bool matchesName(EventKind kind, std::string_view fullName, std::string_view shortName) const;
  [[nodiscard]] const std::vector<Condition>& conditions() const { return conditions_; }

 private:
  void addTerm(std::string_view term);
  void addExpression(std::string_view pattern);

  std::vector<std::string> words_;
  std::vector<std::shared_ptr<const re2::RE2>> expressions_;
  std::vector<Condition> conditions_;
  std::optional<EventKind> kind_;
};

}  // namespace warpline
