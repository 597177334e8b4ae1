#include "timeline/analysis/search/search_terms.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "timeline/base/errors.h"
#include "timeline/base/number_parsing.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

enum class Quantity : std::uint8_t { Duration, Bytes, Number };

struct FieldInfo {
  std::string_view key;
  std::string_view alias;
  SearchField field;
  Quantity quantity;
  std::string_view example;
};

constexpr auto kFields = std::to_array<FieldInfo>({
    {"dur", "duration", SearchField::Duration, Quantity::Duration, "dur>1ms"},
    {"regs", "registers", SearchField::Registers, Quantity::Number, "regs>=128"},
    {"occupancy", "occ", SearchField::Occupancy, Quantity::Number, "occupancy<50"},
    {"shared", "smem", SearchField::Shared, Quantity::Bytes, "shared>48K"},
    {"grid", "blocks", SearchField::Grid, Quantity::Number, "grid<132"},
    {"block", "threads", SearchField::Block, Quantity::Number, "block=256"},
    {"bytes", "size", SearchField::Bytes, Quantity::Bytes, "bytes>=1M"},
    {"gpu", "device", SearchField::Gpu, Quantity::Number, "gpu=0"},
    {"context", "ctx", SearchField::Context, Quantity::Number, "context=2"},
    {"stream", "stream", SearchField::Stream, Quantity::Number, "stream=7"},
    {"thread", "tid", SearchField::Thread, Quantity::Number, "thread=802"},
});

constexpr auto kKinds = std::to_array<std::pair<std::string_view, EventKind>>({
    {"kernel", EventKind::Kernel},
    {"copy", EventKind::Copy},
    {"fill", EventKind::Fill},
    {"graph", EventKind::Graph},
    {"wait", EventKind::Wait},
    {"call", EventKind::Call},
    {"os", EventKind::OsCall},
    {"range", EventKind::Range},
    {"operator", EventKind::Operator},
    {"python", EventKind::PythonFrame},
    {"mark", EventKind::Mark},
});

constexpr std::string_view kComparisons = "<>=!";

const FieldInfo* findField(std::string_view key) {
  const auto* found =
      std::ranges::find_if(kFields, [&](const FieldInfo& info) { return key == info.key || key == info.alias; });
  return found == kFields.end() ? nullptr : found;
}

std::optional<double> parseQuantity(Quantity quantity, std::string_view text) {
  if (quantity == Quantity::Duration) {
    const std::optional<Duration> duration = parseDuration(text);
    return duration ? std::optional(duration->real()) : std::nullopt;
  }
  if (text.ends_with('%')) text.remove_suffix(1);
  const std::optional<std::int64_t> value = quantity == Quantity::Bytes ? parseBytes(text) : parseScaled(text, 3);
  if (!value) return std::nullopt;
  return static_cast<double>(*value) / (quantity == Quantity::Bytes ? 1 : 1000);
}

Condition parseCondition(const FieldInfo& info, std::string_view comparison, std::string_view value) {
  constexpr auto kKnown = std::to_array<std::string_view>({"<", "<=", ">", ">=", "=", "==", "!="});
  const std::optional<double> number = parseQuantity(info.quantity, value);
  if (std::ranges::find(kKnown, comparison) == kKnown.end()) {
    throw InputError(
        fmt::format("'{}' is no comparison. Use <, <=, =, !=, >= or >, as in {}.", comparison, info.example));
  }
  if (!number) {
    constexpr auto kWanted =
        std::to_array<std::string_view>({"a time in ns, us, ms or s", "a size in B, K, M or G", "a number"});
    throw InputError(
        fmt::format("'{}' needs {}, as in {}.", info.key, kWanted.at(indexOf(info.quantity)), info.example));
  }
  const bool differs = comparison == "!=";
  return {info.field, differs || comparison[0] == '<', !differs && comparison.ends_with('='),
          differs || comparison[0] == '>', *number};
}

EventKind parseKind(std::string_view text) {
  std::vector<std::string_view> names;
  for (const auto& [name, kind] : kKinds) {
    if (name == text) return kind;
    names.push_back(name);
  }
  throw InputError("'kind' is one of " + joined(names, ", ") + ".");
}

/// Takes up to the next space, but keeps `dur > 1 ms` together.
std::string takeTerm(std::string_view& text) {
  const auto takeWord = [&text] {
    const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n"));
    text = trimmed(text.substr(word.size()));
    return word;
  };
  std::string term(takeWord());
  const std::string key = lowerCase(term.substr(0, term.find_first_of(kComparisons)));
  if (findField(key) == nullptr && key != "kind") return term;
  if (term.size() == key.size() && text.find_first_of(kComparisons) == 0) term += takeWord();
  if (term.size() == key.size()) return term;
  if (contains(kComparisons, term.substr(term.size() - 1))) term += takeWord();
  const std::string next = "1" + std::string(text.substr(0, text.find(' ')));
  const bool isUnit =
      next.find_first_of("0123456789.", 1) == std::string::npos && (parseDuration(next) || parseBytes(next));
  if (isUnit && term.back() >= '0' && term.back() <= '9') term += takeWord();
  return term;
}

}  // namespace

SearchTerms::SearchTerms(std::string_view text) {
  for (text = trimmed(text); !text.empty(); text = trimmed(text)) {
    const char opening = text[0];
    if (opening != '"' && opening != '/') {
      addTerm(takeTerm(text));
      continue;
    }
    std::size_t end = 1;
    while (end < text.size() && text[end] != opening) end += opening == '/' && text[end] == '\\' ? 2U : 1U;
    if (end >= text.size()) {
      throw InputError(opening == '"'
                           ? "The quoted text needs a closing \"."
                           : "The regular expression needs a closing /. To find a slash, put the text in quotes.");
    }
    if (opening == '"') words_.push_back(lowerCase(text.substr(1, end - 1)));
    if (opening == '/') addExpression(text.substr(1, end - 1));
    text.remove_prefix(end + 1);
  }
}

void SearchTerms::addTerm(std::string_view term) {
  const std::size_t keyEnd = std::min(term.find_first_of(kComparisons), term.size());
  const std::size_t valueStart = std::min(term.find_first_not_of(kComparisons, keyEnd), term.size());
  const std::string key = lowerCase(term.substr(0, keyEnd));
  const std::string_view comparison = term.substr(keyEnd, valueStart - keyEnd);
  const std::string_view value = term.substr(valueStart);
  const bool looksLikeCondition = !key.empty() &&
                                  key.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos &&
                                  comparison != "<" && value.find_first_of("0123456789") == 0;
  if (const FieldInfo* info = findField(key); info != nullptr && !comparison.empty()) {
    conditions_.push_back(parseCondition(*info, comparison, value));
  } else if (key == "kind" && !comparison.empty()) {
    if (comparison != "=" && comparison != "==") throw InputError("'kind' takes only =, as in kind=kernel.");
    kind_ = parseKind(lowerCase(value));
  } else if (looksLikeCondition) {
    std::vector<std::string_view> keys;
    std::ranges::transform(kFields, std::back_inserter(keys), &FieldInfo::key);
    throw InputError(
        fmt::format("There is no term '{}'. Use {} or kind, or put the text in quotes.", key, joined(keys, ", ")));
  } else if (term.starts_with('^') || contains(term, "|") || contains(term, ".*")) {
    addExpression(term);
  } else {
    words_.push_back(lowerCase(term));
  }
}

void SearchTerms::addExpression(std::string_view pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  auto expression = std::make_shared<const RE2>(std::string(pattern), options);
  if (!expression->ok()) throw InputError("The regular expression is not valid: " + expression->error());
  expressions_.push_back(std::move(expression));
}

bool SearchTerms::matchesName(EventKind kind, std::string_view fullName, std::string_view shortName) const {
  if (kind_ && *kind_ != (isRange(kind) ? EventKind::Range : kind)) return false;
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
