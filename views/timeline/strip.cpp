#include "views/timeline/strip.h"

#include <algorithm>

namespace warpline {

Scanlines Scanlines::between(int top, int bottom) const {
  Scanlines part = *this;
  part.top_ = std::max(top, top_);
  part.bottom_ = std::min(bottom, bottom_);
  return part;
}

void Scanlines::fill(QRect box, QRgb color) const {
  const int left = std::max(box.left(), 0);
  const int count = std::min(box.right() + 1, width_) - left;
  for (int y = std::max(box.top(), top_); y < std::min(box.bottom() + 1, bottom_); ++y) {
    QRgb* pixels = line(y) + left;
#pragma omp simd
    for (int x = 0; x < count; ++x) pixels[x] = color;
  }
}

void Strip::begin(int width, int height) {
  const auto size = static_cast<std::size_t>(std::max(width, 0));
  height_ = highest_ = height;
  bottoms_.assign(size, 0);
  tops_.resize(size);
  bandEnds_.resize(size);
  colors_.resize(size);
  bands_.resize(size);
}

void Strip::trim(int x, int inset) {
  if (x < 0 || x >= width()) return;
  tops_[static_cast<std::size_t>(x)] = static_cast<std::int16_t>(inset);
  bottoms_[static_cast<std::size_t>(x)] = static_cast<std::int16_t>(height_ - inset);
}

void Strip::blit(const Scanlines& target, QPoint corner) const {
  const auto count = static_cast<std::size_t>(std::clamp(target.width() - corner.x(), 0, width()));
  const int first = std::max(highest_, target.top() - corner.y());
  const int last = std::min(height_, target.bottom() - corner.y());
  for (int row = first; row < last; ++row) {
    QRgb* __restrict pixels = target.line(corner.y() + row) + corner.x();
    const auto y = static_cast<std::int16_t>(row);
    // Every value is loaded before any is chosen, so that the compiler can do many columns at once.
#pragma omp simd
    for (std::size_t x = 0; x < count; ++x) {
      const QRgb behind = pixels[x];
      const QRgb band = bands_[x];
      const QRgb color = colors_[x];
      const bool isBelowTop = y >= tops_[x];
      const bool isAboveBottom = y < bottoms_[x];
      const QRgb own = y < bandEnds_[x] ? band : color;
      pixels[x] = isBelowTop && isAboveBottom ? own : behind;
    }
  }
}

}  // namespace warpline
