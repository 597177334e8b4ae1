#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "timeline/model/diagnostic.h"
#include "timeline/platform/file.h"

namespace warpline {

/// A text file as UTF-8 without a byte-order mark, whether it is plain or gzip, and in UTF-8, UTF-16 or UTF-32.
/// What comes before a cut or damage in a gzip file is still delivered. Bytes that are no such text pass unchanged.
class TextSource {
 public:
  explicit TextSource(const Path& path);
  ~TextSource();

  /// Appends about `size` bytes. False, and nothing appended, at the end.
  bool read(std::string& text, std::size_t size);

  [[nodiscard]] bool isCompressed() const { return inflater_ != nullptr; }
  /// How much of the file on disk has been read, from 0 to 1.
  [[nodiscard]] double progress() const;
  /// Why the text ended early, if it did.
  [[nodiscard]] std::optional<Problem> problem() const { return problem_; }

  /// For a reader that has found no event in the first `bytes` of the text. Throws an InputError if those are many, and
  /// came from far fewer, so that a small file cannot keep it busy for minutes. Any thread may call it.
  void refuseIfFiller(std::uint64_t bytes) const;

 private:
  struct Inflater;

  void readBytes(std::string& bytes, std::size_t size);
  void inflate(std::string& bytes, std::size_t size);
  void detectEncoding();
  void decode(std::string& text);

  File file_;
  std::uint64_t fileBytes_;
  std::atomic<std::uint64_t> consumed_ = 0;
  std::unique_ptr<Inflater> inflater_;
  std::optional<Problem> problem_;
  /// Read, but not yet delivered.
  std::string pending_;
  std::size_t unitBytes_ = 1;
  bool isBigEndian_ = false;
};

}  // namespace warpline
