#pragma once

#include "app/files/pictures/drawing.h"

namespace warpline {

/// The bytes of a PNG file, with the legend below the drawing. Its font has only ASCII, so other letters become
/// question marks.
[[nodiscard]] std::string pngOf(Drawing drawing, const std::vector<Drawing::LegendEntry>& legend);

}  // namespace warpline
