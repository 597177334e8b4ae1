#pragma once

#include <QRgb>

namespace warpline {

/// A color in a space where equal steps look equal. Hue is in degrees.
struct Oklch {
  double lightness = 0;
  double chroma = 0;
  double hue = 0;
};

/// Chroma is lowered until the color fits sRGB, so lightness and hue are kept.
[[nodiscard]] QRgb toRgb(Oklch color);

/// How different two colors look; about 0.02 is the least that can be seen.
[[nodiscard]] double colorDistance(QRgb a, QRgb b);

}  // namespace warpline
