#include "importers/nsys/nvtx_payloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "importers/nsys/export_numbers.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

constexpr std::string_view kMessageSizeKey = "Message size [bytes]";

/// As JSON.
std::string payloadNumber(std::string_view bytes, PayloadValue value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  if (value == PayloadValue::Real && bytes.size() == sizeof(float))
    return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (value == PayloadValue::Real) return fmt::format("{}", std::bit_cast<double>(bits));
  const std::size_t unused = 64 - 8 * bytes.size();
  return value == PayloadValue::Signed ? std::to_string(static_cast<std::int64_t>(bits << unused) >> unused)
                                       : std::to_string(bits);
}

}  // namespace

NvtxPayloads::NvtxPayloads(TableSource& source) {
  enum : std::uint8_t {
    kProcess,
    kSchemaDomain,
    kSchema,
    kIndex,
    kName,
    kEntryType,
    kOffset,
    kFlags,
    kLength,
    kPacking
  };
  std::map<std::array<std::int64_t, 3>, std::map<std::int64_t, PayloadEntry>> entriesByIndex;
  source.scan(
      "NVTX_PAYLOAD_SCHEMA_ENTRIES",
      "globalPid domainId schemaId idx $name type offset flags arrayOrUnionDetail packAlign", [&](const SqlRow& row) {
        const std::array key{row.has(kProcess) ? row[kProcess] >> 24 : SqlRow::kNull, row[kSchemaDomain], row[kSchema]};
        const auto number = [&row](std::size_t column) { return static_cast<std::uint64_t>(row.get(column, 0)); };
        PayloadEntry entry{.name = std::string(row.text(kName)),
                           .type = number(kEntryType),
                           .flags = number(kFlags),
                           .offset = number(kOffset),
                           .packing = number(kPacking)};
        if (row.has(kLength)) entry.length = number(kLength);
        if (entriesByIndex[key].emplace(row[kIndex], entry).first->second != entry) schemas_[key].isAmbiguous = true;
      });
  for (auto& [key, entries] : entriesByIndex) {
    for (auto& [index, entry] : entries) schemas_[key].entries.push_back(std::move(entry));
  }
}

bool NvtxPayloads::appendBinary(std::string& packed, std::string& message, std::int64_t process,
                                std::string_view data) const {
  const auto append = [&](const PayloadEntry& entry, const PayloadType& type, std::string_view bytes) {
    if (entry.isPointer() || entry.isHidden()) return;
    const std::string_view text = bytes.substr(0, bytes.find('\0'));
    if (type.value == PayloadValue::Text && entry.isMessage()) {
      message = text;
    } else if (type.value == PayloadValue::Text && !entry.name.empty()) {
      appendAttribute(packed, {entry.name, text});
    } else if (type.value <= PayloadValue::Real && !entry.isArray() && !entry.name.empty()) {
      appendAttribute(packed, {entry.name, payloadNumber(bytes, type.value), Notation::Json});
    }
  };
  bool isWhole = true;
  while (data.size() >= sizeof(PayloadHeader)) {
    PayloadHeader header{};
    std::memcpy(&header, data.data(), sizeof header);
    auto schema = schemas_.find({process, SqlRow::kNull, header.schema});
    if (schema == schemas_.end()) schema = schemas_.find({SqlRow::kNull, header.domain, header.schema});
    if (schema == schemas_.end() || schema->second.isAmbiguous || header.payloadBytes > data.size() - sizeof header)
      return false;
    if (!forEachPayloadField(schema->second.entries, data.substr(sizeof header, header.payloadBytes), append))
      isWhole = false;
    const std::uint64_t taken = std::max<std::uint64_t>(header.totalBytes, sizeof header + header.payloadBytes);
    data.remove_prefix(std::min<std::uint64_t>(data.size(), taken));
  }
  return isWhole && data.empty();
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
