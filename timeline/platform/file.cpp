#include "timeline/platform/file.h"

#include <utility>

namespace warpline {

Mapping::Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  return *this;
}

File::File(File&& other) noexcept : handle_(std::exchange(other.handle_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(handle_, other.handle_);
  std::swap(path_, other.path_);
  return *this;
}

AtomicFile::AtomicFile(const Path& target, Readers readers)
    : target_(replacedBy(target)), temporary_(target_), file_(File::create(temporary_.path(), readers)) {}

void AtomicFile::commit() {
  file_.close();
  moveIntoPlace(temporary_.path(), target_);
}

std::string readWholeFile(const Path& path) {
  File source = File::openToRead(path);
  std::string text(source.size(), '\0');
  text.resize(source.read(text));
  return text;
}

void TextFile::write(std::string_view text) {
  constexpr std::size_t kLargestPending = std::size_t{1} << 20;
  if ((pending_ += text).size() > kLargestPending) flush();
}

void TextFile::flush() {
  target_.file().write(std::as_bytes(std::span(pending_)));
  pending_.clear();
}

void TextFile::commit() {
  flush();
  target_.commit();
}

}  // namespace warpline
