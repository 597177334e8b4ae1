#include "timeline/model/event.h"

#include <fmt/format.h>

namespace warpline {

std::string formatDim3(Dim3 size) {
  if (size.z != 1) return fmt::format("{} × {} × {}", size.x, size.y, size.z);
  return size.y != 1 ? fmt::format("{} × {}", size.x, size.y) : std::to_string(size.x);
}

}  // namespace warpline
