#include "views/common/field_menu.h"

#include "timeline/base/text.h"
#include "timeline/table/field_catalog.h"
#include "views/common/qt_text.h"

namespace warpline {

namespace {

/// Judged by one launch of each kernel, which is quick. What may differ between any two launches counts as filled.
bool isFilled(const ReportRequest& request, const EventField& field) {
  if (field.dependsOn == DependsOn::Event || field.dependsOn == DependsOn::Attribute) return true;
  return std::ranges::any_of(request.traces->ids(), [&](TraceId id) {
    return std::ranges::any_of((*request.traces)[id].kernels(), [&](const KernelRecord& kernel) {
      return field.of({request, {id, kernel.medianEvent}}) != Value();
    });
  });
}

}  // namespace

void addKernelFields(QMenu& menu, const ReportRequest& request, std::string_view current,
                     const std::function<void(const std::string&)>& choose, std::span<const std::string_view> leftOut) {
  qDeleteAll(menu.findChildren<QMenu*>(QString(), Qt::FindDirectChildrenOnly));
  // What few will want waits in a submenu, so that the trace's own arguments are in sight.
  auto* more = new QMenu("Other fields", &menu);

  bool hasArguments = false;
  for (const EventField* field : FieldCatalog::of(*request.traces).columnsFor({EventKind::Kernel})) {
    if (std::ranges::count(leftOut, field->info.key) > 0 || !isFilled(request, *field)) continue;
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
