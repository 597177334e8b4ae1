#pragma once

#include "timeline/platform/paths.h"

namespace warpline {

/// The library to inject: $WARPLINE_RECORDER, or the one that was built or installed with this program.
/// Throws an InputError that says what is missing.
[[nodiscard]] Path recorderLibrary();

/// Throws an InputError that gives the ways that work.
[[noreturn]] void refuseToRecordOnWindows();

/// Has `record` run timeLaunches().
inline constexpr const char* kLaunchCostFlag = "--launch-cost";

}  // namespace warpline
