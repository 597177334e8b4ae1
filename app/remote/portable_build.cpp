#include "app/remote/portable_build.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "timeline/base/errors.h"
#include "timeline/platform/folders.h"
#include "timeline/store/interner.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr const char* kArchiveName = "warpline-portable.tar.gz";

/// Only a portable build has this file.
constexpr const char* kMarkerFile = "share/warpline/portable";

/// Its folder may be shared with other programs, as ~/.local is, so only these parts of it are Warpline's.
std::vector<Path> filesOfBuild(const Path& root) {
  std::vector<Path> files{"bin/warpline", kMarkerFile};
  for (const char* folder : {"lib/warpline", "share/doc/warpline"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
      if (entry.is_regular_file()) files.push_back(entry.path().lexically_relative(root));
    }
  }
  std::ranges::sort(files);
  return files;
}

std::string packed(const Path& root) {
  std::string bytes;
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(), archive_write_free);
  const auto require = [&](bool succeeded) {
    if (!succeeded) throw InputError("Cannot pack " + root.string() + ": " + archive_error_string(writer.get()) + ".");
  };
  archive_write_set_format_gnutar(writer.get());
  archive_write_add_filter_gzip(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  const auto append = [](archive* /*writer*/, void* target, const void* piece, std::size_t size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(piece), size);
    return static_cast<la_ssize_t>(size);
  };
  require(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr) == ARCHIVE_OK);
  for (const Path& file : filesOfBuild(root)) {
    const std::string content = readWholeFile(root / file);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), ("warpline" / file).generic_string().c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0755);
    archive_entry_set_size(entry.get(), std::ssize(content));
    require(archive_write_header(writer.get(), entry.get()) == ARCHIVE_OK);
    require(archive_write_data(writer.get(), content.data(), content.size()) == std::ssize(content));
  }
  require(archive_write_close(writer.get()) == ARCHIVE_OK);
  return bytes;
}

}  // namespace

std::optional<PortableBuild> PortableBuild::find() {
  if (const std::optional<std::string> chosen = environmentVariable("WARPLINE_PORTABLE")) {
    if (!fs::exists(*chosen)) throw InputError("WARPLINE_PORTABLE names " + *chosen + ", which is not there.");
    return PortableBuild(*chosen);
  }
  if (const Path archive = samplesFolder().parent_path() / kArchiveName; fs::exists(archive))
    return PortableBuild(archive);
  if (const Path root = programFolder().parent_path(); fs::exists(root / kMarkerFile)) return PortableBuild(root);
  return std::nullopt;
}

std::string PortableBuild::id() const {
  std::uint64_t hash = 0;
  const auto add = [&hash](const Path& file) {
    const Mapping content = File::openToRead(file).mapToRead();
    hash = hashBytes(content.bytes().data(), content.bytes().size(), hash);
  };
  if (fs::is_directory(place_)) {
    for (const Path& file : filesOfBuild(place_)) add(place_ / file);
  } else {
    add(place_);
  }
  return fmt::format("{:016x}", hash);
}

std::string PortableBuild::archive() const { return fs::is_directory(place_) ? packed(place_) : readWholeFile(place_); }

}  // namespace warpline
