#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "timeline/model/column.h"
#include "timeline/model/event.h"

namespace warpline {

// An attribute is a typed value that an importer has attached to an event under a key: an operator's shapes, a
// message's size. Equal values are stored once, and so are equal sets of them; an event with any costs four bytes, and
// one without costs nothing.

enum class AttributeType : std::uint8_t {
  Integer,
  Real,
  Text,
  /// JSON text: a list, or else an object, true, false or null.
  List,
  /// A frame on each line.
  Stack,
};

// Keys that importers write and analyses read.

/// Innermost first. On a kernel of a graph, it is the stack that the kernel was captured in.
inline constexpr std::string_view kCallStackKey = "Call stack";
/// Of work in a graph: its node's id as it was captured, the ids that it waits for, and when and by which thread.
inline constexpr std::string_view kGraphNodeKey = "Graph node";
inline constexpr std::string_view kDependsOnKey = "Depends on nodes";
inline constexpr std::string_view kCapturedAtKey = "Captured at";
inline constexpr std::string_view kCapturedByKey = "Captured by thread";
/// Of the mark of an out-of-memory error, in bytes: the request, what the driver had left, what the allocator had
/// reserved but not handed out, and the largest piece of that.
inline constexpr std::string_view kRequestedBytesKey = "Requested bytes";
inline constexpr std::string_view kDeviceFreeBytesKey = "Free bytes on the GPU";
inline constexpr std::string_view kCachedBytesKey = "Free bytes in the cache";
inline constexpr std::string_view kLargestCachedBytesKey = "Largest free block in the cache";

// Positions in the tables of one trace.
enum class AttributeKeyId : std::uint32_t {};
enum class AttributeId : std::uint32_t { None = 0xFFFFFFFF };
enum class AttributeSetId : std::uint32_t { None = 0xFFFFFFFF };

struct AttributeKey {
  NameId name = NameId::None;
  /// Of the events that have it.
  EventKinds kinds;
  /// A bit for each AttributeType that it has values of.
  std::uint32_t types = 0;
};

/// One key with one value.
struct AttributeRecord {
  static constexpr std::uint32_t kLongestText = (1U << 29) - 1;

  /// The bits of a number, or where a text starts.
  std::uint64_t value;
  AttributeKeyId key;
  std::uint32_t length : 29;
  std::uint32_t type : 3;
};

/// Consecutive events, most of which have attributes.
struct AttributeRun {
  IndexRange events;
  /// Where the first one's entry lies in AttributeColumns::setOfEvent.
  std::uint32_t offset = 0;
};

struct AttributeColumns {
  Column<AttributeKey> keys;
  Column<AttributeRecord> values;
  Column<char> text;
  /// Each set is its size, and then its AttributeIds. An AttributeSetId is the position of the size.
  Column<std::uint32_t> sets;
  /// Sorted.
  Column<AttributeRun> runs;
  Column<AttributeSetId> setOfEvent;
};

struct Attribute {
  AttributeKeyId key{};
  AttributeType type = AttributeType::Text;
  /// The type says which of the three holds the value.
  std::int64_t integer = 0;
  double real = 0;
  std::string_view text;
};

/// The attributes of one trace. A cheap view.
class Attributes {
 public:
  explicit Attributes(const AttributeColumns& columns) : columns_(&columns) {}

  [[nodiscard]] std::span<const AttributeKey> keys() const { return columns_->keys.all(); }
  /// AttributeIds lie below this.
  [[nodiscard]] std::size_t size() const { return columns_->values.size(); }
  [[nodiscard]] Attribute operator[](AttributeId id) const;

  /// In the order that the file gives them. O(log n), as are the two below.
  [[nodiscard]] std::vector<Attribute> of(EventId event) const;
  /// AttributeId::None if the event lacks the key.
  [[nodiscard]] AttributeId find(EventId event, AttributeKeyId key) const;
  /// The next run of events, among `events`, that may have attributes. Empty if there is none.
  [[nodiscard]] IndexRange firstRunIn(IndexRange events) const;

 private:
  [[nodiscard]] std::span<const std::uint32_t> idsOf(EventId event) const;
  [[nodiscard]] std::uint32_t firstRunEndingAfter(std::uint32_t event) const;

  const AttributeColumns* columns_;
};

}  // namespace warpline
