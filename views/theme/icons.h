#pragma once

#include <QIcon>

#include <cstdint>

namespace warpline {

enum class Icon : std::uint8_t {
  Open,
  Record,
  Back,
  Forward,
  ZoomIn,
  ZoomOut,
  FitAll,
  CriticalPath,
  Bookmark,
  Share,
  Help,
  Close
};

/// Drawn as lines at any size, in the text color of whichever theme is current.
[[nodiscard]] QIcon iconOf(Icon icon);

}  // namespace warpline
