#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Where the fields of a binary NVTX payload lie. A schema need not give their offsets, which then follow from C's rules
// of alignment. The recorder and the importer both read payloads, so they share this file. The numbers are NVTX's.

namespace warpline {

enum class PayloadValue : std::uint8_t { Signed, Unsigned, Real, Text, RegisteredText, Other };

struct PayloadType {
  std::uint64_t number;
  /// Of one element, which is also its alignment.
  std::size_t bytes;
  PayloadValue value;
};

/// Null for a type of unknown size, such as another schema.
[[nodiscard]] inline const PayloadType* findPayloadType(std::uint64_t number) {
  using enum PayloadValue;
  static constexpr auto kTypes = std::to_array<PayloadType>(
      {{1, 1, Signed},         {2, 1, Unsigned},  {3, 2, Signed},    {4, 2, Unsigned},  {5, 4, Signed},
       {6, 4, Unsigned},       {7, 8, Signed},    {8, 8, Unsigned},  {9, 8, Signed},    {10, 8, Unsigned},
       {11, 1, Signed},        {12, 1, Unsigned}, {13, 2, Signed},   {14, 2, Unsigned}, {15, 4, Signed},
       {16, 4, Unsigned},      {17, 8, Signed},   {18, 8, Unsigned}, {19, 4, Real},     {20, 8, Real},
       {21, 16, Other},        {22, 8, Unsigned}, {23, 8, Other},    {24, 4, Other},    {25, 1, Other},
       {26, 2, Other},         {27, 4, Other},    {32, 1, Other},    {33, 16, Other},   {34, 16, Other},
       {42, 2, Other},         {43, 4, Real},     {44, 8, Real},     {45, 16, Other},   {50, 2, Other},
       {52, 4, Other},         {68, 4, Unsigned}, {69, 4, Other},    {70, 8, Other},    {71, 4, Unsigned},
       {72, 8, Unsigned},      {73, 4, Unsigned}, {74, 8, Unsigned}, {75, 1, Text},     {76, 1, Text},
       {80, 8, RegisteredText}});
  const auto found = std::ranges::find(kTypes, number, &PayloadType::number);
  return found == kTypes.end() ? nullptr : &*found;
}

/// One entry of a schema.
struct PayloadEntry {
  std::string name;
  std::uint64_t type = 0;
  std::uint64_t flags = 0;
  /// After the first entry, 0 means that it is not given.
  std::uint64_t offset = 0;
  /// The elements of an array, or the bytes of a text. Some files do not say.
  std::optional<std::uint64_t> length;
  /// The largest alignment in a packed struct, or 0.
  std::uint64_t packing = 0;

  [[nodiscard]] bool isPointer() const { return (flags & 0x2) != 0; }
  /// It holds the distance to its value.
  [[nodiscard]] bool isDistance() const { return (flags & 0xC) != 0; }
  [[nodiscard]] bool isArray() const { return (flags & 0x70) != 0; }
  [[nodiscard]] bool isFixedArray() const { return (flags & 0x70) == 0x10; }
  [[nodiscard]] bool isHidden() const { return (flags & 0x200) != 0; }
  /// It names the event.
  [[nodiscard]] bool isMessage() const { return (flags & 0xC00) == 0x400; }

  friend bool operator==(const PayloadEntry&, const PayloadEntry&) = default;
};

/// The bytes that an entry takes at the start of `rest`, or nothing if the schema does not say.
[[nodiscard]] inline std::optional<std::uint64_t> payloadBytesOf(const PayloadEntry& entry, const PayloadType& type,
                                                                 std::string_view rest) {
  if (entry.isPointer()) return sizeof(std::uint64_t);
  const bool isText = type.value == PayloadValue::Text;
  if (!isText && !entry.isArray()) return type.bytes;
  if (!entry.length || entry.isDistance() || *entry.length > rest.size()) return std::nullopt;
  if (entry.isFixedArray() || (isText && !entry.isArray() && *entry.length > 0)) return *entry.length * type.bytes;
  if (isText) return std::min(rest.find('\0'), rest.size() - 1) + 1;
  return std::nullopt;
}

/// Calls `visit(entry, type, bytes)` for each entry whose type and place are known. False if the payload is shorter
/// than its schema, or if an entry has no offset and follows one of unknown size.
template <typename Visit>
bool forEachPayloadField(std::span<const PayloadEntry> entries, std::string_view payload, Visit visit) {
  bool isWhole = true;
  std::optional<std::uint64_t> previousEnd = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const PayloadEntry& entry = entries[i];
    const PayloadType* type = findPayloadType(entry.type);
    std::optional<std::uint64_t> start = entry.offset > 0 ? entry.offset : previousEnd;
    previousEnd.reset();
    if (type == nullptr) continue;
    if (start && entry.offset == 0) {
      std::uint64_t alignment = entry.isPointer() ? sizeof(std::uint64_t) : type->bytes;
      if (entry.packing > 0) alignment = std::min(alignment, entry.packing);
      start = (*start + alignment - 1) / alignment * alignment;
    }
    if (!start || *start >= payload.size()) {
      isWhole = false;
      continue;
    }
    std::optional<std::uint64_t> bytes = payloadBytesOf(entry, *type, payload.substr(*start));
    // On Windows a long has four bytes, which shows in the room that it is given.
    const bool isLong = (entry.type == 7 || entry.type == 8) && entry.flags == 0;
    if (isLong && (i + 1 < entries.size() ? entries[i + 1].offset : payload.size()) == *start + 4) bytes = 4;
    if (bytes > payload.size() - *start) return false;
    if (bytes) previousEnd = *start + *bytes;
    if (!entry.isDistance()) visit(entry, *type, payload.substr(*start, bytes.value_or(payload.size())));
  }
  return isWhole;
}

}  // namespace warpline
