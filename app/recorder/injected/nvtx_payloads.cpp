#include "app/recorder/injected/nvtx_payloads.h"

#include <atomic>

namespace warpline::injected {

std::uint64_t writeSchema(SpoolWriter& writer, std::string_view domain, const PayloadSchema& schema) {
  constexpr std::uint64_t kHasEntries = 1 << 4;
  constexpr std::uint64_t kHasCount = 1 << 5;
  constexpr std::uint64_t kHasId = 1 << 8;
  static std::atomic<std::uint64_t> nextId = std::uint64_t{1} << 32;
  const std::uint64_t id = (schema.givenFields & kHasId) != 0 && schema.id != 0 ? schema.id : nextId++;
  if ((schema.givenFields & kHasEntries) == 0 || schema.entries == nullptr) return id;
  // Without a count, an entry of type 0 ends the list.
  const bool isCounted = (schema.givenFields & kHasCount) != 0 && schema.entryCount > 0;
  for (std::size_t i = 0; isCounted ? i < schema.entryCount : schema.entries[i].type != 0; ++i) {
    const SchemaEntry& entry = schema.entries[i];
    writer.add(spool::PayloadField{id, i, entry.type, entry.offset, entry.flags},
               {domain, entry.name == nullptr ? "" : entry.name});
  }
  return id;
}

void writePayloads(SpoolWriter& writer, std::uint64_t annotation, std::span<const PayloadData> payloads) {
  constexpr std::size_t kLargest = 4096;
  for (const PayloadData& payload : payloads) {
    if (payload.bytes != nullptr && payload.size <= kLargest)
      writer.add(spool::BinaryPayload{annotation, payload.schema},
                 {{static_cast<const char*>(payload.bytes), payload.size}});
  }
}

}  // namespace warpline::injected
