#pragma once

#include <QColor>
#include <QFont>

#include <cstdint>

namespace warpline {

enum class ThemeId : std::uint8_t { Dark, Light };

/// Every color of the window but those of events.
struct Theme {
  ThemeId id;
  /// Behind the timeline.
  QRgb canvas;
  /// Behind panels, and rows that only group others.
  QRgb panel;
  /// Behind inputs and popups.
  QRgb field;
  QRgb grid;
  QRgb border;
  QRgb text;
  QRgb dimText;
  QRgb accent;
  /// Behind a selected row.
  QRgb selection;
  /// For what limits or needs attention.
  QRgb caution;
  /// For bars that need none.
  QRgb neutral;
};

[[nodiscard]] const Theme& themeOf(ThemeId id);
/// The theme that applyTheme() last set; it is kept in the application's palette.
[[nodiscard]] const Theme& currentTheme();
void applyTheme(ThemeId id);

/// The application's font at a size relative to its own.
[[nodiscard]] QFont uiFont(int pixelsLarger = 0, QFont::Weight weight = QFont::Normal);

/// `share` of the way from one color to the other.
[[nodiscard]] QRgb mix(QRgb from, QRgb to, double share);

}  // namespace warpline
