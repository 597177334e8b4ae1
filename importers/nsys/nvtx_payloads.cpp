#include "importers/nsys/nvtx_payloads.h"

#include <algorithm>
#include <cstring>

#include "importers/nsys/export_numbers.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

constexpr std::string_view kMessageSizeKey = "Message size [bytes]";

struct PayloadType {
  std::int64_t number;
  std::size_t bytes;
  bool isSigned;
};

/// NVTX's numbers for the types of whole numbers that have the same size on every system.
constexpr auto kPayloadTypes = std::to_array<PayloadType>({{3, 2, true},
                                                           {4, 2, false},
                                                           {5, 4, true},
                                                           {6, 4, false},
                                                           {9, 8, true},
                                                           {10, 8, false},
                                                           {11, 1, true},
                                                           {12, 1, false},
                                                           {13, 2, true},
                                                           {14, 2, false},
                                                           {15, 4, true},
                                                           {16, 4, false},
                                                           {17, 8, true},
                                                           {18, 8, false},
                                                           {22, 8, false}});

std::string payloadNumber(std::string_view bytes, bool isSigned) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  const std::size_t unused = 64 - 8 * bytes.size();
  return isSigned ? std::to_string(static_cast<std::int64_t>(bits << unused) >> unused) : std::to_string(bits);
}

}  // namespace

NvtxPayloads::NvtxPayloads(TableSource& source) {
  enum : std::uint8_t { kProcess, kSchemaDomain, kSchema, kIndex, kName, kEntryType, kOffset, kFlags };
  source.scan(
      "NVTX_PAYLOAD_SCHEMA_ENTRIES", "globalPid domainId schemaId idx $name type offset flags",
      [this](const SqlRow& row) {
        Schema& schema =
            schemas_[{row.has(kProcess) ? row[kProcess] >> 24 : SqlRow::kNull, row[kSchemaDomain], row[kSchema]}];
        // Flags make an entry an array or a pointer, and after the first, offset 0 leaves the place to be
        // worked out.
        const bool isPlain = row.get(kFlags, 0) == 0 && (row.get(kIndex, 0) == 0 || row.get(kOffset, 0) > 0);
        const Entry entry{std::string(row.text(kName)), isPlain ? row[kEntryType] : 0, row.get(kOffset, 0)};
        if (schema.entries.emplace(row[kIndex], entry).first->second != entry) schema.isAmbiguous = true;
      });
}

bool NvtxPayloads::appendBinary(std::string& packed, std::int64_t process, std::string_view data) const {
  PayloadHeader header{};
  for (; data.size() >= sizeof header; data.remove_prefix(std::min<std::uint64_t>(
           data.size(), std::max<std::uint64_t>(header.totalBytes, sizeof header + header.payloadBytes)))) {
    std::memcpy(&header, data.data(), sizeof header);
    auto schema = schemas_.find({process, SqlRow::kNull, header.schema});
    if (schema == schemas_.end()) schema = schemas_.find({SqlRow::kNull, header.domain, header.schema});
    if (schema == schemas_.end() || schema->second.isAmbiguous || header.payloadBytes > data.size() - sizeof header)
      return false;
    const std::string_view payload = data.substr(sizeof header, header.payloadBytes);
    for (const auto& [index, entry] : schema->second.entries) {
      const auto type = std::ranges::find(kPayloadTypes, entry.type, &PayloadType::number);
      if (type == kPayloadTypes.end() || entry.name.empty()) continue;
      if (entry.offset < 0 || static_cast<std::size_t>(entry.offset) + type->bytes > payload.size()) return false;
      appendAttribute(packed, {entry.name, payloadNumber(payload.substr(entry.offset, type->bytes), type->isSigned),
                               Notation::Json});
    }
  }
  return data.empty();
}

void NvtxPayloads::appendJson(std::string& packed, std::string_view json) {
  constexpr std::string_view kDigits = "0123456789";
  appendAttribute(packed, {"Payload", json, Notation::Json});
  const std::size_t key = json.find(kMessageSizeKey);
  if (key == std::string_view::npos) return;
  json.remove_prefix(std::min(json.find_first_not_of("\": ", key + kMessageSizeKey.size()), json.size()));
  if (const std::string_view size = json.substr(0, json.find_first_not_of(kDigits)); !size.empty())
    appendAttribute(packed, {kMessageSizeKey, size, Notation::Json});
}

}  // namespace warpline
