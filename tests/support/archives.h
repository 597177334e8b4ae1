#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::test {

enum class Compression : std::uint8_t { Zstd, Xz, Bzip2 };
enum class ArchiveFormat : std::uint8_t { Zip, Tar };

struct ArchiveEntry {
  std::string name;
  std::string content;
  /// It is a symbolic link, to `content`.
  bool isLink = false;
};

[[nodiscard]] std::string compressed(Compression compression, std::string_view content);
[[nodiscard]] std::string archived(ArchiveFormat format, const std::vector<ArchiveEntry>& entries);

}  // namespace warpline::test
