#include "app/gui/part_banner.h"

#include "app/gui/main_window.h"
#include "views/common/qt_text.h"

namespace warpline {

QWidget* makePartBanner(MainWindow& window) {
  QLabel* banner = makeLinkLabel();
  banner->setObjectName("part-banner");
  banner->setContentsMargins(12, 5, 12, 5);
  banner->setWordWrap(true);
  setTone(banner, Tone::Caution);
  QObject::connect(&window.session(), &Session::tracesChanged, banner, [&session = window.session(), banner] {
    QString part;
    for (const TraceId id : session.traces().ids()) {
      for (const Diagnostic& diagnostic : session.traces()[id].diagnostics()) {
        if (diagnostic.problem == Problem::PartialLoad)
          part = toQt(session.traces()[id].fullName(diagnostic.examples[0]));
      }
    }
    banner->setText("This is only a part of the trace: " + part.toHtmlEscaped() + ". &nbsp; " +
                    linkMarkup("all", "Load all of it"));
    if (session.traces().isPreview())
      banner->setText(
          "This is only the start of the trace, and its rows may end at different times. The rest is being read.");
    banner->setVisible(!part.isEmpty() || session.traces().isPreview());
  });
  QObject::connect(
      banner, &QLabel::linkActivated, &window, [&window] { window.loadAll(); }, Qt::QueuedConnection);
  return banner;
}

}  // namespace warpline
