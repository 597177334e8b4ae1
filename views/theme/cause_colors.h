#pragma once

#include "timeline/model/idle_cause.h"
#include "views/theme/theme.h"

namespace warpline {

/// Duller than kernels, and of different lightness, so that neighbors differ without their hues.
[[nodiscard]] QRgb colorOf(IdleCause cause);

}  // namespace warpline
