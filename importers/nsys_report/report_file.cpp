#include "importers/nsys_report/report_file.h"

#include <lz4.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "timeline/base/errors.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

constexpr std::string_view kEndMark = "U3w[END]";
constexpr std::string_view kEventSectionMark = "QDTEXT00";
constexpr std::uint64_t kTrailerBytes = sizeof(std::uint64_t) + kEndMark.size();
/// Real batches have up to 7,000 records, and unpack to a megabyte or so.
constexpr std::uint64_t kLargestBatch = std::uint64_t{256} << 20;
constexpr std::uint64_t kLargestFrame = std::uint64_t{1} << 30;

/// "2025.3.2" from "2025@3@2@474-2532" or "2025.3.2.474-2532"; empty for anything else.
std::string releaseIn(std::string_view version) {
  constexpr std::size_t kParts = 3;
  std::string numbers(version.substr(0, std::min<std::size_t>(version.find_first_not_of("0123456789.@"), 20)));
  std::ranges::replace(numbers, '@', '.');
  std::vector<std::string_view> parts = split(numbers, '.');
  if (parts.size() < kParts) return {};
  parts.resize(kParts);
  return joined(parts, ".");
}

}  // namespace

ReportFile::ReportFile(const Path& path) : file_(File::openToRead(path)), size_(file_.size()) {
  if (size_ < kTrailerBytes || read({size_ - kEndMark.size(), size_}) != kEndMark) {
    throw InputError("The Nsight Systems report is truncated: it lacks its end mark.",
                     "A copy did not finish, or nsys was stopped while it wrote the report. Copy or record it again.");
  }
}

void ReportFile::read(Extent extent, std::string& bytes) const {
  requireOfReport(extent.end - extent.start <= kLargestFrame, "a frame is larger than 1 GiB");
  bytes.resize(extent.end - extent.start);
  requireOfReport(file_.readAt(extent.start, bytes) == bytes.size(), "the file ends early");
}

std::string ReportFile::read(Extent extent) const {
  std::string bytes;
  read(extent, bytes);
  return bytes;
}

void ReportFile::readFrames() {
  constexpr std::uint64_t kLongestHeader = 256;
  const std::string header = read({0, std::min(size_, kLongestHeader)});
  const std::size_t dot = header.find('.');
  requireOfReport(dot != std::string::npos, "its header has no end");
  release_ = releaseIn(std::string_view(header).substr(0, dot).substr(std::min(dot, kReportMagic.size())));

  const std::uint64_t trailer = size_ - kTrailerBytes;
  std::uint64_t contentsAt = 0;
  std::memcpy(&contentsAt, read({trailer, size_}).data(), sizeof contentsAt);
  requireOfReport(contentsAt > dot && contentsAt <= trailer, "its list of sections lies outside the file");
  const std::string contents = read({contentsAt, trailer});
  std::map<std::string_view, Extent> sections;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> places;
  for (const std::string_view entry : repeated(contents, 1)) {
    const Message section(entry);
    const auto start = static_cast<std::uint64_t>(section.number(2));
    const auto bytes = static_cast<std::uint64_t>(section.number(3));
    requireOfReport(start <= contentsAt && bytes <= contentsAt - start, "a section lies outside the file");
    sections[section.bytes(1)] = {start, start + bytes};
    places.emplace_back(start, start + bytes);
  }
  if (release_.empty()) release_ = releaseIn(Message(read(sections["UI Data"])).bytes(6));

  std::ranges::sort(places);
  places.emplace_back(contentsAt, contentsAt);
  std::uint64_t next = dot + 1;
  for (const auto& [start, end] : places) {
    requireOfReport(start == next, "its sections do not follow each other");
    next = end;
  }
  frames_.timeConversion = read(sections["Time Conversion Data"]);
  const std::string offsets = read(sections["Sampling Data Offsets"]);
  readEventSection(sections["Raw Sampling Data"], Message(offsets));
}

void ReportFile::readEventSection(Extent rest, const Message& offsets) {
  const std::uint64_t base = rest.start + kEventSectionMark.size();
  requireOfReport(base <= rest.end && read({rest.start, base}) == kEventSectionMark,
                  "it has no known section of events");
  requireOfReport(offsets.bytes(1) == "lz4", "its events are not compressed with LZ4");
  rest.start = base;
  frames_.recording = takePlainFrame(rest);
  frames_.counts = takePlainFrame(rest);
  const Message counts(frames_.counts);
  requireOfReport(counts.bytes(9) == "lz4", "its events are not compressed with LZ4");
  requireOfReport(counts.number(10) == 1 && counts.number(12) == 1, "its events are stored in an unknown way");

  const auto stringsAt = static_cast<std::uint64_t>(offsets.number(2));
  while (rest.start - base < stringsAt) {
    batches_.push_back(takeBlock(rest));
    requireOfReport(batches_.back().unpackedBytes <= kLargestBatch, "a batch of events is larger than 256 MiB");
  }
  requireOfReport(rest.start - base == stringsAt, "its events do not end where its strings begin");
  frames_.strings = takePackedFrame(rest);
  if (counts.number(5) != 0) frames_.threads = takePlainFrame(rest);
  frames_.target = takePlainFrame(rest);
  if (offsets.has(3)) {
    requireOfReport(rest.start - base == static_cast<std::uint64_t>(offsets.number(3)),
                    "its payload layouts are misplaced");
    frames_.layouts = takePackedFrame(rest);
  }
  requireOfReport(rest.start == rest.end, "more follows its last frame");
}

std::uint64_t ReportFile::takeNumber(Extent& rest) const {
  constexpr std::uint64_t kLongestVarint = 10;
  const std::string bytes = read({rest.start, std::min(rest.start + kLongestVarint, rest.end)});
  std::string_view unread = bytes;
  const std::uint64_t number = takeVarint(unread);
  rest.start += bytes.size() - unread.size();
  return number;
}

std::string ReportFile::takePlainFrame(Extent& rest) const {
  const std::uint64_t bytes = takeNumber(rest);
  requireOfReport(bytes <= rest.end - rest.start, "a frame runs past the end of its section");
  rest.start += bytes;
  return read({rest.start - bytes, rest.start});
}

ReportFile::Block ReportFile::takeBlock(Extent& rest) const {
  constexpr std::uint64_t kHighestLz4Ratio = 255;
  const std::uint64_t packed = takeNumber(rest);
  const std::uint64_t unpacked = takeNumber(rest);
  requireOfReport(packed <= rest.end - rest.start, "a frame runs past the end of its section");
  requireOfReport(unpacked > 0 && unpacked <= std::min(packed * kHighestLz4Ratio, kLargestFrame),
                  "a block claims an impossible size");
  rest.start += packed;
  return {rest.start - packed, packed, unpacked};
}

std::string ReportFile::takePackedFrame(Extent& rest) const {
  Buffers buffers;
  const std::size_t bytes = unpack(takeBlock(rest), buffers).size();
  buffers.unpacked.erase(0, buffers.unpacked.size() - bytes);
  return std::move(buffers.unpacked);
}

std::string_view ReportFile::unpack(const Block& block, Buffers& buffers) const {
  read({block.offset, block.offset + block.packedBytes}, buffers.packed);
  buffers.unpacked.resize(block.unpackedBytes);
  const auto size = static_cast<int>(block.unpackedBytes);
  requireOfReport(LZ4_decompress_safe(buffers.packed.data(), buffers.unpacked.data(),
                                      static_cast<int>(block.packedBytes), size) == size,
                  "a block does not unpack to its stated size");
  std::string_view frame = buffers.unpacked;
  const std::uint64_t length = takeVarint(frame);
  requireOfReport(length == frame.size(), "a block does not hold exactly one frame");
  return frame;
}

}  // namespace warpline
