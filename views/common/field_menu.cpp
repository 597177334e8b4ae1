#include "views/common/field_menu.h"

#include "timeline/base/text.h"
#include "timeline/table/field_catalog.h"
#include "views/common/qt_text.h"

namespace warpline {

void addKernelFields(QMenu& menu, const TraceSet& traces, std::string_view current,
                     const std::function<void(const std::string&)>& choose) {
  qDeleteAll(menu.findChildren<QMenu*>(QString(), Qt::FindDirectChildrenOnly));
  // What few will want waits in a submenu, so that the trace's own arguments are in sight.
  auto* more = new QMenu("More fields", &menu);

  bool hasArguments = false;
  for (const EventField* field : FieldCatalog::of(traces).columnsFor({EventKind::Kernel})) {
    const bool isArgument = field->dependsOn == DependsOn::Attribute;
    const bool isCommon = field->info.shown == Shown::Everywhere || field->info.shown == Shown::ForPeople;
    if (isArgument && !std::exchange(hasArguments, true)) menu.addSeparator();
    QAction* action =
        (isArgument || isCommon ? &menu : more)->addAction(plainMenuText(toQt(oneLine(field->info.title, 60))));
    action->setCheckable(true);
    action->setChecked(field->info.key == current);
    QObject::connect(action, &QAction::triggered, action,
                     [choose, key = std::string(field->info.key)] { choose(key); });
  }
  menu.addSeparator();
  menu.addMenu(more);
}

}  // namespace warpline
