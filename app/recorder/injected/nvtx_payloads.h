#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "app/recorder/injected/spool_writer.h"

namespace warpline::injected {

// NVTX's payload extension, as its binary interface has it. Only newer Toolkits have its header.

/// The type of an event's payload whose value points to PayloadData.
inline constexpr auto kExtendedPayload = static_cast<std::int32_t>(0xDFBD0009);

struct PayloadData {
  std::uint64_t schema;
  std::size_t size;
  const void* bytes;
};

struct SchemaEntry {
  std::uint64_t flags;
  std::uint64_t type;
  const char* name;
  const char* description;
  std::uint64_t detail;
  std::uint64_t offset;
  const void* semantics;
  const void* reserved;
};

struct PayloadSchema {
  std::uint64_t givenFields;
  const char* name;
  std::uint64_t type;
  std::uint64_t flags;
  const SchemaEntry* entries;
  std::size_t entryCount;
  std::size_t staticSize;
  std::size_t alignment;
  std::uint64_t id;
};

struct ExtensionModule {
  static constexpr std::uint16_t kPayloads = 2;
  enum Slot : std::uint8_t { kRegisterSchema = 0, kMark = 2, kPush, kPop, kStart, kEnd };

  struct Segment {
    std::size_t id;
    std::size_t slotCount;
    std::intptr_t* slots;
  };

  std::uint16_t version;
  std::uint16_t size;
  std::uint16_t id;
  std::uint16_t compatibility;
  std::size_t segmentCount;
  Segment* segments;
};

/// Returns the schema's id.
std::uint64_t writeSchema(SpoolWriter& writer, std::string_view domain, const PayloadSchema& schema);
/// The name that payloads give their event, or else "Payload". It must be read now, since they may only point to it.
[[nodiscard]] std::string messageIn(std::string_view domain, std::span<const PayloadData> payloads);
void writePayloads(SpoolWriter& writer, std::uint64_t annotation, std::span<const PayloadData> payloads);

}  // namespace warpline::injected
