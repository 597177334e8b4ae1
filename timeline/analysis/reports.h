#pragma once

#include <span>

#include "timeline/table/report.h"

namespace warpline {

/// In the order of the subcommands and of the tabs.
[[nodiscard]] std::span<const Report> reports();

}  // namespace warpline
