#pragma once

#include <deque>
#include <string>

#include "timeline/table/event_field.h"

namespace warpline {

/// An attribute's field has its key behind this, so that it cannot collide with another field.
inline constexpr std::string_view kAttributePrefix = "args.";

/// Every field that the events of some traces have: the built-in ones, and then one for each key of an attribute.
class FieldCatalog {
 public:
  /// Built on first use, in O(keys), and then kept with the traces.
  [[nodiscard]] static const FieldCatalog& of(const TraceSet& traces);

  [[nodiscard]] std::span<const EventField> all() const { return fields_; }
  /// The columns for a list of events of these kinds. Where keys are made up for each event, only the first hundreds.
  [[nodiscard]] std::vector<const EventField*> columnsFor(EventKinds kinds) const;

  /// By its key, an alias, or an attribute's own key; and failing those, in any case. Null if there is none.
  [[nodiscard]] const EventField* find(std::string_view name) const;
  /// The same, but an alias wins over a key: `grid<132` compares the number of blocks.
  [[nodiscard]] const EventField* findForSearch(std::string_view name) const;
  /// Throws an InputError that lists the choices, unless events of these kinds have the field.
  [[nodiscard]] const EventField& require(std::string_view name, EventKinds kinds) const;

 private:
  explicit FieldCatalog(const TraceSet& traces);

  std::vector<EventField> fields_;
  /// What the fields of attributes look at.
  std::deque<std::string> keys_;
};

[[nodiscard]] Value valueOf(const Attribute& attribute);

}  // namespace warpline
