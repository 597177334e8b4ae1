#include "importers/common/protobuf.h"

#include <protozero/pbf_reader.hpp>

#include <bit>
#include <string>

namespace warpline {
namespace {

using WireType = protozero::pbf_wire_type;

template <typename Read>
auto decodeWire(Read read) {
  try {
    return read();
  } catch (const protozero::end_of_buffer_exception&) {
    throw MalformedMessage("a field runs past the end of its message");
  } catch (const protozero::exception&) {
    throw MalformedMessage("a field has an invalid tag or number");
  }
}

}  // namespace

std::uint64_t takeVarint(std::string_view& bytes) {
  const char* next = bytes.data();
  const std::uint64_t value = decodeWire([&] { return protozero::decode_varint(&next, bytes.data() + bytes.size()); });
  bytes.remove_prefix(static_cast<std::size_t>(next - bytes.data()));
  return value;
}

void listRepeated(std::string_view message, std::uint32_t field, std::vector<std::string_view>& values) {
  values.clear();
  decodeWire([&] {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next(field);) {
      if (reader.wire_type() != WireType::length_delimited)
        throw MalformedMessage("field " + std::to_string(field) + " has another type");
      const protozero::data_view value = reader.get_view();
      values.emplace_back(value.data(), value.size());
    }
  });
}

std::vector<std::string_view> repeated(std::string_view message, std::uint32_t field) {
  std::vector<std::string_view> values;
  listRepeated(message, field, values);
  return values;
}

void Message::parse(std::string_view bytes) {
  FieldSet present = 0;
  FieldSet numbers = 0;
  texts_ = reals_ = extensionField_ = 0;
  extension_ = {};
  decodeWire([&] {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      const std::uint32_t field = reader.tag();
      const WireType type = reader.wire_type();
      const FieldSet bit = field < kFields ? FieldSet{1} << field : 0;
      present |= bit;
      if (type == WireType::varint && bit != 0) {
        values_[field] = reader.get_uint64();
        numbers |= bit;
      } else if (type == WireType::length_delimited && (bit != 0 || extensionField_ == 0)) {
        const protozero::data_view text = reader.get_view();
        texts_ |= bit;
        if (bit != 0) {
          starts_[field] = text.data();
          values_[field] = text.size();
        } else {
          extensionField_ = field;
          extension_ = {text.data(), text.size()};
        }
      } else if (type == WireType::fixed64 && bit != 0) {
        values_[field] = reader.get_fixed64();
        reals_ |= bit;
      } else {
        reader.skip();
      }
    }
  });
  present_ = present;
  numbers_ = numbers;
  // Otherwise a number could pass for the length of a text.
  if (const FieldSet mixed = (numbers & texts_) | (reals_ & (numbers | texts_)); mixed != 0) refuseType(mixed);
}

double Message::real(std::uint32_t field) const {
  if (has(field) && (reals_ >> field & 1) == 0) refuseType(FieldSet{1} << field);
  return has(field) ? std::bit_cast<double>(values_[field]) : 0;
}

void Message::refuseType(FieldSet fields) {
  throw MalformedMessage("field " + std::to_string(std::countr_zero(fields)) + " has another type");
}

}  // namespace warpline
