#include "importers/xspace/field_walker.h"

#include <algorithm>

#include "importers/common/protobuf.h"

namespace warpline {

std::string_view FieldWalker::window(std::uint64_t offset, std::uint64_t size) {
  constexpr std::uint64_t kReadBytes = std::uint64_t{64} << 10;
  size = std::min(size, end_ - offset);
  if (offset < bufferStart_ || offset + size > bufferStart_ + buffer_.size()) {
    bufferStart_ = offset;
    buffer_.resize(std::min(std::max(size, kReadBytes), end_ - offset));
    if (file_.readAt(offset, buffer_) != buffer_.size()) throw MalformedMessage("the file ends early");
  }
  return std::string_view(buffer_).substr(offset - bufferStart_, size);
}

bool FieldWalker::next() {
  enum WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kLength = 2, kFixed32 = 5 };
  constexpr std::uint64_t kLongestHead = 20;
  if (next_ == end_) return false;
  std::string_view head = window(next_, kLongestHead);
  const std::size_t available = head.size();
  const std::uint64_t tag = takeVarint(head);
  const std::uint64_t type = tag & 7;
  field_ = tag >> 3;
  if (field_ == 0 || (type > kLength && type != kFixed32)) throw MalformedMessage("a field has an invalid tag");
  number_ = type == kVarint ? std::optional(takeVarint(head)) : std::nullopt;
  std::uint64_t size = type == kFixed64 ? 8 : type == kFixed32 ? 4 : 0;
  if (type == kLength) size = takeVarint(head);
  const std::uint64_t start = next_ + available - head.size();
  if (size > end_ - start) throw MalformedMessage("a field runs past the end of its message");
  next_ = start + size;
  extent_ = type == kLength ? std::optional(Extent{start, next_}) : std::nullopt;
  return true;
}

std::int64_t FieldWalker::number() const {
  if (!number_) throw MalformedMessage("field " + std::to_string(field_) + " has another type");
  return static_cast<std::int64_t>(*number_);
}

FieldWalker::Extent FieldWalker::extent() const {
  if (!extent_) throw MalformedMessage("field " + std::to_string(field_) + " has another type");
  return *extent_;
}

std::string_view FieldWalker::bytes() {
  constexpr std::uint64_t kLargestField = std::uint64_t{256} << 20;
  const Extent place = extent();
  if (place.end - place.start > kLargestField) throw MalformedMessage("one event or name is larger than 256 MiB");
  return window(place.start, place.end - place.start);
}

}  // namespace warpline
