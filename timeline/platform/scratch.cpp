#include "timeline/platform/scratch.h"

#include "timeline/platform/folders.h"

namespace warpline {
namespace {

constexpr std::size_t kLargestAnonymous = std::size_t{64} << 20;
constexpr std::size_t kSpillBuffer = std::size_t{4} << 20;

}  // namespace

Mapping mapScratch(std::size_t bytes) {
  if (bytes <= kLargestAnonymous) return Mapping::anonymous(bytes);
  return File::createUnnamed(writableCacheFolder()).mapToWrite(bytes);
}

void SpillFile::append(ByteSpan bytes) {
  if (buffer_.size() + bytes.size() > kSpillBuffer) flush();
  if (bytes.size() > kSpillBuffer) {
    file_->write(bytes);
    written_ += bytes.size();
  } else {
    buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
  }
}

void SpillFile::flush() {
  if (!file_) file_ = File::createUnnamed(writableCacheFolder());
  file_->write(buffer_);
  written_ += buffer_.size();
  buffer_.clear();
}

ByteSpan SpillFile::bytes() {
  if (!file_) return buffer_;
  if (mapping_.bytes().size() != size()) {
    flush();
    mapping_ = file_->mapToRead();
  }
  return mapping_.bytes();
}

}  // namespace warpline
