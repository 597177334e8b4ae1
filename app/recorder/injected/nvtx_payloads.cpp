#include "app/recorder/injected/nvtx_payloads.h"

#include <atomic>
#include <cstring>
#include <vector>

#include "importers/nsys/payload_layout.h"

namespace warpline::injected {
namespace {

/// A schema that has an entry for the event's message.
struct NamingSchema {
  std::string domain;
  std::uint64_t id;
  std::vector<PayloadEntry> entries;
  NamingSchema* next;
};

/// A list that only grows needs no lock, so a fork cannot leave one held.
std::atomic<NamingSchema*> namingSchemas = nullptr;

std::vector<PayloadEntry> entriesOf(const PayloadSchema& schema) {
  constexpr std::uint64_t kHasEntries = 1 << 4;
  constexpr std::uint64_t kHasCount = 1 << 5;
  constexpr std::uint64_t kHasAlignment = 1 << 7;
  std::vector<PayloadEntry> entries;
  if ((schema.givenFields & kHasEntries) == 0 || schema.entries == nullptr) return entries;
  // Without a count, an entry of type 0 ends the list.
  const bool isCounted = (schema.givenFields & kHasCount) != 0 && schema.entryCount > 0;
  for (std::size_t i = 0; isCounted ? i < schema.entryCount : schema.entries[i].type != 0; ++i) {
    const SchemaEntry& entry = schema.entries[i];
    entries.push_back({.name = entry.name == nullptr ? "" : entry.name,
                       .type = entry.type,
                       .flags = entry.flags,
                       .offset = entry.offset,
                       .length = entry.detail,
                       .packing = (schema.givenFields & kHasAlignment) != 0 ? schema.alignment : 0});
  }
  return entries;
}

/// Empty unless the field is a text. The handle of a registered text points to that text.
std::string_view textOfField(const PayloadEntry& entry, const PayloadType& type, std::string_view bytes) {
  const bool isText = type.value == PayloadValue::Text;
  if (isText && !entry.isPointer()) return bytes.substr(0, bytes.find('\0'));
  const bool isHandle = type.value == PayloadValue::RegisteredText && !entry.isPointer();
  const char* text = nullptr;
  if ((isText || isHandle) && bytes.size() == sizeof text) std::memcpy(&text, bytes.data(), sizeof text);
  if (text == nullptr) return {};
  return {text, isText && entry.length > 0U ? ::strnlen(text, *entry.length) : std::strlen(text)};
}

}  // namespace

std::uint64_t writeSchema(SpoolWriter& writer, std::string_view domain, const PayloadSchema& schema) {
  constexpr std::uint64_t kHasId = 1 << 8;
  static std::atomic<std::uint64_t> nextId = std::uint64_t{1} << 32;
  const std::uint64_t id = (schema.givenFields & kHasId) != 0 && schema.id != 0 ? schema.id : nextId++;
  std::vector<PayloadEntry> entries = entriesOf(schema);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const PayloadEntry& entry = entries[i];
    writer.add(spool::PayloadFieldSize{id, entry.length.value_or(0), entry.packing}, {domain});
    writer.add(spool::PayloadField{id, i, entry.type, entry.offset, entry.flags}, {domain, entry.name});
  }
  if (std::ranges::any_of(entries, &PayloadEntry::isMessage)) {
    auto* kept = new NamingSchema{std::string(domain), id, std::move(entries), namingSchemas};
    while (!namingSchemas.compare_exchange_weak(kept->next, kept)) {
    }
  }
  return id;
}

std::string messageIn(std::string_view domain, std::span<const PayloadData> payloads) {
  std::string_view message;
  for (const PayloadData& payload : payloads) {
    const NamingSchema* schema = namingSchemas;
    while (schema != nullptr && (schema->id != payload.schema || schema->domain != domain)) schema = schema->next;
    // A size of -1 leaves it to the schema to say how long the payload is.
    if (schema == nullptr || payload.bytes == nullptr || payload.size == SIZE_MAX) continue;
    forEachPayloadField(schema->entries, {static_cast<const char*>(payload.bytes), payload.size},
                        [&](const PayloadEntry& entry, const PayloadType& type, std::string_view bytes) {
                          if (entry.isMessage()) message = textOfField(entry, type, bytes);
                        });
  }
  return std::string(message.empty() ? "Payload" : message);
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
