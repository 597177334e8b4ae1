#include "views/what_if/what_if_menu.h"

#include "timeline/analysis/replay/change.h"
#include "views/common/qt_text.h"

namespace warpline {

void addWhatIfMenu(QMenu& menu, Session& session, EventRef event) {
  const Changes offered = changesFor(session.traces(), event);
  if (offered.empty()) return;
  QMenu* choices = menu.addMenu("What if");
  for (const Change& change : offered) {
    QObject::connect(choices->addAction(plainMenuText(toQt(change.describe()))), &QAction::triggered, &session,
                     [&session, change] { session.tryChanges({change}); });
  }
  menu.addSeparator();
}

}  // namespace warpline
