#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace warpline {

// Positions in the tables of one trace.
enum class EventId : std::uint32_t { None = 0xFFFFFFFF };
enum class NameId : std::uint32_t { None = 0xFFFFFFFF };
enum class RowId : std::uint32_t { None = 0xFFFFFFFF };
enum class GpuId : std::uint32_t { None = 0xFFFFFFFF };

/// A position in the list of open traces.
enum class TraceId : std::uint32_t {};
/// A name that is the same in every open trace.
enum class SharedName : std::uint32_t { None = 0xFFFFFFFF };

template <typename Id>
[[nodiscard]] constexpr std::uint32_t indexOf(Id id) {
  static_assert(std::is_enum_v<Id>);
  return static_cast<std::uint32_t>(id);
}

template <typename Id>
[[nodiscard]] constexpr Id idAt(std::size_t index) {
  return static_cast<Id>(index);
}

/// A stored event of an open trace. The ids of a lane's events are consecutive, so the id also tells the lane.
struct EventRef {
  TraceId trace{};
  EventId event = EventId::None;

  friend auto operator<=>(const EventRef&, const EventRef&) = default;
};

struct RowRef {
  TraceId trace{};
  RowId row = RowId::None;

  friend auto operator<=>(const RowRef&, const RowRef&) = default;
};

/// Positions `first` up to but not including `last`.
struct IndexRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  [[nodiscard]] constexpr std::uint32_t size() const { return last - first; }
  [[nodiscard]] constexpr bool empty() const { return last <= first; }
  friend bool operator==(IndexRange, IndexRange) = default;
};

}  // namespace warpline
