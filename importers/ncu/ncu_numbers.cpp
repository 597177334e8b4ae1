#include "importers/ncu/ncu_numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/names/metric_names.h"

namespace warpline {
namespace {

/// Without the instances that may follow it in brackets, and without marks that can only group digits.
std::string bareNumber(std::string_view cell) {
  std::string text(trimmed(cell.substr(0, cell.find_first_of("({%"))));
  for (const std::string_view mark : {"\u00A0", "\u202F", "\u2019", "\xA0", " ", "'"}) {
    for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark)) text.erase(at, mark.size());
  }
  return text.find_first_not_of("0123456789.,+-eE") == std::string::npos ? text : "";
}

char otherMark(char mark) { return mark == '.' ? ',' : '.'; }

/// Zero if the number does not show it: it has no mark, or is like "1,234".
char decimalMarkIn(std::string_view number) {
  const std::size_t last = number.find_last_of(".,");
  if (last == std::string_view::npos) return 0;
  const char mark = number[last];
  if (number.find(otherMark(mark)) != std::string_view::npos) return mark;
  if (number.find(mark) != last) return otherMark(mark);
  const bool mayGroup = number.size() == last + 4 && last >= 1 && last <= 3 && number[0] != '0' &&
                        number.find_first_of("eE") == std::string_view::npos;
  return mayGroup ? '\0' : mark;
}

/// In nanoseconds. Nothing for any other unit.
std::optional<double> lengthOfTime(std::string_view unit) {
  for (const auto& [prefix, nanoseconds] :
       {std::pair<std::string_view, double>("n", 1), {"u", 1e3}, {"\u00B5", 1e3}, {"m", 1e6}, {"", 1e9}}) {
    if (unit.starts_with(prefix) && (unit.substr(prefix.size()) == "s" || unit.substr(prefix.size()) == "second"))
      return nanoseconds;
  }
  return std::nullopt;
}

double scaleOfUnit(std::string_view spelled) {
  const std::string unit = lowerCase(spelled);
  const std::string_view amount = std::string_view(unit).substr(0, unit.find('/'));
  if (const std::optional<double> time = lengthOfTime(amount)) return *time;
  double scale = 1;
  if (const std::size_t power = amount.empty() ? std::string_view::npos : std::string_view("kmgtp").find(amount[0]);
      power != std::string_view::npos && (amount.substr(1) == "byte" || amount.substr(1) == "hz"))
    scale = std::pow(1000.0, static_cast<double>(power + 1));
  const std::optional<double> per =
      amount.size() < unit.size() ? lengthOfTime(unit.substr(amount.size() + 1)) : std::nullopt;
  return per ? scale * 1e9 / *per : scale;
}

/// What the metric says of a number like "1,234": a sum of whole things has no fraction, and a percentage no thousands.
char decimalMarkFor(const NcuValue& value, char mark) {
  if (value.unit == "%") return mark;
  const bool isSum = value.metric.ends_with(".sum") || value.metric.starts_with("launch__grid") ||
                     value.metric.starts_with("launch__block") || value.metric.starts_with("launch__shared");
  return isSum && scaleOfUnit(value.unit) == 1 ? otherMark(mark) : '\0';
}

/// A spreadsheet in another locale takes the point of 97.50 for a thousands separator, and saves 9750.
void refuseIfImpossible(const NcuValue& value, std::string_view digits, double number) {
  // A share of a peak is a quotient of counters from different passes, so a true one can lie somewhat over 100.
  constexpr double kHighestPercent = 200;
  constexpr double kThreadsOfWarp = 32;
  const bool isShareOfPeak = contains(value.metric, "pct_of_peak") || value.metric == metric::kTheoreticalOccupancy;
  const bool isThreadCount = value.metric == metric::kThreadsPerInstruction;
  if (!isShareOfPeak && !isThreadCount) return;
  const bool hasLeadingZero = digits.size() > 2 && digits[0] == '0' && !contains(digits, ".");
  if (number >= 0 && number <= (isThreadCount ? kThreadsOfWarp : kHighestPercent) && !hasLeadingZero) return;
  throw InputError(fmt::format("Line {}: {} is {}{}, which is impossible.{}", value.line,
                               oneLine(toValidUtf8(value.metric), 100), digits, isThreadCount ? "" : "%",
                               number < 0 ? ""
                                          : " The file has probably lost its decimal points, as in a spreadsheet that "
                                            "expects decimal commas."),
                   "Open the file as ncu wrote it, or export it again.");
}

}  // namespace

void NcuNumbers::learnFrom(const NcuValue& value) {
  const char mark = decimalMarkIn(bareNumber(value.text));
  hasDecimalPoint_ = hasDecimalPoint_ || mark == '.';
  hasDecimalComma_ = hasDecimalComma_ || mark == ',';
}

std::optional<double> NcuNumbers::read(const NcuValue& value) const {
  std::string text = bareNumber(value.text);
  if (const std::size_t at = text.find_first_of(".,"); at != std::string::npos) {
    char decimal = decimalMarkIn(text);
    if (decimal == 0) decimal = decimalMarkFor(value, text[at]);
    if (decimal == 0 && hasDecimalPoint_ != hasDecimalComma_) decimal = hasDecimalPoint_ ? '.' : ',';
    if (decimal == 0)
      throw InputError(fmt::format("Line {}: {} is {}, which may have a decimal mark or a thousands separator, and the "
                                   "file's other numbers do not tell which.",
                                   value.line, oneLine(toValidUtf8(value.metric), 100), text),
                       "Export it again with LC_ALL=C in front of ncu.");
    std::erase(text, otherMark(decimal));
    std::ranges::replace(text, ',', '.');
  }
  if (text.starts_with('+')) text.erase(0, 1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  if (value.metric == metric::kDuration && !lengthOfTime(lowerCase(value.unit)))
    throw InputError(
        fmt::format("Line {}: The duration {} has no unit of time.", value.line, text),
        "Keep the units that ncu writes: a column on the details page, and the second row on the raw page.");
  refuseIfImpossible(value, text, number);
  number *= scaleOfUnit(value.unit);
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace warpline
