#pragma once

#include <array>
#include <utility>

namespace warpline {

class MainWindow;

/// What the mouse does, and how.
inline constexpr auto kMouseHelp = std::to_array<std::pair<const char*, const char*>>({
    {"Zoom at the pointer", "Ctrl+wheel, pinch"},
    {"Scroll the rows", "Wheel"},
    {"Pan", "Shift+wheel, middle drag"},
    {"Select a stretch of time", "Drag"},
    {"The same, without snapping", "Shift+drag"},
    {"Measure between events; select more", "Ctrl+click"},
    {"Zoom to an event", "Double click"},
    {"Reorder rows", "Drag a header"},
    {"Resize a row", "Drag a header's edge"},
});

/// Every key, by menu, and what the mouse does.
void showShortcutSheet(MainWindow& window);

}  // namespace warpline
