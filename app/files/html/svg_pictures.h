#pragma once

#include <string>
#include <vector>

#include "app/files/pictures/drawing.h"
#include "timeline/analysis/summary/run_overview.h"

namespace warpline {

/// `description` is for those who cannot see it.
[[nodiscard]] std::string svgOf(const Drawing& drawing, std::string_view description);
[[nodiscard]] std::string htmlLegend(const std::vector<Drawing::LegendEntry>& entries, std::string_view remark = {});

/// One bar, and its legend.
[[nodiscard]] std::string pathPicture(const PathSplit& split);

/// A bar for each step's duration.
[[nodiscard]] std::string stepPicture(const Steps& steps);

}  // namespace warpline
