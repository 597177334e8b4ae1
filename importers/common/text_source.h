#pragma once

#include <string>

#include "importers/common/byte_source.h"

namespace warpline {

/// A text file as UTF-8 without a byte-order mark, whether it is plain or gzip, and in UTF-8 or UTF-16.
/// What comes before a cut or damage in a gzip file is still delivered. Bytes that are no such text pass unchanged.
class TextSource {
 public:
  explicit TextSource(const Path& path);
  /// Appends about `size` bytes. False, and nothing appended, at the end.
  bool read(std::string& text, std::size_t size);

  [[nodiscard]] const ByteSource& bytes() const { return bytes_; }
  /// For a reader that has found no event in the first `bytes` of the text. Throws an InputError if those are many, and
  /// came from far fewer, so that a small file cannot keep it busy for minutes. Any thread may call it.
  void refuseIfFiller(std::uint64_t bytes) const;

 private:
  void detectEncoding();
  void decode(std::string& text);

  ByteSource bytes_;
  /// Read, but not yet delivered.
  std::string pending_;
  std::size_t unitBytes_ = 1;
  bool isBigEndian_ = false;
};

}  // namespace warpline
