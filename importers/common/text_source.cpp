#include "importers/common/text_source.h"

#include <fmt/format.h>

#include <array>
#include <new>
#include <utility>

#include "timeline/base/errors.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  /// '?' stands for any byte but 0; JSON starts with ASCII, so the zeros tell even without a mark.
  std::string_view start;
  std::size_t markBytes;
  std::size_t unitBytes;
  bool isBigEndian;
};

constexpr auto kEncodings = std::to_array<Encoding>({
    {"\xEF\xBB\xBF"sv, 3, 1, false},
    {"\xFF\xFE"sv, 2, 2, false},
    {"\xFE\xFF"sv, 2, 2, true},
    {"?\0?\0"sv, 0, 2, false},
    {"\0?\0?"sv, 0, 2, true},
});

bool fits(std::string_view bytes, std::string_view pattern) {
  if (bytes.size() < pattern.size()) return false;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '?' ? bytes[i] == '\0' : bytes[i] != pattern[i]) return false;
  }
  return true;
}

}  // namespace

TextSource::TextSource(const Path& path) : bytes_(path) {
  constexpr std::size_t kLongestMark = 4;
  bytes_.read(pending_, kLongestMark);
  detectEncoding();
}

void TextSource::detectEncoding() {
  for (const Encoding& encoding : kEncodings) {
    if (!fits(pending_, encoding.start)) continue;
    pending_.erase(0, encoding.markBytes);
    unitBytes_ = encoding.unitBytes;
    isBigEndian_ = encoding.isBigEndian;
    return;
  }
}

void TextSource::refuseIfFiller(std::uint64_t bytes) const {
  constexpr std::uint64_t kLongestFiller = std::uint64_t{16} << 20;
  // Real traces pack about twentyfold.
  constexpr std::uint64_t kHighestRatio = 100;
  if (bytes < kLongestFiller || bytes < kHighestRatio * bytes_.consumed()) return;
  throw NotATrace(
      fmt::format("Its first {} unpack to {} without one event.", formatBytes(static_cast<double>(bytes_.consumed())),
                  formatBytes(static_cast<double>(bytes))),
      "No profiler writes that; check that the file is a trace.");
}

bool TextSource::read(std::string& text, std::size_t size) {
  const std::size_t before = text.size();
  if (unitBytes_ == 1) {
    text += std::exchange(pending_, {});
    bytes_.read(text, size);
  } else {
    bytes_.read(pending_, size * unitBytes_ + 4);
    decode(text);
  }
  return text.size() > before;
}

void TextSource::decode(std::string& text) {
  const auto unitAt = [this](std::size_t offset) {
    char32_t unit = 0;
    for (std::size_t i = 0; i < unitBytes_; ++i) {
      unit = unit << 8 | static_cast<unsigned char>(pending_[offset + (isBigEndian_ ? i : unitBytes_ - 1 - i)]);
    }
    return unit;
  };
  std::size_t at = 0;
  for (; at + unitBytes_ <= pending_.size(); at += unitBytes_) {
    char32_t codePoint = unitAt(at);
    if (codePoint >= 0xD800 && codePoint < 0xDC00) {
      if (at + 4 > pending_.size()) break;
      if (const char32_t low = unitAt(at + 2); low >= 0xDC00 && low < 0xE000) {
        codePoint = 0x10000 + ((codePoint - 0xD800) << 10) + (low - 0xDC00);
        at += 2;
      }
    }
    appendUtf8(text, codePoint);
  }
  pending_.erase(0, at);
}

}  // namespace warpline
