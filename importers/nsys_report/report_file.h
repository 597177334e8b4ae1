#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "importers/common/protobuf.h"
#include "timeline/platform/file.h"

namespace warpline {

inline constexpr std::string_view kReportMagic = "NVIDIA Tegra Profiler Report ";

/// Throws a MalformedMessage unless a check of a report's structure holds. `fault` says what is wrong if not.
inline void requireOfReport(bool holds, const char* fault) {
  if (!holds) throw MalformedMessage(fault);
}

/// The container of an Nsight Systems report: its sections, and the frames of the one that holds the events.
/// The batches of events stay on disk. The other frames are held, and with them the recorded program's command line
/// and environment, which must never be shown.
class ReportFile {
 public:
  /// Where an LZ4 block lies.
  struct Block {
    std::uint64_t offset = 0;
    std::uint64_t packedBytes = 0;
    std::uint64_t unpackedBytes = 0;
  };

  /// What unpacking needs, so that a thread can use it again.
  struct Buffers {
    std::string packed;
    std::string unpacked;
  };

  /// The messages of the frames around the batches. Each is empty if the report has none.
  struct Frames {
    std::string recording;
    std::string counts;
    std::string strings;
    std::string threads;
    std::string target;
    std::string layouts;
    std::string timeConversion;
  };

  /// Throws an InputError if the file is cut short.
  explicit ReportFile(const Path& path);

  /// Call once, before those below. Throws a MalformedMessage if the file is not laid out as known.
  void readFrames();

  /// Such as "2025.3.2", as far as it has been found; or empty.
  [[nodiscard]] const std::string& release() const { return release_; }
  [[nodiscard]] const Frames& frames() const { return frames_; }
  [[nodiscard]] const std::vector<Block>& batches() const { return batches_; }
  /// The block's message, in `buffers`. Threads may call it side by side.
  [[nodiscard]] std::string_view unpack(const Block& block, Buffers& buffers) const;

 private:
  /// What is still to be read of a section.
  struct Extent {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  void read(Extent extent, std::string& bytes) const;
  [[nodiscard]] std::string read(Extent extent) const;
  [[nodiscard]] std::uint64_t takeNumber(Extent& rest) const;
  [[nodiscard]] std::string takePlainFrame(Extent& rest) const;
  [[nodiscard]] Block takeBlock(Extent& rest) const;
  [[nodiscard]] std::string takePackedFrame(Extent& rest) const;
  void readEventSection(Extent rest, const Message& offsets);

  File file_;
  std::uint64_t size_;
  std::string release_;
  Frames frames_;
  std::vector<Block> batches_;
};

}  // namespace warpline
