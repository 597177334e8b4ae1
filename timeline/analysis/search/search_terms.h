#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/model/event.h"
#include "timeline/table/field_catalog.h"

namespace re2 {
class RE2;
}

namespace warpline {

/// A term such as `dur>1ms` or `"Collective name"=allreduce`. An event that lacks the field does not match.
struct Condition {
  const EventField* field = nullptr;
  bool takesLess = false;
  bool takesEqual = false;
  bool takesGreater = false;
  /// With `~`, the value need only contain the text.
  bool takesPart = false;
  /// What it is compared with: in lower case, and as a number if it is one.
  std::string text;
  std::optional<double> number;
  /// A double cannot tell large whole numbers apart.
  std::optional<std::int64_t> integer;

  template <typename Number>
  [[nodiscard]] bool holdsBetween(Number actual, Number wanted) const {
    if (actual == wanted) return takesEqual;
    return actual < wanted ? takesLess : takesGreater;
  }
  [[nodiscard]] bool holdsFor(const Value& value) const;
};

/// What the user typed into the search box: words, "quoted text", /regular expressions/ and conditions, which must all
/// hold. Case is ignored. Expressions take linear time, however they are written.
class SearchTerms {
 public:
  /// Throws an InputError that explains the first term that makes no sense. The catalog must outlive the terms.
  SearchTerms(std::string_view text, const FieldCatalog& catalog);

  [[nodiscard]] bool matchesName(std::string_view fullName, std::string_view shortName) const;
  [[nodiscard]] const std::vector<Condition>& conditions() const { return conditions_; }

 private:
  void addWord(std::string_view word, const FieldCatalog& catalog);
  void addExpression(std::string_view pattern);

  std::vector<std::string> words_;
  std::vector<std::shared_ptr<const re2::RE2>> expressions_;
  std::vector<Condition> conditions_;
};

}  // namespace warpline
