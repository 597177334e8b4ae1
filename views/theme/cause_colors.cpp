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

QRgb colorOf(PathKind kind) {
  switch (kind) {
    case PathKind::Kernel:
      return currentTheme().accent;
    case PathKind::Communication:
      return colorOf(IdleCause::Communication);
    case PathKind::Copy:
      return colorOf(IdleCause::Copy);
    case PathKind::Host:
      return colorOf(IdleCause::Host);
    case PathKind::Launch:
      return colorOf(IdleCause::Launch);
    case PathKind::Call:
      return colorOf(IdleCause::Loading);
    case PathKind::Synchronization:
      return colorOf(IdleCause::Synchronization);
    case PathKind::Allocation:
      return colorOf(IdleCause::Allocation);
    case PathKind::Queue:
      return colorOf(IdleCause::Dependency);
    case PathKind::Profiler:
      return colorOf(IdleCause::Profiler);
    case PathKind::Unknown:
      break;
  }
  return colorOf(IdleCause::Unknown);
}

}  // namespace warpline
