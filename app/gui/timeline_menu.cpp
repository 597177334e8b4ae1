#include "app/gui/timeline_menu.h"

#include "app/gui/main_window.h"
#include "timeline/base/text.h"
#include "timeline/query/range_families.h"
#include "views/common/qt_text.h"
#include "views/panel/event_panel.h"
#include "views/session/navigation.h"
#include "views/what_if/what_if_menu.h"

namespace warpline {
namespace {

void addRangeScopes(Session& session, QMenu& menu) {
  const EventRef picked = session.selection()->event;
  std::vector<EventRef> ranges = chainOf(session, picked);
  std::erase_if(ranges, [&](EventRef link) { return !isRange(session.traces().kindOf(link)); });
  constexpr std::size_t kMostOffered = 4;
  ranges.resize(std::min(ranges.size(), kMostOffered));
  const EventKind kind = session.traces().kindOf(picked);
  if (isHostSpan(kind)) ranges.insert(ranges.begin(), picked);
  for (const EventRef range : ranges) {
    const SharedName name = session.traces().nameOf(range);
    const QString title = plainMenuText(toQt(oneLine(session.traces().shortName(name), 40)));
    const auto add = [&](const QString& text, const Scope& scope) {
      QObject::connect(menu.addAction(text), &QAction::triggered, &session,
                       [&session, scope] { session.setScope(ScopeMode::Range, scope); });
    };
    add("Statistics of this “" + title + "”", {.range = range});
    if (range == picked && kind != EventKind::PythonFrame)
      add("Statistics of every “" + title + "”", {.rangeName = std::string(session.traces().fullName(name))});
  }
}

void addStepChoice(Session& session, QMenu& menu) {
  const EventRef picked = session.selection()->event;
  const Trace& trace = session.traces()[picked.trace];
  const EventKind kind = trace.kindOf(picked.event);
  if (kind != EventKind::Kernel && !isHostSpan(kind)) return;
  const NameId name = trace.nameOf(picked.event);
  const std::string title(kind == EventKind::Kernel ? trace.shortName(name) : RangeFamilies::of(trace).title(name));
  const QString text = (kind == EventKind::Kernel ? "A step begins with each “" : "A step is each “") +
                       plainMenuText(toQt(oneLine(title, 40))) + "”";
  QObject::connect(menu.addAction(text), &QAction::triggered, &session,
                   [&session, title] { session.chooseSteps({.name = title}); });
}

}  // namespace

void showTimelineMenu(MainWindow& window, QPoint position, bool isOnEvent) {
  if (window.session().traces().isPreview()) return;
  auto* menu = new QMenu(&window);
  menu->setObjectName("timeline-menu");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  Session& session = window.session();
  Actions& actions = window.actions();
  actions.refresh();
  if (isOnEvent) addWhatIfMenu(*menu, session, session.selection()->event);
  if (session.timeSelection()) actions.fill(*menu, "scope-selection");
  if (!session.alsoSelected().empty()) actions.fill(*menu, "scope-events");
  if (isOnEvent) addRangeScopes(session, *menu);
  if (session.scopeMode() != ScopeMode::SteadySteps) actions.fill(*menu, "scope-steady");
  if (!session.request().scope.isWhole()) actions.fill(*menu, "scope-whole");
  if (isOnEvent) addStepChoice(session, *menu);
  actions.fill(*menu, "steps-automatic", true);
  if (isOnEvent || session.timeSelection()) actions.fill(*menu, "- fit bookmark ruler-selection");
  if (isOnEvent) {
    const EventRef event = session.selection()->event;
    if (!partnersOf(session.traces()[event.trace], event.event, 1).empty()) actions.fill(*menu, "partner");
    if (!chainOf(session, event).empty()) actions.fill(*menu, "enclosing");
    if (!window.panel().source().isHidden()) actions.fill(*menu, "source");
    actions.fill(*menu, "slowest-launch highlight color-kernel color-reset - copy-name copy-ncu", true);
  }
  actions.fill(*menu,
               "- show-more show-all show-less - scope-row scope-exclude by-kernel pin hide hide-others show-hidden",
               true);
  if (menu->isEmpty()) actions.fill(*menu, "fit-all - ruler-trace ruler-selection ruler-step");
  menu->popup(position);
}

}  // namespace warpline
