#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "timeline/base/job.h"

namespace warpline {

/// The data of a Python pickle: dictionaries, lists, texts and numbers. A pickle is a program that can call any
/// function, so every opcode that is not plain data is refused.
///
/// Objects refer to each other by id, so sharing, cycles and deep nesting cost nothing here, and memory is linear in
/// the input. A caller that walks the objects must bound its own work, for which itemCount() is the measure.
class Pickle {
 public:
  /// Any function takes Id::None, or an object of another type, and then returns nothing.
  enum class Id : std::uint32_t { None = 0xFFFFFFFF };

  /// It looks into `bytes`. Throws an InputError that names the fault and its place.
  Pickle(std::string_view bytes, Job& job);

  [[nodiscard]] static bool isStart(std::string_view head);

  [[nodiscard]] Id root() const { return root_; }
  /// The items of all containers together.
  [[nodiscard]] std::size_t itemCount() const { return itemCount_; }

  /// Nothing for one that needs more than 64 bits.
  [[nodiscard]] std::optional<std::int64_t> integer(Id id) const;
  /// It may not be valid UTF-8.
  [[nodiscard]] std::string_view text(Id id) const;
  [[nodiscard]] bool isTrue(Id id) const;
  /// A tuple counts as a list.
  [[nodiscard]] bool isList(Id id) const { return find(id, Type::List) != nullptr; }
  [[nodiscard]] std::span<const Id> items(Id list) const;
  /// For a dictionary that is used as a record. Only its first 64 keys are searched, so this is O(1).
  [[nodiscard]] Id member(Id dictionary, std::string_view key) const;

 private:
  class Reader;

  enum class Type : std::uint8_t { Other, Boolean, Integer, Text, List, Dictionary };

  struct Object {
    /// The number, the offset of the text, or a position in `containers_`.
    std::int64_t value = 0;
    std::uint32_t length = 0;
    Type type = Type::Other;
  };

  [[nodiscard]] const Object* find(Id id, Type type) const;

  std::string_view bytes_;
  std::vector<Object> objects_;
  /// A dictionary has its keys and values in turn.
  std::vector<std::vector<Id>> containers_;
  std::size_t itemCount_ = 0;
  Id root_ = Id::None;
};

}  // namespace warpline
