#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "timeline/base/derived_cache.h"
#include "timeline/model/trace_columns.h"

namespace warpline {

/// One imported trace: immutable, and safe to read from any thread. It only looks at a mapped file, so opening costs
/// nothing and any call may throw DamagedCache. Times are on the trace's own clock.
class Trace {
 public:
  /// `owner` keeps alive what `columns` look at.
  Trace(const TraceColumns& columns, std::shared_ptr<const void> owner, std::string store = {});
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// The path of the file that it looks at, if any.
  [[nodiscard]] const std::string& store() const { return store_; }
  [[nodiscard]] const TraceFacts& facts() const { return columns_.facts[0]; }
  /// What `info` calls the format of its file.
  [[nodiscard]] std::string_view format() const { return facts().format.data(); }
  [[nodiscard]] std::span<const Diagnostic> diagnostics() const { return columns_.diagnostics.all(); }
  [[nodiscard]] bool has(Problem problem) const {
    return std::ranges::count(diagnostics(), problem, &Diagnostic::problem) > 0;
  }
  /// If not, the times of calls say nothing about those of the GPU's work.
  [[nodiscard]] bool clocksAgree() const { return !has(Problem::ClockOffset); }
  /// False for Nsight Compute's counters, which come without times.
  [[nodiscard]] bool hasTimeline() const { return !has(Problem::NoTimeline); }
  /// True for PyTorch's record of its allocator, which has no GPU work and is no rank of a run.
  [[nodiscard]] bool isMemorySnapshot() const { return has(Problem::MemorySnapshot); }
  /// The view and the bookmarks that came in a shared file, as JSON; or empty.
  [[nodiscard]] std::string_view sharedView() const {
    return {columns_.sharedView.all().data(), columns_.sharedView.size()};
  }
  [[nodiscard]] std::span<const Gpu> gpus() const { return columns_.gpus.all(); }

  [[nodiscard]] std::span<const Row> rows() const { return columns_.rows.all(); }
  [[nodiscard]] const Row& row(RowId id) const { return columns_.rows[indexOf(id)]; }
  /// In the order to show them. Rows with nothing to show are left out.
  [[nodiscard]] std::span<const RowId> children(RowId id) const { return columns_.children.slice(row(id).children); }
  /// `id` itself or the nearest row of that kind above it, or RowId::None.
  [[nodiscard]] RowId ancestor(RowId id, RowKind kind) const;
  /// Such as "Context 2 · fluid".
  [[nodiscard]] std::string title(RowId id) const;
  [[nodiscard]] LaneList lanesOf(RowId id) const;
  /// Every event is in exactly one of these.
  [[nodiscard]] LaneList storedLanes() const;
  [[nodiscard]] const LaneColumns& derivedColumns() const { return columns_.derived; }
  [[nodiscard]] Counter counterOf(RowId id) const { return {columns_.counters, row(id).counter}; }

  /// By start.
  [[nodiscard]] std::span<const KernelSample> kernelSamples() const { return columns_.kernelSamples.all(); }
  [[nodiscard]] std::span<const Allocation> allocations() const { return columns_.allocations.all(); }

  [[nodiscard]] std::size_t nameCount() const { return columns_.names.size(); }
  /// Both are empty for NameId::None.
  [[nodiscard]] std::string_view fullName(NameId id) const;
  [[nodiscard]] std::string_view shortName(NameId id) const;
  [[nodiscard]] std::span<const EventKind> nameKinds() const { return columns_.nameKinds.all(); }
  [[nodiscard]] EventKind kindOf(NameId id) const { return columns_.nameKinds[indexOf(id)]; }

  [[nodiscard]] NameTraits traitsOf(NameId id) const { return columns_.names[indexOf(id)].traits; }

  [[nodiscard]] std::size_t eventCount() const { return columns_.stored.eventCount(); }
  [[nodiscard]] Event event(EventId id) const { return packed(id).as(id); }
  [[nodiscard]] NameId nameOf(EventId id) const { return packed(id).name(); }
  [[nodiscard]] EventKind kindOf(EventId id) const { return kindOf(nameOf(id)); }
  /// For loops that need no more of an event than this.
  [[nodiscard]] Duration durationOf(EventId id) const { return packed(id).duration(); }
  [[nodiscard]] std::uint32_t detailOf(EventId id) const { return packed(id).detail(); }
  /// O(log lanes).
  [[nodiscard]] Lane laneOf(EventId id) const;
  [[nodiscard]] RowId rowOf(EventId id) const { return laneOf(id).row(); }
  [[nodiscard]] Attributes attributes() const { return Attributes(columns_.attributes); }
  /// As the file spells it.
  [[nodiscard]] std::string_view keyName(AttributeKeyId key) const {
    return fullName(columns_.attributes.keys[indexOf(key)].name);
  }

  [[nodiscard]] std::span<const Launch> launches() const { return columns_.launches.all(); }
  [[nodiscard]] std::size_t transferCount() const { return columns_.transfers.size(); }
  [[nodiscard]] std::span<const std::uint32_t> launchCounts() const { return columns_.launchCounts.all(); }
  [[nodiscard]] const Launch& launchOf(const Event& kernel) const { return columns_.launches[kernel.detail]; }
  [[nodiscard]] const Transfer& transferOf(const Event& copy) const { return columns_.transfers[copy.detail]; }
  [[nodiscard]] const Wait& waitOf(const Event& wait) const { return columns_.waits[wait.detail]; }

  /// The events that may have a launch call have the ids below this.
  [[nodiscard]] std::size_t launchedCount() const { return columns_.calls.size(); }
  /// The call that launched a GPU event, or EventId::None.
  [[nodiscard]] EventId callOf(EventId id) const {
    return indexOf(id) < columns_.calls.size() ? columns_.calls[indexOf(id)] : EventId::None;
  }
  /// The GPU events, waits included, of the calls with these ids. O(log n).
  [[nodiscard]] std::span<const EventId> launchedBy(IndexRange calls) const;
  [[nodiscard]] std::span<const EventId> launchedBy(EventId call) const {
    return launchedBy({indexOf(call), indexOf(call) + 1});
  }

  /// The events that have a launch call, sorted by that call.
  [[nodiscard]] const Column<EventId>& launchedByCall() const { return columns_.launched; }
  /// What a call launched, by start, up to `most` events.
  [[nodiscard]] std::vector<EventId> firstLaunchedBy(EventId call, std::size_t most) const;

  [[nodiscard]] std::span<const KernelRecord> kernels() const { return columns_.kernels.all(); }
  [[nodiscard]] const KernelRecord* findKernel(NameId name) const;
  [[nodiscard]] const Column<EventId>& kernelsByStart() const { return columns_.kernelsByStart; }
  /// The launches of one kernel, by start.
  [[nodiscard]] Column<EventId> launchesOf(NameId name) const;

  /// What has been worked out from this trace alone.
  [[nodiscard]] DerivedCache& derived() const { return derived_; }

 private:
  [[nodiscard]] PackedEvent packed(EventId id) const { return columns_.stored.events[indexOf(id)]; }

  mutable DerivedCache derived_;
  TraceColumns columns_;
  std::shared_ptr<const void> owner_;
  std::string store_;
};

}  // namespace warpline
