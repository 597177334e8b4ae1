#include "views/theme/cause_colors.h"

#include "views/theme/oklch.h"

namespace warpline {

QRgb colorOf(IdleCause cause) {
  const ThemeId theme = currentTheme().id;
  constexpr auto kColors = std::to_array<Oklch>({
      {0.60, 0.115, 25},   // host
      {0.56, 0.085, 262},  // launch
      {0.78, 0.115, 82},   // synchronization
      {0.70, 0.085, 200},  // copy
      {0.68, 0.115, 320},  // allocation
      {0.64, 0.095, 140},  // loading
      {0.47, 0.060, 295},  // dependency
      {0.50, 0.050, 60},   // profiler
      {0.70, 0.130, 350},  // communication
      {0.45, 0.010, 260},  // unknown
  });
  Oklch color = kColors.at(indexOf(cause));
  if (theme == ThemeId::Light) color.lightness = 0.45 + color.lightness / 2;
  return toRgb(color);
}

}  // namespace warpline
