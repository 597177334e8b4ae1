#include "tests/support/archives.h"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <memory>
#include <stdexcept>

#include "tests/support/files.h"
#include "timeline/platform/utf8_locale.h"

namespace warpline::test {
namespace {

std::string written(int (*setFormat)(archive*), int (*addFilter)(archive*), const std::vector<ArchiveEntry>& entries) {
  const Utf8Locale locale;
  const Path path = newPath();
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  setFormat(writer.get());
  addFilter(writer.get());
  archive_write_set_filter_option(writer.get(), nullptr, "compression-level", "1");
  archive_write_open_filename(writer.get(), path.string().c_str());
  for (const ArchiveEntry& given : entries) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), given.name.c_str());
    archive_entry_set_mode(entry.get(), (given.isLink ? AE_IFLNK : AE_IFREG) | 0644);
    archive_entry_set_size(entry.get(), given.isLink ? 0 : std::ssize(given.content));
    if (given.isLink) archive_entry_set_symlink(entry.get(), given.content.c_str());
    if (archive_write_header(writer.get(), entry.get()) < ARCHIVE_WARN)
      throw std::logic_error("cannot write the test's archive");
    if (!given.isLink) archive_write_data(writer.get(), given.content.data(), given.content.size());
  }
  archive_write_close(writer.get());
  return readFile(path);
}

}  // namespace

std::string compressed(Compression compression, std::string_view content) {
  constexpr std::array kFilters{archive_write_add_filter_zstd, archive_write_add_filter_xz,
                                archive_write_add_filter_bzip2};
  return written(archive_write_set_format_raw, kFilters.at(static_cast<std::size_t>(compression)),
                 {{"content", std::string(content)}});
}

std::string archived(ArchiveFormat format, const std::vector<ArchiveEntry>& entries) {
  return written(format == ArchiveFormat::Zip ? archive_write_set_format_zip : archive_write_set_format_pax_restricted,
                 archive_write_add_filter_none, entries);
}

}  // namespace warpline::test
