#include "timeline/store/attribute_store.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "timeline/base/errors.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

template <typename T>
Column<T> columnIn(SpillFile& file) {
  return Column<T>(file.as<T>());
}

template <typename T>
void appendTo(SpillFile& file, const T& value) {
  file.append(std::as_bytes(std::span(&value, 1)));
}

/// The position of the next element.
template <typename T>
std::uint32_t nextIn(const SpillFile& file) {
  if (file.size() / sizeof(T) < std::numeric_limits<std::uint32_t>::max())
    return static_cast<std::uint32_t>(file.size() / sizeof(T));
  throw InputError("The events have more than four billion distinct attributes.",
                   "Record a shorter stretch of the program.");
}

template <typename Number>
std::optional<Number> parseAll(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// With one space after each comma and colon and no other, however the file was indented.
std::string evenlySpaced(std::string_view json) {
  std::string text;
  bool isInString = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (isInString || (c != ' ' && c != '\n' && c != '\r' && c != '\t')) text += c;
    if (isInString && c == '\\' && i + 1 < json.size()) text += json[++i];
    if (c == '"') isInString = !isInString;
    if (!isInString && (c == ',' || c == ':')) text += ' ';
  }
  return text;
}

struct TypedValue {
  AttributeType type;
  std::uint64_t number = 0;
  std::string text;
};

TypedValue typedJson(std::string_view json) {
  if (const auto whole = parseAll<std::int64_t>(json))
    return {AttributeType::Integer, std::bit_cast<std::uint64_t>(*whole)};
  if (json.starts_with('[') || json.starts_with('{') || json == "true" || json == "false" || json == "null")
    return {AttributeType::List, 0, evenlySpaced(json)};
  // A whole number that is too large, such as a hash, would lose digits as a real one.
  const auto real = json.find_first_of(".eE") == std::string_view::npos ? std::nullopt : parseAll<double>(json);
  if (real && std::isfinite(*real)) return {AttributeType::Real, std::bit_cast<std::uint64_t>(*real)};
  return {AttributeType::Text, 0, std::string(json)};
}

TypedValue typed(const RawAttribute& attribute) {
  if (attribute.notation == Notation::Json) return typedJson(attribute.value);
  if (attribute.notation == Notation::Text) return {AttributeType::Text, 0, std::string(attribute.value)};
  std::string frames(attribute.value.substr(0, attribute.value.find_last_not_of(';') + 1));
  std::ranges::replace(frames, ';', '\n');
  return {AttributeType::Stack, 0, std::move(frames)};
}

}  // namespace

AttributeSetId AttributeStore::add(std::string_view packed) {
  if (packed.empty()) return AttributeSetId::None;
  return idAt<AttributeSetId>(knownSets_.numberOf(packed, [&] {
    // Looking for a key that comes twice takes quadratic time, which no hostile event should be able to ask for.
    constexpr std::size_t kMostCompared = 256;
    members_.clear();
    ids_.clear();
    for (std::string_view rest = packed; !rest.empty();) {
      const std::string_view from = rest;
      const RawAttribute attribute = takeAttribute(rest);
      const bool isNumber = attribute.notation == Notation::Json && !attribute.value.starts_with('[');
      const std::uint32_t id =
          (isNumber ? knownNumbers_ : knownValues_).numberOf(from.substr(0, from.size() - rest.size()), [&] {
            return addValue(attribute);
          });
      if (const auto same = std::ranges::find(members_, attribute.key, &RawAttribute::key); same != members_.end()) {
        ids_[static_cast<std::size_t>(same - members_.begin())] = id;
        continue;
      }
      if (members_.size() < kMostCompared) members_.push_back(attribute);
      ids_.push_back(id);
    }
    const std::uint32_t position = nextIn<std::uint32_t>(sets_);
    appendTo(sets_, static_cast<std::uint32_t>(ids_.size()));
    sets_.append(std::as_bytes(std::span(ids_)));
    return position;
  }));
}

std::uint32_t AttributeStore::addValue(const RawAttribute& attribute) {
  TypedValue value = typed(attribute);
  value.text.resize(std::min<std::size_t>(value.text.size(), AttributeRecord::kLongestText / 3));
  if (!isValidUtf8(value.text)) value.text = toValidUtf8(value.text);
  const AttributeKeyId key = keyOf(attribute.key);
  keys_[indexOf(key)].types |= 1U << indexOf(value.type);
  const std::uint32_t id = nextIn<AttributeRecord>(values_);
  appendTo(values_, AttributeRecord{value.type <= AttributeType::Real ? value.number : text_.size(), key,
                                    static_cast<std::uint32_t>(value.text.size()) & AttributeRecord::kLongestText,
                                    indexOf(value.type) & 7U});
  text_.append(std::as_bytes(std::span(value.text)));
  return id;
}

AttributeKeyId AttributeStore::keyOf(std::string_view name) {
  const auto [entry, isNew] = keyOfName_.try_emplace(internKey_(name), idAt<AttributeKeyId>(keys_.size()));
  if (isNew) keys_.push_back({entry->first});
  return entry->second;
}

void AttributeStore::attach(EventId event, EventKind kind, AttributeSetId set) {
  // A run takes as much room as this many events without attributes do within one.
  constexpr std::uint32_t kLongestHole = sizeof(AttributeRun) / sizeof(AttributeSetId);
  if (runs_.empty() || indexOf(event) - runs_.back().events.last > kLongestHole)
    runs_.push_back({{indexOf(event), indexOf(event)}, nextIn<AttributeSetId>(setOfEvent_)});
  for (std::uint32_t& next = runs_.back().events.last; next <= indexOf(event); ++next)
    appendTo(setOfEvent_, next == indexOf(event) ? set : AttributeSetId::None);

  if (std::exchange(lastAttached_, {set, kind}) == std::pair(set, kind)) return;
  const Column<std::uint32_t> sets = columnIn<std::uint32_t>(sets_);
  const Column<AttributeRecord> values = columnIn<AttributeRecord>(values_);
  for (const std::uint32_t id : sets.slice(indexOf(set) + std::size_t{1}, sets[indexOf(set)])) {
    EventKinds& kinds = keys_[indexOf(values[id].key)].kinds;
    kinds = kinds | EventKinds{kind};
  }
}

AttributeColumns AttributeStore::columns() {
  return {Column<AttributeKey>(keys_),    columnIn<AttributeRecord>(values_), columnIn<char>(text_),
          columnIn<std::uint32_t>(sets_), Column<AttributeRun>(runs_),        columnIn<AttributeSetId>(setOfEvent_)};
}

}  // namespace warpline
