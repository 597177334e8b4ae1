#include "app/gui/actions.h"

#include <QMenuBar>

#include "app/gui/main_window.h"
#include "views/common/qt_text.h"

namespace warpline {

Actions::Actions(MainWindow& window) : window_(window) {
  for (const ActionInfo& info : actionTable()) {
    const bool startsGroup = info.menu.starts_with('-');
    const QString path = toQt(info.menu.substr(startsGroup ? 1 : 0));
    if (startsGroup) menu(menus_.contains(path) ? path : path.section('/', 0, 0))->addSeparator();
    auto* action = new QAction(toQt(info.title), this);
    action->setObjectName(toQt(info.id));
    if (!info.keys.empty()) action->setShortcuts(QKeySequence::listFromString(toQt(info.keys)));
    action->setShortcutVisibleInContextMenu(true);
    action->setCheckable(info.isChecked != nullptr);
    if (info.needs == Needs::Timeline) action->setShortcutContext(Qt::WidgetShortcut);
    (info.needs == Needs::Timeline ? static_cast<QWidget&>(window.timeline()) : window).addAction(action);
    menu(path)->addAction(action);
    connect(action, &QAction::triggered, this, [this, &info] {
      info.run(window_);
      refresh();
    });
    entries_.push_back({&info, action, QString(path).replace("/", " › ")});
  }
  Session& session = window.session();
  for (const auto signal : {&Session::selectionChanged, &Session::timeSelectionChanged, &Session::requestChanged,
                            &Session::stepsFound, &Session::colorsChanged}) {
    connect(&session, signal, this, &Actions::refresh);
  }
  connect(&window.tables(), &TablesPanel::tabChanged, this, &Actions::refresh);
  connect(&session.rows(), &TimelineRows::changed, this, &Actions::refresh);
  connect(&session.rows(), &TimelineRows::currentChanged, this, &Actions::refresh);
  connect(&session.camera(), &Camera::changed, this, [this] {
    (*this)["back"]->setEnabled(window_.session().camera().canGoBack());
    (*this)["forward"]->setEnabled(window_.session().camera().canGoForward());
  });
}

QMenu* Actions::menu(const QString& path) {
  if (const auto found = menus_.find(path); found != menus_.end()) return found->second;
  QMenu* made = path.contains('/') ? menu(path.section('/', 0, 0))->addMenu(path.section('/', 1))
                                   : window_.menuBar()->addMenu("&" + path);
  connect(made, &QMenu::aboutToShow, this, &Actions::refresh);
  return menus_[path] = made;
}

QAction* Actions::operator[](std::string_view id) const {
  const auto found =
      std::ranges::find(entries_, id, [](const Entry& entry) { return std::string_view(entry.info->id); });
  if (found == entries_.end()) throw std::logic_error("there is no action " + std::string(id));
  return found->action;
}

void Actions::fill(QMenu& menu, const QString& ids, bool onlyEnabled) const {
  for (const QString& id : ids.split(' ')) {
    if (id == "-") {
      menu.addSeparator();
    } else if (QAction* action = (*this)[id.toStdString()]; action->isEnabled() || !onlyEnabled) {
      menu.addAction(action);
    }
  }
}

void Actions::refresh() {
  for (const auto& [info, action, place] : entries_) {
    // A preview is only for looking around.
    const bool onlyMoves =
        place.startsWith("View") || place == "Rows" || (place == "Go" && info->id != "slowest-launch");
    const bool hasWhatItNeeds = info->needs == Needs::Nothing ||
                                (window_.isShowingTraces() && (onlyMoves || !window_.session().traces().isPreview()));
    const bool isEnabled = hasWhatItNeeds && (!info->isEnabled || info->isEnabled(window_));
    action->setVisible(isEnabled || info->needs != Needs::Content);
    action->setEnabled(isEnabled);
    if (info->isChecked) action->setChecked(info->isChecked(window_));
  }
  for (const auto& [path, submenu] : menus_) {
    if (path.contains('/')) submenu->menuAction()->setVisible(!submenu->isEmpty());
  }
}

QString keysOf(const QAction& action) {
  QStringList keys;
  for (const QKeySequence& key : action.shortcuts()) keys << key.toString(QKeySequence::NativeText);
  return keys.join("  or  ");
}

}  // namespace warpline
