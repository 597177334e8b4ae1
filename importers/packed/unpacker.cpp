#include "importers/packed/unpacker.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>

#include "importers/common/byte_source.h"
#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/platform/utf8_locale.h"

namespace warpline {
namespace {

constexpr std::size_t kUnpackingBytes = std::size_t{256} << 10;
constexpr std::size_t kMostArchiveFiles = 65'536;

/// `cause` may be libarchive's, which says only in words that it lacks what a sound file needs.
[[noreturn]] void refusePacked(std::string_view what, std::string_view cause) {
  if (containsIgnoringCase(cause, "too much memory"))
    throw InputError("It was compressed with a larger window than Warpline can unpack, as by zstd --long.",
                     "Unpack it with zstd -d --long=31, and open the result.");
  if (containsIgnoringCase(cause, "unsupported") && containsIgnoringCase(cause, "compression method"))
    throw InputError(fmt::format("The {} is packed in a way that Warpline cannot unpack: {}.", what, cause),
                     "Unpack it with unzip or 7z, and open the traces.");
  throw InputError(fmt::format("The {} is truncated or damaged: {}.", what, cause), "Copy or pack it again.");
}

/// "job/trace (2).json.gz". The endings stay, since they pair a database with its journal.
std::string numbered(std::string name, int number) {
  const std::size_t fileStart = name.rfind('/') + 1;
  return name.insert(std::min(name.find('.', fileStart + 1), name.size()), fmt::format(" ({})", number));
}

/// SQLite looks for a database's journal beside it.
void placeJournals(std::vector<Unpacker::Member>& members) {
  std::map<std::string, Path> paths;
  for (const Unpacker::Member& member : members) paths.emplace(member.name, member.path);
  std::erase_if(members, [&](const Unpacker::Member& member) {
    const std::size_t dash = std::min(member.name.rfind('-'), member.name.size());
    const std::string ending = member.name.substr(dash);
    const auto database = paths.find(member.name.substr(0, dash));
    if (database == paths.end() || (ending != "-wal" && ending != "-journal" && ending != "-shm")) return false;
    std::filesystem::rename(member.path, database->second.string() + ending);
    return true;
  });
}

}  // namespace

class Unpacker::Archive {
 public:
  /// Each of `features` enables a filter or a format. Others are left off, since some would run other programs.
  Archive(const Path& path, std::initializer_list<int (*)(archive*)> features)
      : file_(File::openToRead(path)), size_(file_.size()), handle_(archive_read_new(), archive_read_free) {
    if (!handle_) throw std::bad_alloc();
    for (const auto enable : features) enable(get());
    // On Windows, libarchive itself opens no long path.
    archive_read_set_callback_data(get(), this);
    archive_read_set_read_callback(get(), readMore);
    archive_read_set_seek_callback(get(), seek);
    status_ = archive_read_open1(get());
  }
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  [[nodiscard]] archive* get() const { return handle_.get(); }
  [[nodiscard]] bool hasFailed() const {
    return status_ != ARCHIVE_EOF && status_ != ARCHIVE_OK && status_ != ARCHIVE_WARN;
  }
  /// Null at the end, or after a failure.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    if (!hasFailed()) status_ = archive_read_next_header(get(), &entry);
    return hasFailed() || status_ == ARCHIVE_EOF ? nullptr : entry;
  }
  [[nodiscard]] std::uint64_t consumed() const { return static_cast<std::uint64_t>(archive_filter_bytes(get(), -1)); }
  [[nodiscard]] std::string error() const {
    const char* text = archive_error_string(get());
    return text == nullptr ? "it cannot be read" : oneLine(toValidUtf8(trimmed(text)), 200);
  }

 private:
  static la_ssize_t readMore(archive* handle, void* self, const void** bytes) {
    Archive& source = *static_cast<Archive*>(self);
    try {
      const std::size_t count = source.file_.readAt(source.position_, source.buffer_);
      source.position_ += count;
      *bytes = source.buffer_.data();
      return static_cast<la_ssize_t>(count);
    } catch (const std::system_error& error) {
      archive_set_error(handle, error.code().value(), "%s", error.what());
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek(archive* /*handle*/, void* self, la_int64_t offset, int whence) {
    Archive& source = *static_cast<Archive*>(self);
    if (whence != SEEK_SET) offset += static_cast<la_int64_t>(whence == SEEK_CUR ? source.position_ : source.size_);
    if (offset < 0) return ARCHIVE_FATAL;
    source.position_ = static_cast<std::uint64_t>(offset);
    return offset;
  }

  File file_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  std::array<char, std::size_t{16} << 10> buffer_{};
  std::unique_ptr<archive, int (*)(archive*)> handle_;
  int status_ = ARCHIVE_OK;
};

std::optional<Unpacker::Layer> Unpacker::unpack(const Path& path) {
  constexpr double kUnpackingShare = 0.3;
  job_.beginStage("Unpacking", kUnpackingShare);
  layerBytes_ = std::filesystem::file_size(path);
  // Compression is taken off by itself, since a reader of tar stops before the checksum that follows it.
  std::optional<Layer> layer = inflate(path);
  if (!layer) layer = decompress(path);
  if (!layer) layer = extract(path);
  if (layer) discard(path);
  isOutermost_ = false;
  return layer;
}

void Unpacker::discard(const Path& path) {
  std::error_code error;
  const std::uint64_t bytes = std::filesystem::file_size(path, error);
  if (!error && folder_ && path.parent_path() == folder_->path() && std::filesystem::remove(path, error))
    bytesOnDisk_ -= bytes;
}

Path Unpacker::newPath() {
  if (!folder_) folder_.emplace();
  if (++files_ > kMostArchiveFiles)
    throw InputError(fmt::format("It holds more than {}.", formatCount(kMostArchiveFiles, "file")),
                     "Unpack it, and open the traces.");
  return folder_->path() / std::to_string(files_);
}

void Unpacker::account(std::uint64_t bytes, std::uint64_t consumed) {
  constexpr std::uint64_t kAlwaysAllowed = std::uint64_t{64} << 20;
  // Real traces pack twentyfold with gzip, and up to a hundredfold with xz.
  constexpr std::uint64_t kHighestRatio = 500;
  if (isOutermost_) packedBytes_ = std::max(packedBytes_, consumed);
  bytesOnDisk_ += bytes;
  bytesWritten_ += bytes;
  const std::uint64_t limit = std::max(kAlwaysAllowed, kHighestRatio * packedBytes_);
  // Members that are unpacked and discarded in turn would not fill the disk, but could take hours.
  if (bytesOnDisk_ > limit || bytesWritten_ > kMostLayers * limit) {
    throw InputError(
        fmt::format("Its first {} unpack to {}, over {} times as much.", formatBytes(static_cast<double>(packedBytes_)),
                    formatBytes(static_cast<double>(bytesWritten_)), kHighestRatio),
        "No trace packs so well. If you trust the file, unpack it and open the result.");
  }
  job_.report(static_cast<double>(consumed) / static_cast<double>(std::max<std::uint64_t>(layerBytes_, 1)));
}

std::optional<Unpacker::Layer> Unpacker::inflate(const Path& path) {
  ByteSource source(path);
  if (!source.isCompressed()) return std::nullopt;
  Layer layer{{{"", newPath()}}};
  File target = File::create(layer.members[0].path);
  std::string bytes;
  do {
    bytes.clear();
    source.read(bytes, kUnpackingBytes);
    account(bytes.size(), source.consumed());
    target.write(std::as_bytes(std::span(bytes)));
  } while (!bytes.empty());
  if (source.problem() == Problem::DamagedData) refusePacked("gzip file", "it fails its checks");
  layer.isCut = source.problem().has_value();
  return layer;
}

bool Unpacker::copyData(Archive& archive, const Path& target) {
  File file = File::create(target);
  // What a read has gathered is lost if it ends in an error, so reads are no larger than libarchive's own blocks.
  std::string bytes(std::size_t{64} << 10, '\0');
  while (true) {
    const la_ssize_t count = archive_read_data(archive.get(), bytes.data(), bytes.size());
    if (count <= 0) return count == 0;
    account(static_cast<std::uint64_t>(count), archive.consumed());
    file.write(std::as_bytes(std::span(bytes)).first(static_cast<std::size_t>(count)));
  }
}

std::optional<Unpacker::Layer> Unpacker::decompress(const Path& path) {
  Archive stream(path,
                 {archive_read_support_filter_zstd, archive_read_support_filter_xz, archive_read_support_filter_bzip2,
                  archive_read_support_format_raw, archive_read_support_format_empty});
  const bool hasData = stream.next() != nullptr;
  if (stream.hasFailed()) refusePacked("compressed file", stream.error());
  if (archive_filter_count(stream.get()) < 2) return std::nullopt;
  if (!hasData) throw NotATrace("It is a compressed file that is empty.", "Record the trace again.");
  Layer layer{{{"", newPath()}}};
  layer.isCut = !copyData(stream, layer.members[0].path);
  // The library tells a cut from damage only in words.
  if (layer.isCut && !containsIgnoringCase(stream.error(), "truncated") &&
      !containsIgnoringCase(stream.error(), "no progress"))
    refusePacked("compressed file", stream.error());
  return layer;
}

std::optional<Unpacker::Layer> Unpacker::extract(const Path& path) {
  // libarchive drops a name that the locale cannot spell.
  const Utf8Locale locale;
  // Read from the front, a zip file that is cut could pass for a whole one with fewer members.
  Archive archive(path, {archive_read_support_format_tar, archive_read_support_format_zip_seekable});
  if (archive.hasFailed()) return std::nullopt;
  Layer layer{.isArchive = true};
  std::map<std::string, int> timesSeen;
  while (archive_entry* entry = archive.next()) {
    const Path target = newPath();
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) continue;
    const char* given = archive_entry_pathname(entry);

    std::string name = given == nullptr ? "" : oneLine(toValidUtf8(given), 400);
    if (name.starts_with("./")) name.erase(0, 2);
    if (name.empty()) name = fmt::format("file {}", layer.members.size() + 1);
    if (archive_entry_is_encrypted(entry) != 0)
      throw InputError("The archive is encrypted.", "Unpack it, and open the traces.");
    if (!copyData(archive, target)) refusePacked("archive", archive.error() + " (in " + name + ")");
    // Each rank's trace may have gone in under the same name.
    if (const int count = ++timesSeen[name]; count > 1) name = numbered(name, count);
    layer.members.push_back({std::move(name), target, archive_entry_mtime(entry)});
  }
  if (archive.hasFailed()) refusePacked("archive", archive.error());
  placeJournals(layer.members);
  return layer;
}

}  // namespace warpline
