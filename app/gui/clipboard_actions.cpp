#include "app/gui/clipboard_actions.h"

#include <QApplication>
#include <QClipboard>

#include "app/gui/main_window.h"
#include "timeline/base/text.h"
#include "timeline/platform/process.h"
#include "views/common/qt_text.h"

namespace warpline {
namespace {

void copy(MainWindow& window, const QString& text, const QString& message) {
  QApplication::clipboard()->setText(text);
  Q_EMIT window.session().statusMessage(message);
}

}  // namespace

void copyWhatHasFocus(MainWindow& window) {
  TablePage* page = window.tables().currentPage();
  if (page != nullptr && page->view().hasFocus()) return page->copySelectedRows();
  const auto* label = qobject_cast<QLabel*>(QApplication::focusWidget());
  if (label != nullptr && label->hasSelectedText()) return copy(window, label->selectedText(), "Copied the text.");
  if (window.session().selection()) copyFullName(window);
}

void copyFullName(MainWindow& window) {
  const TraceSet& traces = window.session().traces();
  copy(window, toQt(traces.fullName(traces.nameOf(window.session().selection()->event))), "Copied the full name.");
}

void copyDetails(MainWindow& window) {
  const TraceSet& traces = window.session().traces();
  const EventRef event = window.session().selection()->event;
  std::string text = std::string(traces.fullName(traces.nameOf(event))) + "\n";
  for (const Fact& fact : factsOf(window.session().request(), event)) text += fact.label + "\t" + fact.value + "\n";
  copy(window, toQt(text), "Copied the details.");
}

void copyToolCommand(MainWindow& window, Tool tool) {
  window.actionTask().start(
      [traces = window.session().request().traces, kernel = window.session().selection()->event, tool](const Job& job) {
        std::vector<std::string> words = toolCommand((*traces)[kernel.trace], kernel.event, tool, job);
        std::ranges::transform(words, words.begin(), shellQuoted);
        return toQt(joined(words, " "));
      },
      [&window](const QString& command) {
        copy(window, command, "Copied. Add your program's arguments to: " + command);
      });
}

}  // namespace warpline
