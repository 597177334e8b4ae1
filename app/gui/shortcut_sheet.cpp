#include "app/gui/shortcut_sheet.h"

#include <QDialog>
#include <QTextBrowser>
#include <QVBoxLayout>

#include <utility>

#include "app/gui/main_window.h"

namespace warpline {

void showShortcutSheet(MainWindow& window) {
  const QString dim = QColor(currentTheme().dimText).name();
  const auto heading = [](const QString& title) {
    return "<tr><td colspan=2 style='padding-top:10px'><b>" + title + "</b></td></tr>";
  };
  const auto row = [&](const QString& what, const QString& how) {
    return "<tr><td style='color:" + dim + "'>" + what.toHtmlEscaped() + "</td><td align=right>" + how.toHtmlEscaped() +
           "</td></tr>";
  };
  QStringList sections{heading("Mouse")};
  for (const auto& [what, how] : kMouseHelp) sections.back() += row(what, how);
  QString menu;
  for (const Actions::Entry& entry : window.actions().entries()) {
    if (entry.action->shortcuts().isEmpty()) continue;
    if (const QString top = entry.place.section(' ', 0, 0); std::exchange(menu, top) != top) sections << heading(top);
    sections.back() += row(entry.action->text(), keysOf(*entry.action));
  }
  constexpr int kRowsPerColumn = 28;
  QStringList columns;
  for (const QString& section : sections) {
    if (columns.isEmpty() || (columns.back() + section).count("<tr>") > kRowsPerColumn) columns << QString();
    columns.back() += section;
  }
  QString html = "<table width=100% cellpadding=12><tr>";
  for (const QString& column : columns) html += "<td><table width=100% cellspacing=1>" + column + "</table></td>";
  auto* text = new QTextBrowser;
  text->setFrameShape(QFrame::NoFrame);
  text->setFont(uiFont(-1));
  text->setHtml(html + "</tr></table>");
  auto* sheet = new QDialog(&window);
  sheet->setObjectName("shortcut-sheet");
  sheet->setAttribute(Qt::WA_DeleteOnClose);
  sheet->setWindowTitle("Keyboard and mouse");
  auto* layout = new QVBoxLayout(sheet);
  layout->setContentsMargins({});
  layout->addWidget(text);
  sheet->resize(1180, 660);
  sheet->show();
}

}  // namespace warpline
