#include "views/theme/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QStyle>

#include <array>

namespace warpline {
namespace {

constexpr int kFontPixels = 13;

// clang-format off
constexpr auto kThemes = std::to_array<Theme>({
  //               canvas      panel       field       grid        border      text        dimText     accent      selection   caution     neutral
  {ThemeId::Dark,  0xFF17191D, 0xFF1F2228, 0xFF14161A, 0xFF24272E, 0xFF333842, 0xFFDDE1E8, 0xFF939AA7, 0xFF6AAEF5, 0xFF27364B, 0xFFF0B35A, 0xFF4B5363},
  {ThemeId::Light, 0xFFFFFFFF, 0xFFF4F5F7, 0xFFFFFFFF, 0xFFEBEDF0, 0xFFD3D7DE, 0xFF1D2128, 0xFF626A78, 0xFF1668C7, 0xFFD9E8FA, 0xFFA85E00, 0xFFB9C0CC},
});
// clang-format on

constexpr const char* kStyleSheet = R"(
  QMenuBar { padding: 2px 4px; }
  QMenuBar::item { padding: 3px 8px; border-radius: 4px; background: transparent; }
  QMenuBar::item:selected, QMenu::item:selected { background: @selection; }
  QMenu { background: @panel; border: 1px solid @border; padding: 4px; }
  QMenu::item { padding: 4px 20px 4px 10px; border-radius: 4px; }
  QMenu::item:disabled { color: @neutral; }
  QMenu::separator { height: 1px; background: @border; margin: 4px 6px; }
  QToolBar { border: none; border-bottom: 1px solid @border; padding: 2px 6px 5px 6px; spacing: 1px; }
  QToolBar QToolButton { padding: 3px; }
  QToolBar::separator { background: @border; width: 1px; margin: 4px 5px; }
  QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 3px 6px; background: transparent; }
  QToolButton:hover, QToolButton:pressed { background: @selection; }
  QToolButton:focus { border-color: @accent; }
  QToolButton::menu-indicator { image: none; }
  QLineEdit, QSpinBox, QPlainTextEdit { background: @field; border: 1px solid @border; border-radius: 4px; padding: 3px 6px; }
  /* With QAbstractSpinBox::NoButtons in place of this, Qt 6.12 leaves no room for the number. */
  QSpinBox::up-button, QSpinBox::down-button { width: 0; border: none; }
  QLineEdit:focus, QSpinBox:focus, QPlainTextEdit:focus { border-color: @accent; }
  QCheckBox::indicator { width: 12px; height: 12px; background: @field; border: 1px solid @dimText; border-radius: 3px; }
  QCheckBox::indicator:checked { background: @accent; border-color: @accent; }
  QMainWindow::separator { background: @border; width: 1px; height: 1px; }
  QStatusBar { border-top: 1px solid @border; }
  QStatusBar::item { border: none; }
  QTabBar::tab { background: transparent; color: @dimText; padding: 5px 8px; border-bottom: 2px solid transparent; }
  QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
  QTabBar::tab:hover, QTabBar::tab:focus { color: @text; }
  QTabBar::tab:selected:focus { background: @selection; }
  QToolButton:checked { background: @selection; }
  QTableView, QTreeView { background: @panel; outline: none; }
  QTableView, QTreeView, QScrollArea, #timeline { border: 1px solid transparent; }
  QTableView:focus, QTreeView:focus, QScrollArea:focus, #timeline:focus, QCheckBox::indicator:focus { border-color: @accent; }
  QHeaderView { background: @panel; }
  QHeaderView::section { background: @panel; color: @dimText; border: none; border-bottom: 1px solid @grid; padding: 4px 8px; }
  QScrollBar { background: transparent; border: none; }
  QScrollBar:vertical { width: 12px; }
  QScrollBar:horizontal { height: 12px; }
  QScrollBar::handle { background: @border; border-radius: 4px; margin: 2px; }
  QScrollBar::handle:vertical { min-height: 28px; }
  QScrollBar::handle:horizontal { min-width: 28px; }
  QScrollBar::handle:hover { background: @neutral; }
  QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
  QScrollBar::add-page, QScrollBar::sub-page, QAbstractScrollArea::corner { background: @panel; border: none; }
  QProgressBar { background: @border; border: none; border-radius: 3px; max-height: 6px; }
  QProgressBar::chunk { background: @accent; border-radius: 3px; }
  QToolTip { background: @field; color: @text; border: 1px solid @border; padding: 4px; }
)";

QPalette paletteOf(const Theme& theme) {
  QPalette palette{QColor(theme.panel), QColor(theme.panel)};
  for (const auto& [role, color] : std::initializer_list<std::pair<QPalette::ColorRole, QRgb>>{
           {QPalette::WindowText, theme.text},
           {QPalette::Text, theme.text},
           {QPalette::ButtonText, theme.text},
           {QPalette::HighlightedText, theme.text},
           {QPalette::ToolTipText, theme.text},
           {QPalette::Base, theme.field},
           {QPalette::ToolTipBase, theme.field},
           {QPalette::AlternateBase, theme.canvas},
           {QPalette::Highlight, theme.selection},
           {QPalette::Link, theme.accent},
           {QPalette::LinkVisited, theme.accent},
           {QPalette::PlaceholderText, theme.dimText},
           {QPalette::BrightText, theme.caution},
           {QPalette::Button, mix(theme.panel, theme.border, 0.4)}}) {
    palette.setColor(role, QColor(color));
  }
  for (const QPalette::ColorRole role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(QPalette::Disabled, role, QColor(theme.neutral));
  }
  return palette;
}

}  // namespace

const Theme& themeOf(ThemeId id) { return kThemes.at(static_cast<std::size_t>(id)); }

const Theme& currentTheme() {
  const bool isLight = QGuiApplication::palette().color(QPalette::Window).rgb() == themeOf(ThemeId::Light).panel;
  return themeOf(isLight ? ThemeId::Light : ThemeId::Dark);
}

void applyTheme(ThemeId id) {
  const Theme& theme = themeOf(id);
  if (qApp->styleSheet().isEmpty()) {
    QApplication::setStyle("Fusion");
    // The first style sheet brings back the system's own fonts for menus and lists, so it goes before ours.
    qApp->setStyleSheet(" ");
    QFont font = QApplication::font();
    if (QFontDatabase::hasFamily("Inter")) font.setFamily("Inter");
    font.setPixelSize(kFontPixels);
    // Ligatures would show a kernel's 128x64 as 128×64, and -> as an arrow.
    font.setStyleStrategy(QFont::PreferNoShaping);
    QApplication::setFont(font);
  }
  QApplication::setPalette(paletteOf(theme));
  QString sheet = kStyleSheet;
  for (const auto& [name, color] : std::initializer_list<std::pair<const char*, QRgb>>{{"@panel", theme.panel},
                                                                                       {"@field", theme.field},
                                                                                       {"@grid", theme.grid},
                                                                                       {"@border", theme.border},
                                                                                       {"@text", theme.text},
                                                                                       {"@dimText", theme.dimText},
                                                                                       {"@accent", theme.accent},
                                                                                       {"@selection", theme.selection},
                                                                                       {"@neutral", theme.neutral}}) {
    sheet.replace(name, QColor(color).name());
  }
  qApp->setStyleSheet(sheet);
}

QFont uiFont(int pixelsLarger, QFont::Weight weight) {
  QFont font = QApplication::font();
  font.setPixelSize(kFontPixels + pixelsLarger);
  font.setWeight(weight);
  return font;
}

QRgb mix(QRgb from, QRgb to, double share) {
  const auto weight = static_cast<int>(share * 256);
  const auto channel = [weight](int a, int b) { return a + (b - a) * weight / 256; };
  return qRgb(channel(qRed(from), qRed(to)), channel(qGreen(from), qGreen(to)), channel(qBlue(from), qBlue(to)));
}

}  // namespace warpline
