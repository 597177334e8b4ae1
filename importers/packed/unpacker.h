#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/base/job.h"
#include "timeline/platform/folders.h"

namespace warpline {

/// Takes one layer after the other off a file: compression (gzip, zstd, xz, bzip2) or an archive (zip, tar).
/// What comes out lies in numbered files of a private folder, so no name from an archive is ever used as a path.
/// All that is on disk at once may grow only so far beyond the file that the user gave.
class Unpacker {
 public:
  struct Member {
    /// As the archive has it, in one line of valid text. Empty for what was only compressed.
    std::string name;
    Path path;
    /// Seconds since 1970.
    std::int64_t modified = 0;
  };

  struct Layer {
    /// In no order. There is one unless it is an archive.
    std::vector<Member> members;
    bool isArchive = false;
    /// The compressed stream ends early, and the member has what came before.
    bool isCut = false;
  };

  /// As in a zip file of a .tar.xz of .json.zst files.
  static constexpr int kMostLayers = 4;

  explicit Unpacker(Job& job) : job_(job) {}

  /// Nothing if the file is not packed. Throws an InputError if it is damaged, or is an archive that is cut.
  [[nodiscard]] std::optional<Layer> unpack(const Path& path);
  /// Removes the file of a member that has been read. Any other file is left alone.
  void discard(const Path& path);

 private:
  class Archive;

  [[nodiscard]] Path newPath();
  /// Counts bytes that are about to be written, of which `consumed` bytes of the layer have been read.
  void account(std::uint64_t bytes, std::uint64_t consumed);
  [[nodiscard]] std::optional<Layer> inflate(const Path& path);
  [[nodiscard]] std::optional<Layer> decompress(const Path& path);
  [[nodiscard]] std::optional<Layer> extract(const Path& path);
  /// False if the data ends in an error.
  bool copyData(Archive& archive, const Path& target);

  Job& job_;
  std::optional<TemporaryFolder> folder_;
  std::size_t files_ = 0;
  /// Of the layer that is being taken off.
  std::uint64_t layerBytes_ = 0;
  bool isOutermost_ = true;
  /// What has been read of the outermost file.
  std::uint64_t packedBytes_ = 0;
  std::uint64_t bytesOnDisk_ = 0;
  std::uint64_t bytesWritten_ = 0;
};

}  // namespace warpline
