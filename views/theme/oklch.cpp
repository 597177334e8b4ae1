#include "views/theme/oklch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace warpline {
namespace {

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;

// The matrices that define Oklab.
constexpr Matrix kLabToCones{
    {{1, 0.3963377774, 0.2158037573}, {1, -0.1055613458, -0.0638541728}, {1, -0.0894841775, -1.2914855480}}};
constexpr Matrix kConesToRgb{{{4.0767416621, -3.3077115913, 0.2309699292},
                              {-1.2684380046, 2.6097574011, -0.3413193965},
                              {-0.0041960863, -0.7034186147, 1.7076147010}}};
constexpr Matrix kRgbToCones{{{0.4122214708, 0.5363325363, 0.0514459929},
                              {0.2119034982, 0.6806995451, 0.1073969566},
                              {0.0883024619, 0.2817188376, 0.6299787005}}};
constexpr Matrix kConesToLab{{{0.2104542553, 0.7936177850, -0.0040720468},
                              {1.9779984951, -2.4285922050, 0.4505937099},
                              {0.0259040371, 0.7827717662, -0.8086757660}}};

Vector times(const Matrix& matrix, const Vector& v) {
  Vector result{};
  std::ranges::transform(matrix, result.begin(),
                         [&](const Vector& row) { return row[0] * v[0] + row[1] * v[1] + row[2] * v[2]; });
  return result;
}

Vector linearRgb(Oklch color) {
  const double angle = color.hue * std::numbers::pi / 180;
  Vector cones = times(kLabToCones, {color.lightness, color.chroma * std::cos(angle), color.chroma * std::sin(angle)});
  for (double& cone : cones) cone = cone * cone * cone;
  return times(kConesToRgb, cones);
}

int encoded(double linear) {
  linear = std::clamp(linear, 0.0, 1.0);
  return static_cast<int>(
      std::lround(255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055)));
}

double decoded(int channel) {
  const double value = channel / 255.0;
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

Vector oklab(QRgb color) {
  Vector cones = times(kRgbToCones, {decoded(qRed(color)), decoded(qGreen(color)), decoded(qBlue(color))});
  for (double& cone : cones) cone = std::cbrt(cone);
  return times(kConesToLab, cones);
}

}  // namespace

QRgb toRgb(Oklch color) {
  constexpr double kChromaStep = 0.005;
  const auto fits = [](double channel) { return channel >= 0 && channel <= 1; };
  while (color.chroma > kChromaStep && !std::ranges::all_of(linearRgb(color), fits)) color.chroma -= kChromaStep;
  const Vector rgb = linearRgb(color);
  return qRgb(encoded(rgb[0]), encoded(rgb[1]), encoded(rgb[2]));
}

double colorDistance(QRgb a, QRgb b) {
  const Vector first = oklab(a);
  const Vector second = oklab(b);
  return std::hypot(first[0] - second[0], first[1] - second[1], first[2] - second[2]);
}

}  // namespace warpline
