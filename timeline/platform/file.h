#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "timeline/platform/system.h"
#include "timeline/platform/unfinished.h"

namespace warpline {

using ByteSpan = std::span<const std::byte>;

/// Pages of memory, anonymous or backed by a file, that are unmapped with the object.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept;
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  /// Zeroed pages, which cost nothing until they are touched.
  [[nodiscard]] static Mapping anonymous(std::size_t size);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// Whether a part of it, which starts on a page, can be read without waiting for the disk. Windows does not tell, so
  /// there it always can.
  [[nodiscard]] static bool isInMemory(ByteSpan part);

 private:
  friend class File;
  Mapping(void* address, std::size_t size) : bytes_(static_cast<std::byte*>(address), size) {}

  std::span<std::byte> bytes_;
};

/// Who may read a new file. On Windows, a file has the access of its folder either way.
enum class Readers : std::uint8_t { AsUsual, OwnerOnly };

/// An open file. Every failure throws std::system_error with the path in its text.
class File {
 public:
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] static File openToRead(const Path& path);
  [[nodiscard]] static File openToChange(const Path& path);
  [[nodiscard]] static File standardInput();
  /// Fails if `path` exists.
  [[nodiscard]] static File create(const Path& path, Readers readers = Readers::AsUsual);
  /// A file without a name, so it is gone when closed, even after a crash.
  [[nodiscard]] static File createUnnamed(const Path& folder);

  [[nodiscard]] std::uint64_t size() const;
  /// Fills `buffer` unless the file ends first, and returns the bytes read.
  std::size_t read(std::span<char> buffer);
  /// The same from `offset` on, for threads side by side. On Windows it moves the position of read() and write().
  std::size_t readAt(std::uint64_t offset, std::span<char> buffer) const;
  void write(ByteSpan bytes);
  void flushToDisk();
  /// False if another process has the file locked. The lock lasts until the file is closed or the process ends.
  [[nodiscard]] bool tryLock();
  [[nodiscard]] bool isLockedElsewhere() const;
  /// Closes at once, to learn of a failure that a network file system reports only then.
  void close();

  [[nodiscard]] Mapping mapToRead() const;
  /// Reserves the disk space first, so that a full disk is an error here and no signal later.
  [[nodiscard]] Mapping mapToWrite(std::size_t size);

 private:
  /// A descriptor, or on Windows a HANDLE.
  using Handle = std::conditional_t<kIsWindows, std::intptr_t, int>;

  /// Throws if `handle` is -1, which is what both systems give for a failure.
  File(Handle handle, const char* action, const Path& path);
  [[noreturn]] void fail(const char* action) const;

  Handle handle_ = -1;
  Path path_;
};

/// Writes under a temporary name beside the target, which appears whole on commit() or not at all.
class AtomicFile {
 public:
  explicit AtomicFile(const Path& target, Readers readers = Readers::AsUsual);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  [[nodiscard]] File& file() { return file_; }
  void commit();

 private:
  Path target_;
  UnfinishedPath temporary_;
  File file_;
};

/// An AtomicFile for many small pieces of text.
class TextFile {
 public:
  explicit TextFile(const Path& target, Readers readers = Readers::AsUsual) : target_(target, readers) {}

  void write(std::string_view text);
  void flush();
  void commit();

 private:
  AtomicFile target_;
  std::string pending_;
};

/// Throws std::system_error.
[[nodiscard]] std::string readWholeFile(const Path& path);

/// In place of a file's name: standard input or output.
inline constexpr const char* kStandardStream = "-";

/// Text that differs between files, and changes whenever a file's content does.
[[nodiscard]] std::string fileIdentity(const Path& path);

/// Whether a failure to write is for want of room.
[[nodiscard]] bool isOutOfSpace(std::error_code code);

}  // namespace warpline
