#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "timeline/base/errors.h"

namespace warpline {

// Protobuf's wire format without a schema, through protozero. Texts are views of the bytes that were given.

/// Bytes are not the message that they should be. The text says how, and never quotes them.
class MalformedMessage : public InputError {
 public:
  using InputError::InputError;
};

/// Takes a varint off the front of `bytes`.
[[nodiscard]] std::uint64_t takeVarint(std::string_view& bytes);

/// Sets `values` to every value of a repeated text or message, in order.
void listRepeated(std::string_view message, std::uint32_t field, std::vector<std::string_view>& values);
[[nodiscard]] std::vector<std::string_view> repeated(std::string_view message, std::uint32_t field);

/// The last value of each of a message's fields below 64, by number. Asking for one as the wrong type throws.
class Message {
 public:
  /// A bit for each field.
  using FieldSet = std::uint64_t;
  static constexpr std::uint32_t kFields = 64;

  Message() = default;
  explicit Message(std::string_view bytes) { parse(bytes); }

  void parse(std::string_view bytes);

  [[nodiscard]] bool has(std::uint32_t field) const { return (present_ >> field & 1) != 0; }
  [[nodiscard]] bool hasAll(FieldSet fields) const { return (present_ & fields) == fields; }
  /// Throws unless those of `numbers` that are there are varints, and those of `texts` have a length.
  [[gnu::always_inline]] void requireTypes(FieldSet numbers, FieldSet texts) const {
    if (const FieldSet wrong = present_ & ((numbers & ~numbers_) | (texts & ~texts_)); wrong != 0) refuseType(wrong);
  }

  /// A negative number is its two's complement.
  [[nodiscard]] std::int64_t number(std::uint32_t field, std::int64_t fallback = 0) const {
    requireTypes(FieldSet{1} << field, 0);
    return has(field) ? static_cast<std::int64_t>(values_[field]) : fallback;
  }
  /// A text or a nested message; empty if it is not there.
  [[nodiscard]] std::string_view bytes(std::uint32_t field) const {
    requireTypes(0, FieldSet{1} << field);
    return has(field) ? std::string_view(starts_[field], values_[field]) : std::string_view();
  }
  /// A double.
  [[nodiscard]] double real(std::uint32_t field) const;

  /// The first nested message whose number is 64 or more, as extensions have; 0 if there is none.
  [[nodiscard]] std::uint32_t extensionField() const { return extensionField_; }
  [[nodiscard]] std::string_view extension() const { return extension_; }

 private:
  [[noreturn]] static void refuseType(FieldSet fields);

  FieldSet present_ = 0;
  FieldSet numbers_ = 0;
  FieldSet texts_ = 0;
  FieldSet reals_ = 0;
  /// A number, or the length of a text.
  std::array<std::uint64_t, kFields> values_{};
  std::array<const char*, kFields> starts_{};
  std::uint32_t extensionField_ = 0;
  std::string_view extension_;
};

[[nodiscard]] constexpr Message::FieldSet fieldSet(std::initializer_list<std::uint32_t> fields) {
  Message::FieldSet set = 0;
  for (const std::uint32_t field : fields) set |= Message::FieldSet{1} << field;
  return set;
}

}  // namespace warpline
