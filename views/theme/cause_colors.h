#pragma once

#include "timeline/analysis/replay/critical_path.h"
#include "timeline/model/idle_cause.h"
#include "views/theme/theme.h"

namespace warpline {

/// Darker and duller than any kernel, and of different lightness, so that neighbors differ without their hues.
[[nodiscard]] QRgb colorOf(IdleCause cause);

/// That of the idle cause which means the same, where there is one.
[[nodiscard]] QRgb colorOf(PathKind kind);

}  // namespace warpline
