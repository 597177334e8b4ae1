#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "timeline/platform/file.h"

namespace warpline {

/// Steps through the fields of a protobuf message that lies in a file, and may be too large to hold.
class FieldWalker {
 public:
  struct Extent {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  FieldWalker(const File& file, Extent message) : file_(file), next_(message.start), end_(message.end) {}

  /// False at the end. Throws a MalformedMessage.
  bool next();

  /// The present field's number; its value if it is a varint; and where its bytes lie if it has a length.
  [[nodiscard]] std::uint64_t field() const { return field_; }
  [[nodiscard]] std::int64_t number() const;
  [[nodiscard]] Extent extent() const;
  /// Valid until the next call.
  [[nodiscard]] std::string_view bytes();

 private:
  /// At least `size` bytes from `offset` on, unless the message ends first.
  [[nodiscard]] std::string_view window(std::uint64_t offset, std::uint64_t size);

  const File& file_;
  std::uint64_t next_;
  std::uint64_t end_;
  std::string buffer_;
  std::uint64_t bufferStart_ = 0;
  std::uint64_t field_ = 0;
  std::optional<std::uint64_t> number_;
  std::optional<Extent> extent_;
};

}  // namespace warpline
