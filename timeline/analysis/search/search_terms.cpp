#include "timeline/analysis/search/search_terms.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"
#include "timeline/table/event_fields.h"

namespace warpline {
namespace {

constexpr std::string_view kComparisons = "<>=!~";
constexpr std::string_view kSpaces = " \t\r\n";

std::string_view takeUntil(std::string_view& text, std::size_t end) {
  const std::string_view taken = text.substr(0, end);
  text = trimmed(text.substr(taken.size()));
  return taken;
}

/// What stands between the quote or slash that `text` starts with and its partner.
std::string_view takeEnclosed(std::string_view& text) {
  const char opening = text[0];
  std::size_t end = 1;
  while (end < text.size() && text[end] != opening) end += opening == '/' && text[end] == '\\' ? 2U : 1U;
  if (end >= text.size()) {
    throw InputError(opening == '"'
                         ? "The quoted text needs a closing \"."
                         : "The regular expression needs a closing /. To find a slash, put the text in quotes.");
  }
  return takeUntil(text, end + 1).substr(1, end - 1);
}

bool startsWithComparison(std::string_view text) { return text.find_first_of(kComparisons) == 0; }

/// Takes up to the next space, but keeps `1 ms` together.
std::string takeValue(std::string_view& text) {
  if (text.starts_with('"')) return std::string(takeEnclosed(text));
  std::string value(takeUntil(text, text.find_first_of(kSpaces)));
  const std::string next = "1" + std::string(text.substr(0, text.find_first_of(kSpaces)));
  const bool isUnit =
      next.find_first_of("0123456789.", 1) == std::string::npos && (parseDuration(next) || parseBytes(next));
  if (isUnit && parseScaled(value, 0)) value += takeUntil(text, next.size() - 1);
  return value;
}

std::optional<double> realOf(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(value) ? std::optional(value)
                                                                                          : std::nullopt;
}

/// Sets the number, in the field's unit, and returns what it should have looked like.
std::string_view readNumber(Condition& condition) {
  std::string_view text = condition.text;
  const ColumnType type = condition.field->info.type;
  std::string_view wanted = "a number";
  if (type == ColumnType::Duration || type == ColumnType::Time) {
    if (const std::optional<Duration> time = parseDuration(text)) condition.integer = time->ns;
    wanted = "a time in ns, us, ms or s, such as 1ms";
  } else if (type == ColumnType::Bytes) {
    condition.integer = parseBytes(text);
    wanted = "a size in B, K, M or G, such as 48K";
  } else {
    if (text.ends_with('%')) text.remove_suffix(1);
    condition.number = realOf(text);
    if (condition.number && text.find_first_not_of("-0123456789") == std::string_view::npos)
      condition.integer = parseScaled(text, 0);
  }
  if (condition.integer) condition.number = condition.number.value_or(static_cast<double>(*condition.integer));
  return wanted;
}

/// Takes the comparison and the value that follow a field's name.
Condition takeCondition(const EventField& field, std::string_view name, std::string_view& text) {
  constexpr auto kKnown = std::to_array<std::string_view>({"<", "<=", ">", ">=", "=", "==", "!=", "~"});
  const std::string_view comparison = takeUntil(text, text.find_first_not_of(kComparisons));
  if (std::ranges::count(kKnown, comparison) == 0)
    throw InputError(
        fmt::format("'{}' is no comparison. Use <, <=, =, !=, >= or >, or ~ for a part of a text.", comparison));
  const bool differs = comparison == "!=";
  Condition condition{&field,
                      differs || comparison[0] == '<',
                      !differs && comparison.ends_with('='),
                      differs || comparison[0] == '>',
                      comparison == "~",
                      lowerCase(takeValue(text))};
  const std::string_view wanted = readNumber(condition);
  const bool needsNumber =
      isNumeric(field.info.type) ? !condition.takesPart : condition.takesLess != condition.takesGreater;
  if (needsNumber && !condition.number) throw InputError(fmt::format("'{}' needs {}.", name, wanted));
  if (field.info.key == "kind" && !condition.takesPart && std::ranges::count(kKindKeys, condition.text) == 0) {
    std::vector<std::string_view> kinds;
    std::ranges::unique_copy(kKindKeys, std::back_inserter(kinds));
    throw InputError("'kind' is one of " + joined(kinds, ", ") + ".");
  }
  return condition;
}

[[noreturn]] void refuseField(std::string_view name, const FieldCatalog& catalog) {
  constexpr std::size_t kMostListed = 24;
  std::vector<std::string> names;
  for (const EventField& field : catalog.all()) {
    if (!field.aliases.empty()) names.emplace_back(field.aliases[0]);
    if (field.dependsOn == DependsOn::Attribute && names.size() < kMostListed)
      names.push_back('"' + oneLine(field.info.title, 30) + '"');
  }
  throw InputError(fmt::format("There is no field '{}'. Use one such as {}; or put the whole text in quotes.", name,
                               joined(names, ", ")));
}

}  // namespace

bool Condition::holdsFor(const Value& value) const {
  if (std::holds_alternative<std::monostate>(value)) return false;
  if (const auto* whole = std::get_if<std::int64_t>(&value); whole != nullptr && integer && !takesPart)
    return holdsBetween(*whole, *integer);
  if (const auto* list = std::get_if<std::vector<std::string>>(&value)) {
    const auto holds = [this](const std::string& item) { return holdsFor(item); };
    return takesLess && takesGreater ? std::ranges::all_of(*list, holds) : std::ranges::any_of(*list, holds);
  }
  if (takesPart) return containsIgnoringCase(exactText(value), text);
  // Some writers put every number in quotes.
  const auto* own = std::get_if<std::string>(&value);
  const std::optional<double> actual = own == nullptr ? numberOf(value) : realOf(*own);
  if (own != nullptr && lowerCase(*own) == text) return takesEqual;
  return actual && number ? holdsBetween(*actual, *number) : takesLess && takesGreater;
}

SearchTerms::SearchTerms(std::string_view text, const FieldCatalog& catalog) {
  for (text = trimmed(text); !text.empty();) {
    if (text[0] == '/') {
      addExpression(takeEnclosed(text));
      continue;
    }
    const bool isQuoted = text[0] == '"';
    std::string_view rest = text;
    const std::string_view name =
        isQuoted ? takeEnclosed(rest)
                 : takeUntil(rest, std::min(rest.find_first_of(kComparisons), rest.find_first_of(kSpaces)));
    const EventField* field = !name.empty() && startsWithComparison(rest) ? catalog.findForSearch(name) : nullptr;
    if (field != nullptr) {
      conditions_.push_back(takeCondition(*field, name, rest));
      text = rest;
    } else if (isQuoted) {
      if (startsWithComparison(rest)) refuseField(name, catalog);
      words_.push_back(lowerCase(name));
      text = rest;
    } else {
      addWord(takeUntil(text, text.find_first_of(kSpaces)), catalog);
    }
  }
}

void SearchTerms::addWord(std::string_view word, const FieldCatalog& catalog) {
  const std::size_t keyEnd = std::min(word.find_first_of(kComparisons), word.size());
  const std::size_t valueStart = std::min(word.find_first_not_of(kComparisons, keyEnd), word.size());
  const std::string key = lowerCase(word.substr(0, keyEnd));
  // A lone < is likelier to open the arguments of a template.
  const bool looksLikeCondition =
      !key.empty() && key.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos &&
      word.substr(keyEnd, valueStart - keyEnd) != "<" && word.substr(valueStart).find_first_of("0123456789") == 0;
  if (looksLikeCondition) refuseField(key, catalog);
  if (word.starts_with('^') || contains(word, "|") || contains(word, ".*")) return addExpression(word);
  words_.push_back(lowerCase(word));
}

void SearchTerms::addExpression(std::string_view pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  auto expression = std::make_shared<const RE2>(std::string(pattern), options);
  if (!expression->ok()) throw InputError("The regular expression is not valid: " + expression->error());
  expressions_.push_back(std::move(expression));
}

bool SearchTerms::matchesName(std::string_view fullName, std::string_view shortName) const {
  const auto hasWord = [&](const std::string& word) {
    return containsIgnoringCase(fullName, word) || containsIgnoringCase(shortName, word);
  };
  const auto fits = [&](const std::shared_ptr<const RE2>& expression) {
    return RE2::PartialMatch({fullName.data(), fullName.size()}, *expression) ||
           RE2::PartialMatch({shortName.data(), shortName.size()}, *expression);
  };
  return std::ranges::all_of(words_, hasWord) && std::ranges::all_of(expressions_, fits);
}

}  // namespace warpline
