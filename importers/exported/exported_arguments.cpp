#include "importers/exported/exported_arguments.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

/// A stack is exported as a list of its frames.
std::optional<std::string> framesOf(std::string_view list) {
  const nlohmann::json frames = nlohmann::json::parse(list, nullptr, false);
  if (!frames.is_array()) return std::nullopt;
  std::string text;
  for (const nlohmann::json& frame : frames) {
    if (!frame.is_string()) return std::nullopt;
    text.append(frame.get_ref<const std::string&>()).append(";");
  }
  return text;
}

/// `typed` is as Database::scan() gives a column with '*'.
void appendExported(std::string& packed, std::string_view key, std::string_view typed) {
  const std::string_view value = typed.substr(1);
  const bool isList = (value.starts_with('[') || value.starts_with('{')) && nlohmann::json::accept(value);
  if (const std::optional<std::string> frames = key == kCallStackKey && isList ? framesOf(value) : std::nullopt)
    return appendAttribute(packed, {key, *frames, Notation::Stack});
  const bool isJson = typed[0] == 'n' || isList || value == "true" || value == "false" || value == "null";
  appendAttribute(packed, {key, value, isJson ? Notation::Json : Notation::Text});
}

}  // namespace

ExportedArguments::ExportedArguments(Database& database, std::string_view condition, TraceBuilder& builder) {
  std::int64_t event = 0;
  std::string packed;
  const auto finishEvent = [&] {
    if (!packed.empty()) sets_.emplace_back(static_cast<std::uint32_t>(event), builder.attributes(packed));
    packed.clear();
  };
  // The arguments of an event are written one after the other.
  for (const char* table : {"arguments", "outer_arguments", "counter_arguments"}) {
    database.scanWhere(table, "id $key *value", condition, [&](const SqlRow& row) {
      if (row[0] != event) finishEvent();
      event = row[0];
      if (row.has(0) && row.has(2)) appendExported(packed, row.text(1), row.text(2));
    });
  }
  finishEvent();
  std::ranges::sort(sets_);
}

AttributeSetId ExportedArguments::of(std::int64_t event) const {
  const auto found = std::ranges::partition_point(sets_, [event](const auto& entry) { return entry.first < event; });
  return found != sets_.end() && found->first == event ? found->second : AttributeSetId::None;
}

}  // namespace warpline
