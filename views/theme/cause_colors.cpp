#include "views/theme/cause_colors.h"

#include "views/theme/oklch.h"

namespace warpline {

QRgb colorOf(IdleCause cause) {
  constexpr auto kColors = std::to_array<Oklch>({
      {0.54, 0.095, 22},   // host
      {0.50, 0.045, 262},  // launch
      {0.58, 0.095, 88},   // synchronization
      {0.55, 0.060, 195},  // copy
      {0.45, 0.090, 325},  // allocation
      {0.47, 0.085, 140},  // loading
      {0.39, 0.070, 285},  // dependency
      {0.42, 0.045, 60},   // profiler
      {0.58, 0.060, 345},  // communication
      {0.41, 0.005, 260},  // unknown
  });
  return toRgb(kColors.at(indexOf(cause)));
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
