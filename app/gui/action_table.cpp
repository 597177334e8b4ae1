#include <QDockWidget>

#include "app/gui/actions.h"
#include "app/gui/clipboard_actions.h"
#include "app/gui/command_palette.h"
#include "app/gui/dialogs.h"
#include "app/gui/editor_actions.h"
#include "app/gui/file_actions.h"
#include "app/gui/main_window.h"
#include "app/gui/manual.h"
#include "app/gui/shortcut_sheet.h"
#include "views/panel/event_panel.h"
#include "views/session/navigation.h"
#include "views/session/scoping.h"
#include "views/tables/bookmark_list.h"

namespace warpline {
namespace {

using W = MainWindow&;
using ActionList = std::vector<ActionInfo>;

constexpr double kPanShare = 0.15;
constexpr double kKeyNotches = 0.75;
constexpr int kHeightStep = 12;

template <typename Function, typename... Arguments>
auto onSession(Function function, Arguments... arguments) {
  return [=](W w) { return std::invoke(function, w.session(), arguments...); };
}

template <typename Function, typename... Arguments>
auto onRows(Function function, Arguments... arguments) {
  return [=](W w) { return std::invoke(function, w.session().rows(), arguments...); };
}

template <typename Function, typename... Arguments>
auto onCamera(Function function, Arguments... arguments) {
  return [=](W w) { return std::invoke(function, w.session().camera(), arguments...); };
}

auto pan(double direction) {
  return [=](W w) { w.session().camera().panBy(direction * kPanShare * w.session().viewport().width); };
}

auto focus(QLineEdit& (*inputOf)(W)) {
  return [=](W w) {
    inputOf(w).setFocus();
    inputOf(w).selectAll();
  };
}

auto resizeRow(int change) {
  return [=](W w) { w.session().rows().setHeight(w.session().rows().current()->height + change); };
}

void hideRow(W w) {
  w.session().rows().hide();
  Q_EMIT w.session().statusMessage("The row is hidden. U shows hidden rows again.");
}

void togglePath(W w) {
  Highlighter& highlighter = w.session().highlighter();
  highlighter.isPath() ? highlighter.clear() : highlighter.showPath(w.session().request());
}

bool hasSelection(W w) { return w.session().selection().has_value(); }
bool hasKernel(W w) { return w.session().selectedKernel().has_value(); }
bool hasRow(W w) {
  return w.session().rows().current() != nullptr && w.session().rows().current()->key.role < LineRole::Fold;
}
bool hasTable(W w) { return w.tables().currentPage() != nullptr; }

/// One of several values of a field of the color scheme.
template <typename T>
ActionInfo colorChoice(std::string_view menu, std::string_view id, std::string_view title, T ColorScheme::*field,
                       const T& value) {
  using enum Needs;
  const auto choose = [=](W w) {
    ColorScheme scheme = w.session().colors().scheme();
    scheme.*field = value;
    w.setColorScheme(scheme);
  };
  return {menu,    std::string(id), title, "",
          Nothing, choose,          {},    [=](W w) { return w.session().colors().scheme().*field == value; }};
}

ActionInfo scopeChoice(std::string_view menu, std::string_view id, std::string_view title, std::string_view keys,
                       ScopeMode mode) {
  using enum Needs;
  return {menu,  std::string(id),
          title, keys,
          Trace, [=](W w) { w.session().setScope(mode); },
          {},    [=](W w) { return w.session().scopeMode() == mode; }};
}

ActionInfo rulerChoice(std::string_view id, std::string_view title, std::string_view keys, RulerOrigin origin) {
  const auto isChosen = [=](W w) { return w.session().rulerOrigin() == origin; };
  // The key of a choice also takes it back.
  return {"View/Ruler",
          std::string(id),
          title,
          keys,
          Needs::Trace,
          [=](W w) { w.session().setRulerOrigin(isChosen(w) ? RulerOrigin::Trace : origin); },
          [=](W w) { return origin != RulerOrigin::Step || w.session().mayHaveSteps(); },
          isChosen};
}

ActionList tabActions() {
  ActionList actions;
  for (const TabInfo& tab : allTabs()) {
    actions.push_back({"Analyze/Tables", "tab-" + std::string(tab.id), tab.title, tab.keys, Needs::Content,
                       [&tab](W w) { w.showTable(tab.id); }, [&tab](W w) { return tab.isOfferedIn(w.session()); }});
  }
  return actions;
}

bool isComparing(W w) { return w.session().traces().isComparison(); }

ActionInfo sideChoice(std::string_view menu, std::string_view id, std::string_view title, Side side) {
  using enum Needs;
  return {menu,        std::string(id),
          title,       "",
          Content,     onSession(scopeToSide, side),
          isComparing, [=](W w) { return w.session().request().scope.side == side; }};
}

ActionInfo alignment(std::string_view id, std::string_view title, AlignAt where) {
  using enum Needs;
  return {"Analyze/Align the runs",          std::string(id), title, "", Content,
          [=](W w) { alignRuns(w, where); }, isComparing};
}

ActionInfo dockToggle(std::string_view menu, std::string_view id, std::string_view title,
                      QDockWidget& (MainWindow::*dock)() const) {
  using enum Needs;
  return {menu,  std::string(id),
          title, "",
          Trace, [=](W w) { w.showPanel((w.*dock)(), (w.*dock)().isHidden()); },
          {},    [=](W w) { return !(w.*dock)().isHidden(); }};
}

ActionList fileActions() {
  using enum Needs;
  return {
      {"File", "open", "Open…", "Ctrl+O", Nothing, askForTraces},
      {"File", "open-folder", "Open a folder of ranks…", "", Nothing, askForFolder},
      {"File", "open-on-host", "Open on another machine…", "", Nothing, askForHostPath},
      {"File", "open-part", "Open with options…", "", Nothing, askForPart},
      {"File", "open-sample", "Open the sample", "", Nothing, &MainWindow::openSample},
      {"File", "record", "Record…", "Ctrl+R", Nothing, askToRecord},
      {"File", "compare", "Compare with…", "Ctrl+D", Trace, askToCompare},
      {"File", "reload", "Reload", "F5", Trace, &MainWindow::reload},
      {"File", "close", "Close", "Ctrl+W", Trace, &MainWindow::closeTraces},
      {"-File", "share", "Share…", "Ctrl+Shift+E", Trace, askToShare, [](W w) { return !isComparing(w); }},
      {"File", "export", "Export…", "Ctrl+E", Trace, askToExport},
      {"-File", "choose-editor", "Choose your editor…", "", Nothing, askForEditor},
      {"File", "forget-folders", "Forget the located source folders", "", Nothing,
       [](W w) { w.panel().source().setFolders({}); }, [](W w) { return !w.panel().source().folders().isEmpty(); }},
      {"File", "locate-nsys", "Locate nsys…", "", Nothing, askForNsys},
      {"File", "reload-through-nsys", "Reload through nsys", "", Trace, &MainWindow::reloadThroughNsys},
      {"-File", "quit", "Quit", "Ctrl+Q", Nothing, &MainWindow::close},
  };
}

ActionList editActions() {
  using enum Needs;
  return {
      {"Edit", "search", "Search events", "Ctrl+F; /", Trace,
       focus([](W w) -> QLineEdit& { return w.search().input(); })},
      {"Edit", "next-match", "Next match", "F3", Trace, onSession(stepThroughMatches, Direction::Next)},
      {"Edit", "previous-match", "Previous match", "Shift+F3", Trace,
       onSession(stepThroughMatches, Direction::Previous)},
      {"Edit", "highlight", "Highlight all of this name", "*", Trace,
       [](W w) { w.session().highlighter().highlight(w.session().request(), {w.session().selection()->event}); },
       hasSelection},
      {"Edit", "clear", "Clear the selection or highlight", "Esc", Nothing, &MainWindow::escape},
      {"-Edit", "copy", "Copy the name or table rows", "Ctrl+C", Trace, copyWhatHasFocus},
      {"Edit", "copy-name", "Copy the full name", "", Trace, copyFullName, hasSelection},
      {"Edit", "copy-details", "Copy the details", "", Trace, copyDetails, hasSelection},
      {"Edit", "copy-ncu", "Copy the ncu command for this launch", "", Trace,
       [](W w) { copyToolCommand(w, Tool::NsightCompute); }, hasKernel},
      {"Edit", "copy-sanitizer", "Copy the compute-sanitizer command", "", Trace,
       [](W w) { copyToolCommand(w, Tool::ComputeSanitizer); }, hasKernel},
      {"Edit", "copy-gdb", "Copy the cuda-gdb command", "", Trace, [](W w) { copyToolCommand(w, Tool::CudaGdb); },
       hasKernel},
      {"-Edit", "bookmark", "Add a bookmark…", "B", Trace,
       [](W w) {
         Session& session = w.session();
         const bool isOnEvent = session.selection() && !session.timeSelection();
         editBookmark(session,
                      {.span = session.selectedSpan().value_or(session.viewport().visible()),
                       .trace = isOnEvent ? session.selection()->event.trace : TraceId{}},
                      &w);
       }},
  };
}

ActionList viewActions() {
  using enum Needs;
  return {
      {"View", "zoom-in", "Zoom in", "W; +; =", Trace, onCamera(&Camera::zoom, kKeyNotches)},
      {"View", "zoom-out", "Zoom out", "S; -", Trace, onCamera(&Camera::zoom, -kKeyNotches)},
      {"View", "fit", "Fit the selection", "F", Trace, onSession(fitSelection)},
      {"View", "fit-all", "Fit the whole trace", "Shift+F; 0", Trace,
       [](W w) { w.session().camera().fit(w.session().traces().extent()); }},
      {"View", "fit-busiest", "Fit the busiest stretch", "9", Trace,
       [](W w) { w.session().camera().fit(w.session().traces().busiest()); }},
      {"-View/Move", "pan-left", "Pan left", "A", Trace, pan(-1)},
      {"View/Move", "pan-right", "Pan right", "D", Trace, pan(1)},
      {"View/Move", "nudge-left", "Pan left a little", "Left", Timeline, pan(-0.5)},
      {"View/Move", "nudge-right", "Pan right a little", "Right", Timeline, pan(0.5)},
      {"View/Move", "row-up", "Row above", "Up", Timeline, onRows(&TimelineRows::moveCurrent, -1)},
      {"View/Move", "row-down", "Row below", "Down", Timeline, onRows(&TimelineRows::moveCurrent, 1)},
      {"View/Move", "first-row", "First row", "Home", Timeline,
       onRows(&TimelineRows::moveCurrent, std::numeric_limits<int>::min())},
      {"View/Move", "last-row", "Last row", "End", Timeline,
       onRows(&TimelineRows::moveCurrent, std::numeric_limits<int>::max())},
      rulerChoice("ruler-trace", "Count from the start of the trace", "", RulerOrigin::Trace),
      rulerChoice("ruler-selection", "Count from the selection", "Z", RulerOrigin::Selection),
      rulerChoice("ruler-step", "Count from the step", "Shift+Z", RulerOrigin::Step),
  };
}

ActionList colorFieldActions() {
  ActionList actions;
  for (const ColorChoice& choice : kFirstColorChoices) {
    ActionInfo action = colorChoice("View/Color", choice.id, choice.title, &ColorScheme::by, std::string(choice.field));
    if (choice.field == "range") {
      action.needs = Needs::Content;
      action.isEnabled = [](W w) { return hasEventsOn<RowKind::Ranges>(w.session().traces()); };
    }
    actions.push_back(std::move(action));
  }
  return actions;
}

ActionList appearanceActions() {
  using enum Needs;
  const auto toggleSafeColors = [](W w) {
    ColorScheme scheme = w.session().colors().scheme();
    scheme.isColorBlindSafe = !scheme.isColorBlindSafe;
    w.setColorScheme(scheme);
  };
  return {
      {"-View/Color",
       "color-blind",
       "Palette for color blindness",
       "",
       Nothing,
       toggleSafeColors,
       {},
       [](W w) { return w.session().colors().scheme().isColorBlindSafe; }},
      {"View/Color", "color-kernel", "Choose this kernel's color…", "", Trace, askForKernelColor, hasKernel},
      {"View/Color", "color-reset", "Reset this kernel's color", "", Trace, resetKernelColor, hasChosenColor},
      colorChoice("View/Theme", "theme-dark", "Dark", &ColorScheme::theme, ThemeId::Dark),
      colorChoice("View/Theme", "theme-light", "Light", &ColorScheme::theme, ThemeId::Light),
      {"-View",
       "timeline-alone",
       "Only the timeline",
       "F11",
       Trace,
       [](W w) { w.setTimelineAlone(!w.isTimelineAlone()); },
       {},
       &MainWindow::isTimelineAlone},
      dockToggle("View", "dock-event", "Selection panel", &MainWindow::eventDock),
      dockToggle("View", "dock-tables", "Tables", &MainWindow::tablesDock),
      {"View", "reset-docks", "Put the panels back", "", Trace, &MainWindow::resetDocks},
      {"View", "next-pane", "Focus the next pane", "F6", Trace, &MainWindow::focusNextPane},
  };
}

ActionList rowActions() {
  using enum Needs;
  const auto unfolding = [](std::string_view menu, std::string_view id, std::string_view title, std::string_view keys,
                            Unfolding how) {
    return ActionInfo{menu,
                      std::string(id),
                      title,
                      keys,
                      Trace,
                      onRows(&TimelineRows::unfold, how),
                      onRows(&TimelineRows::canUnfold, how)};
  };
  const auto isByKernel = [](W w) {
    const std::optional<RowRef> context = w.session().rows().currentContext();
    return context && w.session().rows().choices().byKernel.contains(*context);
  };
  const auto hasHidden = [](W w) { return w.session().rows().choices().hidesRows(); };
  return {
      {"Rows", "filter-rows", "Filter rows", "Ctrl+L", Trace, focus([](W w) -> QLineEdit& { return w.rowFilter(); })},
      {"Rows", "toggle-row", "Open or close", "Space; Return", Timeline, onRows(&TimelineRows::activate)},
      {"Rows", "by-kernel", "Expand the context by kernel", "K", Trace, onRows(&TimelineRows::toggleByKernel),
       [](W w) { return w.session().rows().currentContext().has_value(); }, isByKernel},
      unfolding("-Rows", "show-more", "Show more", "", Unfolding::More),
      unfolding("Rows", "show-all", "Show all", "", Unfolding::All),
      unfolding("Rows", "show-less", "Show less", "", Unfolding::Less),
      {"-Rows", "hide", "Hide the row", "H", Trace, hideRow, hasRow},
      {"Rows", "hide-others", "Hide all others", "Shift+H", Trace, onRows(&TimelineRows::hideOthers), hasRow},
      {"Rows", "show-hidden", "Show hidden rows", "U", Trace, onRows(&TimelineRows::showHidden), hasHidden},
      {"-Rows", "pin", "Pin to the top", "P", Trace, onRows(&TimelineRows::togglePin), hasRow,
       onRows(&TimelineRows::isPinned)},
      {"Rows", "move-up", "Move up", "Ctrl+Up", Timeline, onRows(&TimelineRows::moveBy, -1), hasRow},
      {"Rows", "move-down", "Move down", "Ctrl+Down", Timeline, onRows(&TimelineRows::moveBy, 1), hasRow},
      {"Rows", "taller", "Make taller", "Shift+Down", Timeline, resizeRow(kHeightStep), hasRow},
      {"Rows", "shorter", "Make shorter", "Shift+Up", Timeline, resizeRow(-kHeightStep), hasRow},
      {"-Rows", "reset-rows", "Put all rows back", "", Trace, onRows(&TimelineRows::restoreDefaults)},
  };
}

ActionList goActions() {
  using enum Needs;
  return {
      {"Go", "back", "Back", "Alt+Left; Ctrl+Z; Backspace", Trace, onCamera(&Camera::goBack),
       onCamera(&Camera::canGoBack)},
      {"Go", "forward", "Forward", "Alt+Right; Ctrl+Shift+Z; Shift+Backspace", Trace, onCamera(&Camera::goForward),
       onCamera(&Camera::canGoForward)},
      {"Go", "go-to-time", "To a time or stretch…", "Ctrl+G", Trace, askForTime},
      {"-Go", "next-event", "Next event on the row", ".", Trace, onSession(stepOnRow, Direction::Next)},
      {"Go", "previous-event", "Previous event on the row", ",", Trace, onSession(stepOnRow, Direction::Previous)},
      {"Go", "next-launch", "Next launch of this kernel", "]; N", Trace,
       onSession(stepThroughLaunches, Direction::Next)},
      {"Go", "previous-launch", "Previous launch of this kernel", "[; Shift+N", Trace,
       onSession(stepThroughLaunches, Direction::Previous)},
      {"Go", "slowest-launch", "Slowest launch of this kernel", "M", Trace, onSession(goToSlowestLaunch), hasKernel},
      {"-Go", "partner", "Launch call, or what it launched", "L", Trace, onSession(goToPartner)},
      {"Go", "enclosing", "Operator or range that led to it", "O", Trace, onSession(goToEnclosing)},
      {"Go", "source", "Its line, in your editor", "E", Trace, [](W w) { w.panel().source().openInEditor(); },
       hasSelection},
      {"Go", "hot-lines", "The kernel's source, with its hot lines", "Shift+E", Trace,
       [](W w) { w.panel().hotLines().showSource(); }, hasSelection},
      {"-Go", "next-bookmark", "Next bookmark", "J", Trace, onSession(stepThroughBookmarks, Direction::Next)},
      {"Go", "previous-bookmark", "Previous bookmark", "Shift+J", Trace,
       onSession(stepThroughBookmarks, Direction::Previous)},
  };
}

ActionList analyzeActions() {
  using enum Needs;
  const auto isRowInScope = [](W w) {
    return canScopeToRow(w.session()) &&
           std::ranges::count(w.session().request().scope.rows, w.session().rows().current()->key.row) > 0;
  };
  return {
      {"-Analyze/Tables", "filter-table", "Filter the table", "Ctrl+Shift+F", Trace,
       focus([](W w) -> QLineEdit& { return w.tables().filter(); }), hasTable},
      {"Analyze/Tables", "save-csv", "Save the table as CSV…", "Ctrl+S", Trace,
       [](W w) { w.tables().currentPage()->saveAsCsv(); }, hasTable},
      scopeChoice("-Analyze", "scope-whole", "Statistics of the whole trace", "Shift+R", ScopeMode::WholeTrace),
      scopeChoice("Analyze", "scope-visible", "Statistics of what is visible", "V", ScopeMode::Visible),
      scopeChoice("Analyze", "scope-selection", "Statistics of the selected time", "T", ScopeMode::Selection),
      {"Analyze",
       "scope-range",
       "Statistics of the selected range",
       "R",
       Trace,
       onSession(scopeToSelectedRange),
       {},
       [](W w) { return w.session().scopeMode() == ScopeMode::Range; }},
      scopeChoice("Analyze", "scope-steady", "Statistics of the steady steps", "Shift+W", ScopeMode::SteadySteps),
      {"Analyze", "steps-automatic", "Find the steps automatically", "", Trace,
       [](W w) { w.session().chooseSteps({}); }, [](W w) { return w.session().request().scope.steps != StepChoice(); }},
      {"Analyze", "scope-row", "Statistics of this row", "C", Trace, onSession(toggleRowInScope),
       onSession(canScopeToRow), isRowInScope},
      {"Analyze", "scope-events", "Statistics of the selected events", "", Trace, onSession(scopeToSelectedEvents),
       hasSelection},
      {"Analyze", "scope-exclude", "Exclude this row from the scope", "Shift+C", Trace, onSession(toggleRowExcluded),
       onSession(canScopeToRow),
       [](W w) {
         return canScopeToRow(w.session()) &&
                std::ranges::count(w.session().request().scope.excludedRows, w.session().rows().current()->key.row) > 0;
       }},
      {"Analyze", "scope-include", "Include all rows again", "", Trace, [](W w) { w.session().excludeRows({}); },
       [](W w) { return !w.session().request().scope.excludedRows.empty(); }},
      sideChoice("-Analyze", "scope-before", "Statistics of the run before", Side::Before),
      sideChoice("Analyze", "scope-after", "Statistics of the run after", Side::After),
      alignment("align-start", "At the start", AlignAt::Start),
      alignment("align-steps", "At the steps", AlignAt::Steps),
      alignment("align-range", "At the selected range", AlignAt::Range),
      {"-Analyze",
       "path",
       "Draw the critical path",
       "X",
       Trace,
       togglePath,
       {},
       [](W w) { return w.session().highlighter().isPath(); }},
      {"Analyze", "calculator", "Occupancy calculator", "Ctrl+Shift+O", Nothing, showCalculator},
  };
}

ActionList helpActions() {
  using enum Needs;
  return {
      {"Help", "manual", "Manual", "F1", Nothing, showManualForFocus},
      {"Help", "tutorial", "Tutorial", "", Nothing, [](W w) { showManual(w, "tutorial.md"); }},
      {"Help", "palette", "Find a command…", "Ctrl+K", Nothing, showCommandPalette},
      {"Help", "shortcuts", "Keyboard and mouse", "?", Nothing, showShortcutSheet},
      {"-Help", "about", "About Warpline", "", Nothing, showAbout},
  };
}

}  // namespace

const std::vector<ActionInfo>& actionTable() {
  static const ActionList kTable = [] {
    ActionList all;
    for (const auto part : {fileActions, editActions, viewActions, colorFieldActions, appearanceActions, rowActions,
                            goActions, tabActions, analyzeActions, helpActions}) {
      std::ranges::move(part(), std::back_inserter(all));
    }
    return all;
  }();
  return kTable;
}

}  // namespace warpline
