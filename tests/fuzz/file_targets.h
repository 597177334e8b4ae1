#pragma once

#include "tests/fuzz/targets.h"

namespace warpline::fuzz {

// The targets whose input is a file that goes through recognition, unpacking and import, as a user's would.

[[nodiscard]] Target reportTarget();
[[nodiscard]] Target snapshotTarget();
[[nodiscard]] Target xspaceTarget();
/// Compressed files and archives, and the databases that Warpline exports.
[[nodiscard]] Target packedTarget();

}  // namespace warpline::fuzz
