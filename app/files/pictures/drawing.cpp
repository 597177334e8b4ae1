#include "app/files/pictures/drawing.h"

#include <algorithm>

#include "timeline/base/text.h"

namespace warpline {

void Drawing::addLabeledBar(Box box, Rgb fill, std::string_view label, std::string tip) {
  bars.push_back({box, fill, std::move(tip)});
  const auto room = static_cast<std::size_t>(std::max(box.width - 6, 0.0) / kCharacterWidth);
  if (room >= 5) captions.push_back({box.x + 4, box.y + box.height / 2 + 4, oneLine(label, room), Anchor::Start, true});
}

}  // namespace warpline
