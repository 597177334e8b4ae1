#include "importers/sqlite/database_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "timeline/base/errors.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr std::array kJournalEndings{"-wal", "-journal"};

bool holdsSomething(const Path& path) {
  std::error_code error;
  return fs::file_size(path, error) > 0 && !error;
}

}  // namespace

void refuseIfTruncated(const Path& path) {
  std::array<char, 100> header{};
  File file = File::openToRead(path);
  const bool hasHeader = file.read(header) == header.size();
  const auto bigEndian = [&](std::size_t offset, std::size_t length) {
    std::uint64_t value = 0;
    for (std::size_t i = offset; i < offset + length; ++i)
      value = value << 8 | static_cast<unsigned char>(header.at(i));
    return value;
  };
  const std::uint64_t pageBytes = bigEndian(16, 2) == 1 ? 65536 : bigEndian(16, 2);
  // The count of pages holds only if the two change counters agree; otherwise the size must be whole pages.
  const bool countIsValid = bigEndian(24, 4) == bigEndian(92, 4) && bigEndian(28, 4) > 0;
  const std::uint64_t pages =
      countIsValid || pageBytes == 0 ? bigEndian(28, 4) : (file.size() + pageBytes - 1) / pageBytes;
  const std::uint64_t expected = hasHeader ? pages * pageBytes : header.size();
  if (file.size() >= expected) return;
  throw InputError(fmt::format("The database is truncated: it has {} of at least {} bytes.",
                               formatCount(static_cast<std::int64_t>(file.size())),
                               formatCount(static_cast<std::int64_t>(expected))),
                   "A copy or an export did not finish. Copy or export it again.");
}

bool hasLiveJournal(const Path& path) {
  const std::string real = realPath(path).string();
  return holdsSomething(real + kJournalEndings[0]) || holdsSomething(real + kJournalEndings[1]);
}

Path copyWithJournal(const Path& path, const Path& folder) {
  const std::string real = realPath(path).string();
  Path copy = folder / "copy";
  for (const char* ending : {"", kJournalEndings[0], kJournalEndings[1]}) {
    if (!holdsSomething(real + ending)) continue;
    fs::copy_file(real + ending, copy.string() + ending);
    fs::permissions(copy.string() + ending, fs::perms::owner_read | fs::perms::owner_write);
  }
  return copy;
}

std::string databaseUri(const Path& path) {
  std::string name = absolutePath(path).string();
  if (kIsWindows) std::ranges::replace(name, '\\', '/');
  // A drive's letter gets a slash before it, and a server keeps its two after those of the empty host.
  std::string uri = name.starts_with('/') ? "file://" : "file:///";
  for (const char c : name) {
    uri += c == '?' || c == '#' || c == '%' ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  }
  return uri;
}

}  // namespace warpline
