#include "timeline/model/attributes.h"

#include <bit>

namespace warpline {

Attribute Attributes::operator[](AttributeId id) const {
  const AttributeRecord& record = columns_->values[indexOf(id)];
  Attribute attribute{record.key, static_cast<AttributeType>(record.type)};
  if (attribute.type == AttributeType::Integer) {
    attribute.integer = std::bit_cast<std::int64_t>(record.value);
  } else if (attribute.type == AttributeType::Real) {
    attribute.real = std::bit_cast<double>(record.value);
  } else {
    attribute.text = {columns_->text.slice(record.value, record.length).data(), record.length};
  }
  return attribute;
}

std::vector<Attribute> Attributes::of(EventId event) const {
  std::vector<Attribute> attributes;
  for (const std::uint32_t id : idsOf(event)) attributes.push_back((*this)[idAt<AttributeId>(id)]);
  return attributes;
}

AttributeId Attributes::find(EventId event, AttributeKeyId key) const {
  for (const std::uint32_t id : idsOf(event)) {
    if (columns_->values[id].key == key) return idAt<AttributeId>(id);
  }
  return AttributeId::None;
}

IndexRange Attributes::firstRunIn(IndexRange events) const {
  const std::uint32_t at = firstRunEndingAfter(events.first);
  if (at == columns_->runs.size()) return {};
  const IndexRange run = columns_->runs[at].events;
  const IndexRange common{std::max(run.first, events.first), std::min(run.last, events.last)};
  return common.empty() ? IndexRange() : common;
}

std::span<const std::uint32_t> Attributes::idsOf(EventId event) const {
  const std::uint32_t at = firstRunEndingAfter(indexOf(event));
  if (at == columns_->runs.size() || columns_->runs[at].events.first > indexOf(event)) return {};
  const AttributeRun& run = columns_->runs[at];
  const AttributeSetId set = columns_->setOfEvent[run.offset + (indexOf(event) - run.events.first)];
  if (set == AttributeSetId::None) return {};
  return columns_->sets.slice(indexOf(set) + std::size_t{1}, columns_->sets[indexOf(set)]);
}

std::uint32_t Attributes::firstRunEndingAfter(std::uint32_t event) const {
  return columns_->runs.partitionPoint([event](const AttributeRun& run) { return run.events.last <= event; });
}

}  // namespace warpline
