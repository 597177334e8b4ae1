#include "views/what_if/what_if_menu.h"

#include "timeline/analysis/replay/change.h"
#include "views/common/qt_text.h"

namespace warpline {

void addWhatIfMenu(QMenu& menu, Session& session, EventRef event) {
  const Changes offered = changesFor(session.traces(), event);
  if (offered.empty()) return;
  QMenu* choices = menu.addMenu("What if");
  for (const Change& change : offered) {
    QObject::connect(
        choices->addAction(plainMenuText(toQt(change.describe()))), &QAction::triggered, &session, [&session, change] {
          Changes changes = session.changes();
          std::erase_if(changes,
                        [&](const Change& other) { return other.kind == change.kind && other.names == change.names; });
          changes.push_back(change);
          session.showPrediction(std::move(changes));
        });
  }
  menu.addSeparator();
}

}  // namespace warpline
