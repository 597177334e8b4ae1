#include "app/files/pictures/png_writer.h"

#include <algorithm>
#include <cmath>

#include "timeline/base/text.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_easy_font.h>
#include <stb_image_write.h>

namespace warpline {
namespace {

/// Pixels for each unit of a drawing, whose strokes of text are one unit wide.
constexpr int kPngScale = 2;
constexpr int kPngMargin = 8;
constexpr Rgb kPaper = 0xffffff;
constexpr Rgb kBandFill = 0xeef0f3;
constexpr Rgb kInk = 0x14161a;

std::string inAscii(std::string_view text) {
  constexpr auto kSigns = std::to_array<std::pair<std::string_view, std::string_view>>({{"µ", "u"},
                                                                                        {"›", ">"},
                                                                                        {"…", ".."},
                                                                                        {"·", "-"},
                                                                                        {"×", "x"},
                                                                                        {"−", "-"},
                                                                                        {"\u202F", " "},
                                                                                        {"\u00A0", " "},
                                                                                        {"\u2009", " "}});
  std::string plain;
  while (!text.empty()) {
    const std::string_view character = text.substr(0, std::max<std::size_t>(utf8CharacterLength(text), 1));
    const auto* sign = std::ranges::find(kSigns, character, [](const auto& entry) { return entry.first; });
    plain += sign != kSigns.end() ? sign->second : character[0] >= ' ' && character[0] <= '~' ? character : "?";
    text.remove_prefix(character.size());
  }
  return plain;
}

class Raster {
 public:
  explicit Raster(int height)
      : height_((height + 2 * kPngMargin) * kPngScale), pixels_(std::size_t{kWidth} * height_, channelsOf(kPaper)) {}

  /// The box covers at least one pixel each way.
  void fill(Box box, Rgb color) {
    const auto pixelOf = [](double at, int size) {
      return static_cast<int>(std::clamp(std::round((at + kPngMargin) * kPngScale), 0.0, size - 1.0));
    };
    const int left = pixelOf(box.x, kWidth);
    const int top = pixelOf(box.y, height_);
    const int width = std::max(pixelOf(box.x + box.width, kWidth) - left, 1);
    for (int y = top; y < std::max(pixelOf(box.y + box.height, height_), top + 1); ++y)
      std::fill_n(pixels_.begin() + std::ptrdiff_t{y} * kWidth + left, width, channelsOf(color));
  }

  void write(const Drawing::Caption& caption) {
    // The font gives each stroke as four corners, and no character has more strokes than this.
    struct Corner {
      float x, y, z;
      std::uint32_t color;
    };
    constexpr std::size_t kMostStrokes = 32;
    constexpr double kAscent = 8;
    std::string text = inAscii(caption.text);
    std::vector<std::array<Corner, 4>> strokes(kMostStrokes * text.size());
    strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(),
                                       static_cast<int>(strokes.size() * sizeof strokes[0])));
    const double share = caption.anchor == Drawing::Anchor::End      ? 1
                         : caption.anchor == Drawing::Anchor::Middle ? 0.5
                                                                     : 0;
    const double left = std::round(caption.x - share * stb_easy_font_width(text.data()));
    for (const auto& corners : strokes) {
      fill({left + corners[0].x, caption.baseline - kAscent + corners[0].y, corners[2].x - corners[0].x,
            corners[2].y - corners[0].y},
           kInk);
    }
  }

  [[nodiscard]] std::string png() const {
    std::string bytes;
    const auto append = [](void* target, void* piece, int size) {
      static_cast<std::string*>(target)->append(static_cast<char*>(piece), size);
    };
    if (stbi_write_png_to_func(append, &bytes, kWidth, height_, sizeof(Channels), pixels_.data(), 0) == 0)
      throw std::bad_alloc();
    return bytes;
  }

 private:
  using Channels = std::array<std::uint8_t, 3>;
  static constexpr int kWidth = (Drawing::kWidth + 2 * kPngMargin) * kPngScale;

  static Channels channelsOf(Rgb color) {
    return {static_cast<std::uint8_t>(color >> 16), static_cast<std::uint8_t>(color >> 8),
            static_cast<std::uint8_t>(color)};
  }

  int height_;
  std::vector<Channels> pixels_;
};

void addLegend(const std::vector<Drawing::LegendEntry>& legend, Drawing& drawing) {
  constexpr int kLineHeight = 18;
  constexpr double kSwatch = 10;
  double left = Drawing::kWidth;
  for (const Drawing::LegendEntry& entry : legend) {
    const double width = 3 * kSwatch + Drawing::kCharacterWidth * static_cast<double>(characterCount(entry.text));
    if (left + width > Drawing::kWidth) {
      left = 0;
      drawing.height += kLineHeight;
    }
    drawing.bars.push_back({{left, drawing.height - kSwatch, kSwatch, kSwatch}, entry.fill});
    drawing.captions.push_back({left + kSwatch + 4, drawing.height - 1.0, entry.text});
    left += width;
  }
}

}  // namespace

std::string pngOf(Drawing drawing, const std::vector<Drawing::LegendEntry>& legend) {
  addLegend(legend, drawing);
  Raster raster(drawing.height);
  for (const Box& band : drawing.bands) raster.fill(band, kBandFill);
  for (const Drawing::Bar& bar : drawing.bars) raster.fill(bar.box, bar.fill);
  for (const Drawing::Caption& caption : drawing.captions) raster.write(caption);
  return raster.png();
}

}  // namespace warpline
