#include "timeline/store/packed_attributes.h"

#include <array>
#include <cstring>

namespace warpline {
namespace {

struct PackedHeader {
  std::uint32_t keyBytes;
  std::uint32_t valueBytes;
};

}  // namespace

void appendAttribute(std::string& packed, RawAttribute attribute) {
  const PackedHeader header{static_cast<std::uint32_t>(attribute.key.size()),
                            static_cast<std::uint32_t>(attribute.value.size())};
  std::array<char, sizeof header + 1> front{static_cast<char>(attribute.notation)};
  std::memcpy(&front[1], &header, sizeof header);
  packed.append(front.data(), front.size()).append(attribute.key).append(attribute.value);
}

void appendAttribute(std::string& packed, std::string_view key, std::int64_t value) {
  appendAttribute(packed, {key, std::to_string(value), Notation::Json});
}

RawAttribute takeAttribute(std::string_view& packed) {
  PackedHeader header{};
  std::memcpy(&header, &packed[1], sizeof header);
  const std::string_view rest = packed.substr(1 + sizeof header);
  const RawAttribute attribute{rest.substr(0, header.keyBytes), rest.substr(header.keyBytes, header.valueBytes),
                               static_cast<Notation>(packed[0])};
  packed = rest.substr(std::size_t{header.keyBytes} + header.valueBytes);
  return attribute;
}

std::string_view findAttribute(std::string_view packed, std::string_view key) {
  while (!packed.empty()) {
    if (const RawAttribute attribute = takeAttribute(packed); attribute.key == key) return attribute.value;
  }
  return {};
}

}  // namespace warpline
