#include "timeline/table/field_catalog.h"

#include <map>

#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/table/event_fields.h"

namespace warpline {
namespace {

/// One key, in all the traces that have it.
struct MergedKey {
  EventKinds kinds;
  std::uint32_t types = 0;
  std::vector<std::optional<AttributeKeyId>> ids;
};

ColumnType columnTypeOf(std::uint32_t types) {
  const auto bit = [](AttributeType type) { return 1U << indexOf(type); };
  const std::uint32_t numbers = bit(AttributeType::Integer) | bit(AttributeType::Real);
  if (types == bit(AttributeType::Integer)) return ColumnType::Count;
  if ((types & ~numbers) == 0) return ColumnType::Number;
  return (types & numbers) == 0 ? ColumnType::Text : ColumnType::Any;
}

EventField attributeField(std::string_view key, MergedKey merged) {
  const ColumnType type = columnTypeOf(merged.types);
  const auto value = [ids = merged.ids, type](const FieldInput& in) -> Value {
    const std::optional<AttributeKeyId> own = ids[indexOf(in.traceId)];
    const AttributeId id = own ? in.trace.attributes().find(in.event.id, *own) : AttributeId::None;
    if (id == AttributeId::None) return {};
    const Value found = valueOf(in.trace.attributes()[id]);
    // A column sorts rightly only if its numbers are of one kind.
    return type == ColumnType::Number ? valueOr(numberOf(found)) : found;
  };
  return {.info = {key, key.substr(kAttributePrefix.size()), type, Shown::WhenChosen, "An argument in the file"},
          .kinds = merged.kinds,
          .dependsOn = DependsOn::Attribute,
          .value = value,
          .attributeKeys = std::move(merged.ids)};
}

}  // namespace

const FieldCatalog& FieldCatalog::of(const TraceSet& traces) {
  return traces.derived().single<FieldCatalog>("field catalog", Job(), [&traces] { return FieldCatalog(traces); });
}

FieldCatalog::FieldCatalog(const TraceSet& traces) : fields_(builtInFields()) {
  std::map<std::string_view, MergedKey> keys;
  for (const TraceId id : traces.ids()) {
    const std::span<const AttributeKey> own = traces[id].attributes().keys();
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i].kinds.size() == 0) continue;
      MergedKey& key = keys[traces[id].fullName(own[i].name)];
      key.kinds = key.kinds | own[i].kinds;
      key.types |= own[i].types;
      key.ids.resize(traces.size());
      key.ids[indexOf(id)] = idAt<AttributeKeyId>(i);
    }
  }
  for (auto& [name, key] : keys)
    fields_.push_back(attributeField(keys_.emplace_back(std::string(kAttributePrefix).append(name)), std::move(key)));
}

std::vector<const EventField*> FieldCatalog::columnsFor(EventKinds kinds) const {
  constexpr std::size_t kMostColumns = 300;
  std::vector<const EventField*> columns;
  for (const EventField& field : fields_) {
    const bool isConstant = field.info.key == "kind" && kinds.size() == 1;
    if (field.kinds.intersects(kinds) && !isConstant && columns.size() < kMostColumns) columns.push_back(&field);
  }
  return columns;
}

const EventField* FieldCatalog::find(std::string_view name) const {
  const auto first = [this](auto matches) {
    const auto found = std::ranges::find_if(fields_, matches);
    return found == fields_.end() ? nullptr : &*found;
  };
  const std::string lower = lowerCase(name);
  const auto isAttribute = [](const EventField& field) { return field.dependsOn == DependsOn::Attribute; };
  const EventField* found = first([&](const EventField& field) {
    return field.info.key == name || std::ranges::count(field.aliases, name) > 0 ||
           (isAttribute(field) && field.info.title == name);
  });
  return found != nullptr ? found : first([&](const EventField& field) {
    return lowerCase(field.info.key) == lower || std::ranges::count(field.aliases, lower) > 0 ||
           (isAttribute(field) && lowerCase(field.info.title) == lower);
  });
}

const EventField* FieldCatalog::findForSearch(std::string_view name) const {
  const EventField* field = find(name);
  if (field == nullptr || field->dependsOn == DependsOn::Attribute) return field;
  const auto aliased = std::ranges::find_if(
      fields_, [field](const EventField& other) { return std::ranges::count(other.aliases, field->info.key) > 0; });
  return aliased == fields_.end() ? field : &*aliased;
}

const EventField& FieldCatalog::require(std::string_view name, EventKinds kinds) const {
  for (const std::string& spelling : {std::string(name), std::string(kAttributePrefix).append(name)}) {
    if (const EventField* field = find(spelling); field != nullptr && field->kinds.intersects(kinds)) return *field;
  }
  std::vector<std::string> choices;
  for (const EventField* field : columnsFor(kinds)) choices.push_back(oneLine(field->info.key, 60));
  throw InputError("These events have no field '" + std::string(name) + "'.", "They have: " + joined(choices, ", "));
}

Value valueOf(const Attribute& attribute) {
  if (attribute.type == AttributeType::Integer) return attribute.integer;
  if (attribute.type == AttributeType::Real) return attribute.real;
  if (attribute.type == AttributeType::List && attribute.text == "null") return {};
  if (attribute.type != AttributeType::Stack) return std::string(attribute.text);
  std::vector<std::string> frames;
  for (const std::string_view frame : split(attribute.text, '\n')) frames.emplace_back(frame);
  return frames;
}

}  // namespace warpline
