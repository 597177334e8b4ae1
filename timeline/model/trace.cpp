#include "timeline/model/trace.h"

#include <algorithm>

namespace warpline {

Trace::Trace(const TraceColumns& columns, std::shared_ptr<const void> owner, std::string store)
    : columns_(columns), owner_(std::move(owner)), store_(std::move(store)) {}

RowId Trace::ancestor(RowId id, RowKind kind) const {
  while (id != RowId::None && row(id).kind != kind) id = row(id).parent;
  return id;
}

std::string Trace::title(RowId id) const {
  const Row& self = row(id);
  std::string label(fullName(self.label));
  std::string kind(infoOf(self.kind).title);
  const bool isNumbered = self.kind <= RowKind::Stream || (self.kind == RowKind::Thread && label.empty());
  if (isNumbered && self.number != kUnknown) {
    return kind + " " + std::to_string(self.number) + (label.empty() ? "" : " · " + label);
  }
  return label.empty() ? kind : label;
}

LaneList Trace::lanesOf(RowId id) const {
  return {row(id).hasDerivedLanes ? &columns_.derived : &columns_.stored, row(id).lanes};
}

LaneList Trace::storedLanes() const {
  return {&columns_.stored, {0, static_cast<std::uint32_t>(columns_.stored.lanes.size())}};
}

std::string_view Trace::fullName(NameId id) const {
  if (id == NameId::None) return {};
  const NameRecord& name = columns_.names[indexOf(id)];
  return {columns_.nameText.slice(name.offset, name.fullLength).data(), name.fullLength};
}

std::string_view Trace::shortName(NameId id) const {
  if (id == NameId::None) return {};
  const NameRecord& name = columns_.names[indexOf(id)];
  if (name.shortLength == 0) return fullName(id);
  return {columns_.nameText.slice(name.offset + name.fullLength, name.shortLength).data(), name.shortLength};
}

Lane Trace::laneOf(EventId id) const {
  const auto endsBefore = [id](const LaneRecord& lane) { return lane.events.last <= indexOf(id); };
  return {columns_.stored, columns_.stored.lanes.partitionPoint(endsBefore)};
}

std::span<const EventId> Trace::launchedBy(IndexRange calls) const {
  const auto firstOf = [&](std::uint32_t call) {
    return columns_.launched.partitionPoint([&](EventId event) { return indexOf(callOf(event)) < call; });
  };
  return calls.empty() ? std::span<const EventId>()
                       : columns_.launched.slice({firstOf(calls.first), firstOf(calls.last)});
}

std::vector<EventId> Trace::firstLaunchedBy(EventId call, std::size_t most) const {
  const std::span<const EventId> launched = launchedBy(call);
  std::vector<EventId> first(std::min(launched.size(), most));
  std::ranges::partial_sort_copy(launched, first,
                                 [this](EventId a, EventId b) { return event(a).start < event(b).start; });
  return first;
}

const KernelRecord* Trace::findKernel(NameId name) const {
  const std::uint32_t at = columns_.kernels.partitionPoint([name](const KernelRecord& k) { return k.name < name; });
  return at < columns_.kernels.size() && columns_.kernels[at].name == name ? &columns_.kernels[at] : nullptr;
}

Column<EventId> Trace::launchesOf(NameId name) const {
  const KernelRecord* kernel = findKernel(name);
  return kernel == nullptr ? Column<EventId>() : columns_.kernelsByName.part(kernel->events);
}

}  // namespace warpline
