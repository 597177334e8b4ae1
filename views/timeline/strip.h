#pragma once

#include <QImage>

#include <vector>

namespace warpline {

/// Some scanlines of an image. Threads may each write their own part of one image.
class Scanlines {
 public:
  /// All of it. Make it on the thread that owns the image.
  explicit Scanlines(QImage& image)
      : pixels_(reinterpret_cast<QRgb*>(image.bits())), width_(image.width()), bottom_(image.height()) {}

  [[nodiscard]] Scanlines between(int top, int bottom) const;
  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int top() const { return top_; }
  [[nodiscard]] int bottom() const { return bottom_; }
  [[nodiscard]] QRgb* line(int y) const { return pixels_ + std::ptrdiff_t{y} * width_; }
  void fill(QRect box, QRgb color) const;

 private:
  QRgb* pixels_;
  int width_;
  int top_ = 0;
  int bottom_;
};

/// One lane as columns of device pixels, which go straight into the scanlines of an image: at a column for each pixel
/// and dozens of lanes, QPainter would take many times as long. Heights count from the strip's bottom.
class Strip {
 public:
  /// Empties it.
  void begin(int width, int height);

  [[nodiscard]] int width() const { return static_cast<int>(colors_.size()); }
  [[nodiscard]] int height() const { return height_; }

  /// Columns `left` up to `right`, `filled` high, whose top `banded` pixels are `band`.
  void setBar(int left, int right, int filled, QRgb color, int banded = 0, QRgb band = 0) {
    const auto top = static_cast<std::int16_t>(height_ - filled);
    const auto bandEnd = static_cast<std::int16_t>(top + banded);
    for (int x = std::max(left, 0); x < std::min(right, width()); ++x) {
      const auto i = static_cast<std::size_t>(x);
      tops_[i] = top;
      bandEnds_[i] = bandEnd;
      bottoms_[i] = static_cast<std::int16_t>(height_);
      colors_[i] = color;
      bands_[i] = band;
    }
    highest_ = std::min<int>(highest_, top);
  }
  /// Takes `inset` pixels off both ends of a column, which rounds a corner.
  void trim(int x, int inset);

  /// Writes the strip with its top left corner at `corner`, as far as it lies in `target`.
  void blit(const Scanlines& target, QPoint corner) const;

 private:
  int height_ = 0;
  int highest_ = 0;
  std::vector<std::int16_t> tops_;
  std::vector<std::int16_t> bandEnds_;
  std::vector<std::int16_t> bottoms_;
  std::vector<QRgb> colors_;
  std::vector<QRgb> bands_;
};

}  // namespace warpline
