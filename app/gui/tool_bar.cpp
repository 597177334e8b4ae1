#include "app/gui/tool_bar.h"

#include <QBoxLayout>
#include <QMenu>
#include <QToolButton>

#include "app/gui/main_window.h"
#include "timeline/base/text.h"
#include "views/common/field_menu.h"
#include "views/common/qt_text.h"
#include "views/theme/icons.h"
#include "views/theme/small_parts.h"
#include "views/timeline/legend.h"

namespace warpline {
namespace {

void setUpRowFilter(QLineEdit& input, TimelineRows& rows) {
  input.setObjectName("row-filter");
  input.setAccessibleName("Filter rows and threads");
  input.setPlaceholderText("Filter rows and threads");
  input.setClearButtonEnabled(true);
  input.setFixedWidth(172);
  QObject::connect(&input, &QLineEdit::textChanged, &rows, &TimelineRows::setFilter);
  QObject::connect(&rows, &TimelineRows::filterChanged, &input, [&input, &rows] {
    if (input.text() != rows.filter()) input.setText(rows.filter());
  });
}

QToolButton* makeColorButton(MainWindow& window) {
  Session& session = window.session();
  QMenu* menu = window.actions().menu("View/Color");
  auto* fields = new QMenu("More", &window);
  fields->setObjectName("color-fields");
  menu->insertMenu(menu->actions().at(kFirstColorChoices.size()), fields);
  QObject::connect(fields, &QMenu::aboutToShow, &window, [&window, &session, fields] {
    fields->clear();
    const auto choose = [&window, &session](const std::string& key) {
      ColorScheme scheme = session.colors().scheme();
      scheme.by = key;
      window.setColorScheme(scheme);
    };
    std::vector<std::string_view> offeredFirst{"short_name"};
    std::ranges::transform(kFirstColorChoices, std::back_inserter(offeredFirst), &ColorChoice::field);
    addKernelFields(*fields, session.request(), session.colors().scheme().by, choose, offeredFirst);
  });
  auto* button = new QToolButton;
  button->setObjectName("color");
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  QObject::connect(&session, &Session::colorsChanged, button, [&session, button] {
    const EventField* field = session.colors().field();
    button->setText(
        plainMenuText(toQt("Color: " + (field == nullptr ? "Name" : oneLine(field->info.title, 20)) + " ▾")));
  });
  return button;
}

}  // namespace

QToolBar* makeToolBar(MainWindow& window) {
  QToolBar* bar = window.addToolBar("Tools");
  bar->setObjectName("tools");
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  const auto addCommands = [&](std::initializer_list<std::pair<std::string_view, Icon>> commands) {
    for (const auto& [id, icon] : commands) {
      QAction* action = window.actions()[id];
      action->setIcon(iconOf(icon));
      action->setIconVisibleInMenu(false);
      action->setToolTip(
          action->text().remove("…") +
          (action->shortcut().isEmpty() ? "" : " (" + action->shortcut().toString(QKeySequence::NativeText) + ")"));
      bar->addAction(action);
    }
    bar->addSeparator();
  };
  addCommands({{"open", Icon::Open}, {"record", Icon::Record}, {"share", Icon::Share}, {"manual", Icon::Help}});
  addCommands({{"back", Icon::Back},
               {"forward", Icon::Forward},
               {"zoom-in", Icon::ZoomIn},
               {"zoom-out", Icon::ZoomOut},
               {"fit-all", Icon::FitAll},
               {"path", Icon::CriticalPath},
               {"bookmark", Icon::Bookmark}});
  setUpRowFilter(window.rowFilter(), window.session().rows());
  bar->addWidget(&window.rowFilter());
  bar->addWidget(&window.search());
  bar->addWidget(makeColorButton(window));
  bar->addWidget(new Legend(window.session()));
  return bar;
}

void setPanelTitle(QDockWidget& dock, QWidget* title) {
  auto* bar = new QWidget;
  bar->setCursor(Qt::OpenHandCursor);
  auto* close = new QToolButton;
  close->setObjectName("close-panel");
  close->setIcon(iconOf(Icon::Close));
  close->setIconSize({12, 12});
  close->setAccessibleName("Close this panel");
  close->setToolTip("Close this panel. The View menu brings it back.");
  close->setFocusPolicy(Qt::NoFocus);
  QObject::connect(close, &QToolButton::clicked, &dock, &QWidget::hide);
  auto* line = new QHBoxLayout(bar);
  line->setContentsMargins(6, 0, 2, 0);
  line->addWidget(title, 1);
  line->addWidget(close);
  close->setCursor(Qt::ArrowCursor);
  dock.setTitleBarWidget(bar);
}

void setPanelTitle(QDockWidget& dock, const QString& title) {
  QLabel* label = makeHeading(title);
  label->setObjectName("panel-title");
  label->setToolTip("Drag to move this panel");
  label->setContentsMargins(6, 4, 0, 0);
  setTone(label, Tone::Dim);
  setPanelTitle(dock, label);
}

}  // namespace warpline
