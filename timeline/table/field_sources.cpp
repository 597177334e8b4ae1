#include "timeline/table/field_sources.h"

namespace warpline {
namespace {

std::size_t sourceCount(const Trace& trace, DependsOn source) {
  switch (source) {
    case DependsOn::Name:
      return trace.nameCount();
    case DependsOn::Launch:
      return trace.launches().size();
    case DependsOn::Transfer:
      return trace.transferCount();
    case DependsOn::Row:
      return trace.rows().size();
    case DependsOn::Attribute:
      // One more, for the events that lack the key.
      return trace.attributes().size() + 1;
    default:
      return 0;
  }
}

}  // namespace

FieldSources::FieldSources(const TraceSet& traces, const EventField& field) : traces_(&traces), field_(&field) {
  for (const TraceId id : traces.ids()) first_.push_back(first_.back() + sourceCount(traces[id], field.dependsOn));
}

std::size_t FieldSources::of(EventRef event) const {
  const Trace& trace = (*traces_)[event.trace];
  const std::size_t first = first_[indexOf(event.trace)];
  if (field_->dependsOn == DependsOn::Name) return first + indexOf(trace.nameOf(event.event));
  if (field_->dependsOn == DependsOn::Row) return first + indexOf(trace.rowOf(event.event));
  if (field_->dependsOn != DependsOn::Attribute) return first + trace.detailOf(event.event);
  const std::optional<AttributeKeyId> key = field_->attributeKeys[indexOf(event.trace)];
  const AttributeId id = key ? trace.attributes().find(event.event, *key) : AttributeId::None;
  return first + (id == AttributeId::None ? 0 : indexOf(id) + std::size_t{1});
}

}  // namespace warpline
