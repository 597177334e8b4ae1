#include "tests/fuzz/targets.h"

namespace warpline::fuzz {

std::vector<Target> withSystemTargets(std::vector<Target> targets) { return targets; }

}  // namespace warpline::fuzz
