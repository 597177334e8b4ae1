#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

// An importer hands an event's attributes to the builder packed into one text. That is cheap to make on any thread,
// and the builder reads it only if it has not met the same text before.

/// How a value is written, from which the builder tells its type.
enum class Notation : char {
  Text = 't',
  /// Any JSON value but a string.
  Json = 'j',
  /// Frames apart by semicolons.
  Stack = 's',
};

struct RawAttribute {
  std::string_view key;
  std::string_view value;
  Notation notation = Notation::Text;
};

void appendAttribute(std::string& packed, RawAttribute attribute);
void appendAttribute(std::string& packed, std::string_view key, std::int64_t value);

/// Takes the first attribute off `packed`, which must not be empty.
[[nodiscard]] RawAttribute takeAttribute(std::string_view& packed);
/// The value of `key`; if there is none, a view of null.
[[nodiscard]] std::string_view findAttribute(std::string_view packed, std::string_view key);

}  // namespace warpline
