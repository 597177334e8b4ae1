#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "timeline/model/diagnostic.h"
#include "timeline/platform/file.h"

namespace warpline {

/// The bytes of a file that is plain or gzip, from front to back. Most traces are gzip, so that is not left to
/// libarchive, which neither verifies its checksum nor delivers all that comes before a cut.
class ByteSource {
 public:
  explicit ByteSource(const Path& path);
  ~ByteSource();

  /// Appends `size` bytes, or fewer at the end.
  void read(std::string& bytes, std::size_t size);

  [[nodiscard]] bool isCompressed() const { return inflater_ != nullptr; }
  /// How much of the file on disk has been read. Any thread may ask.
  [[nodiscard]] std::uint64_t consumed() const { return consumed_; }
  /// The same from 0 to 1.
  [[nodiscard]] double progress() const;
  /// Why the bytes ended early, if they did.
  [[nodiscard]] std::optional<Problem> problem() const { return problem_; }

 private:
  struct Inflater;

  void inflate(std::string& bytes, std::size_t size);

  File file_;
  std::uint64_t fileBytes_;
  std::atomic<std::uint64_t> consumed_ = 0;
  std::unique_ptr<Inflater> inflater_;
  std::optional<Problem> problem_;
};

}  // namespace warpline
