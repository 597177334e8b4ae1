#include "app/gui/main_window.h"

#include <QApplication>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>
#include <QStatusBar>
#include <QToolBar>
#include <QVBoxLayout>

#include "app/files/open_run.h"
#include "app/gui/dialogs.h"
#include "app/gui/editor_actions.h"
#include "app/gui/file_actions.h"
#include "app/gui/part_banner.h"
#include "app/gui/preview.h"
#include "app/gui/status_line.h"
#include "app/gui/timeline_menu.h"
#include "app/gui/tool_bar.h"
#include "app/gui/trace_paths.h"
#include "timeline/analysis/summary/run_overview.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"
#include "views/common/qt_text.h"
#include "views/session/carried_view.h"
#include "views/session/navigation.h"
#include "views/tables/compare_page.h"
#include "views/tables/verdict_line.h"
#include "views/timeline/overview_strip.h"

namespace warpline {
namespace {

QString nameOf(const QStringList& paths) {
  return (isOnHost(paths.value(0)) ? paths.value(0) : QFileInfo(paths.value(0)).fileName()) +
         (paths.size() > 1 ? QString(" and %1 more").arg(paths.size() - 1) : QString());
}

std::vector<Path> absolutePaths(const QStringList& paths) {
  std::vector<Path> files;
  for (const QString& path : paths) files.push_back(toPath(fullNameOf(path)));
  return files;
}

QStringList localFiles(const QMimeData& data) {
  QStringList files;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) files << url.toLocalFile();
  }
  return files;
}

}  // namespace

MainWindow::MainWindow(Persistence persistence)
    : preferences_(persistence),
      loading_(session_.background(), Urgency::Awaited),
      actionTask_(session_.background()),
      exporting_(session_.background()),
      pages_(new QStackedWidget),
      start_(new StartPage(loading_)),
      timeline_(new TimelineView(session_)),
      tables_(new TablesPanel(session_)),
      panel_(new EventPanel(session_)),
      search_(new SearchBox(session_)),
      rowFilter_(new QLineEdit),
      preview_(new Preview(session_, loading_, tables_)),
      eventDock_(makeDock("Event", panel_)),
      tablesDock_(makeDock("Tables", preview_)) {
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  pages_->addWidget(start_);
  pages_->addWidget(makeTimelinePage());
  setCentralWidget(pages_);
  actions_.emplace(*this);
  actions_->fill(panel_->menu(), "copy-name copy-details - copy-ncu copy-sanitizer copy-gdb");
  actions_->fill(tables_->scopeMenu(),
                 "scope-whole scope-steady scope-visible scope-selection scope-range scope-events scope-row - "
                 "scope-exclude scope-include - scope-before scope-after");
  makeRecentMenu();
  toolBar_ = makeToolBar(*this);
  setPanelTitle(*eventDock_, "Selection");
  setPanelTitle(*tablesDock_, tables_->header());
  setStatusBar(makeStatusLine(*this));

  const auto report = [this](const QString& message) { showMessage(*this, message); };
  if (persistence == Persistence::On) connect(&keeper_.emplace(session_), &StateKeeper::failed, this, report);
  connect(&session_.background(), &Background::failed, this, &MainWindow::showPage);
  connect(&session_.background(), &Background::failed, this, report);
  connect(&session_.background(), &Background::cacheDamaged, this, &MainWindow::rebuildDamagedCache,
          Qt::QueuedConnection);
  connect(timeline_, &TimelineView::menuWanted, this,
          [this](QPoint position, bool isOnEvent) { showTimelineMenu(*this, position, isOnEvent); });
  connect(tables_->findChild<ComparePage*>(), &ComparePage::alignmentWanted, this,
          [this](AlignAt where) { alignRuns(*this, where); });
  connect(&session_, &Session::predictionWanted, this, [this] { showTable(kWhatIfTab); });
  connect(&panel_->source(), &SourceSection::editorWanted, this,
          [this](const QString& file, int line) { openInEditor(*this, file, line); });
  connect(&session_.diagnoser(), &Diagnoser::changed, this, &MainWindow::noteKeyFigures);
  connect(&session_, &Session::tabWanted, this, &MainWindow::showTable);
  connect(start_, &StartPage::openWanted, this, [this] { askForTraces(*this); });
  connect(start_, &StartPage::recordWanted, this, [this] { askToRecord(*this); });
  connect(start_, &StartPage::comparisonWanted, this,
          [this](const QString& before, const QString& after) { openPart({before}, {}, {after}); });
  connect(start_, &StartPage::fileWanted, this, [this](const QString& path) { openFiles({path}); });
  connect(start_, &StartPage::cancelWanted, this, &MainWindow::cancelLoading);
  connect(preview_, &Preview::cancelWanted, this, &MainWindow::cancelLoading);
  connect(preview_, &Preview::ready, this, &MainWindow::showPreview);

  // On a small screen, a window as large as the screen would have its frame and status bar outside it.
  constexpr QSize kFrame(40, 60);
  constexpr QSize kWanted(1600, 960);
  resize(kWanted.boundedTo(screen()->availableSize() - kFrame));
  if (persistence == Persistence::On && size() != kWanted) setWindowState(Qt::WindowMaximized);
  restoreGeometry(preferences_.value("window/geometry").toByteArray());
  dockState_ = preferences_.value("window/docks").toByteArray();
  timeline_->setHeaderWidth(preferences_.value("window/header_width", timeline_->headerWidth()).toInt());
  if (QSettings* store = preferences_.store()) {
    tables_->restoreColumns(*store);
    panel_->restoreFolds(*store);
    SourceFolders folders;
    folders.restore(*store);
    panel_->source().setFolders(std::move(folders));
    connect(&panel_->source(), &SourceSection::foldersChanged, this,
            [this, store] { panel_->source().folders().save(*store); });
  }
  addDockWidget(Qt::RightDockWidgetArea, eventDock_);
  addDockWidget(Qt::BottomDockWidgetArea, tablesDock_);
  ColorScheme scheme = preferences_.colorScheme();
  scheme.theme = currentTheme().id;
  session_.setColorScheme(scheme);
  showPage();
}

MainWindow::~MainWindow() {
  // The views look at the session, which as a member would go before them.
  loading_.cancel();
  actions_.reset();
  for (QWidget* child : findChildren<QWidget*>(QString(), Qt::FindDirectChildrenOnly)) delete child;
}

QWidget* MainWindow::makeTimelinePage() {
  auto* overview = new OverviewStrip(session_);
  connect(timeline_, &TimelineView::laidOut, overview, [this, overview] {
    overview->setTimeArea(timeline_->viewport()->x() + timeline_->headerWidth(), session_.viewport().width);
  });
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(makePartBanner(*this));
  layout->addWidget(new VerdictLine(session_));
  layout->addWidget(overview);
  layout->addWidget(timeline_);
  return page;
}

QDockWidget* MainWindow::makeDock(const QString& title, QWidget* content) {
  auto* dock = new QDockWidget(title, this);
  dock->setObjectName(title);
  dock->setWidget(content);
  return dock;
}

void MainWindow::makeRecentMenu() {
  auto* recent = new QMenu("Open recent", this);
  recent->setObjectName("recent-files");
  QMenu* file = actions_->menu("File");
  file->insertMenu((*actions_)["open-sample"], recent);
  connect(file, &QMenu::aboutToShow, recent, [this, recent] {
    recent->clear();
    for (const QString& path : preferences_.recentFiles()) {
      connect(recent->addAction(plainMenuText(path)), &QAction::triggered, this, [this, path] { openFiles({path}); });
    }
    recent->setEnabled(!recent->isEmpty());
  });
}

void MainWindow::openPart(const QStringList& paths, const LoadOptions& load, const QStringList& after) {
  if (paths.isEmpty()) return;
  leavePreview();
  if (paths.size() == 1 && after.isEmpty() && load == LoadOptions() && paths[0] != kStandardStream &&
      !isOnHost(paths[0]))
    preview_->expect(QFileInfo(paths[0]).absoluteFilePath());
  loading_.start(
      [files = absolutePaths(paths), later = absolutePaths(after),
       options = ImportOptions{toPath(preferences_.nsys()), load}](Job& job) {
        return later.empty() ? openRun(files, options, job)
                             : alignedForReading(openComparison(files, later, options, job), job);
      },
      [this, load, paths, after](const std::shared_ptr<const TraceSet>& opened) {
        constexpr qsizetype kMostRemembered = 3;
        for (const Path& path : absolutePaths((paths + after).mid(0, kMostRemembered)))
          preferences_.addRecentFile(fromPath(path));
        load_ = load;
        showTraces(opened);
        given_ = paths;
        givenAfter_ = after;
        if (paths.size() == 1 && after.isEmpty() && load == LoadOptions()) awaitsKeyFigures_ = fullNameOf(paths[0]);
      });
  start_->showProgress("Opening " + nameOf(after.isEmpty() ? paths : after));
  showPage();
}

void MainWindow::openSample() { openFiles({fromPath(samplesFolder() / "pipeline.sqlite")}); }

void MainWindow::noteKeyFigures() {
  const RunOverview* overview = session_.diagnoser().overview();
  if (overview == nullptr || awaitsKeyFigures_.isEmpty() || session_.scopeMode() != ScopeMode::SteadySteps) return;
  preferences_.setKeyFigures(awaitsKeyFigures_, toQt(keyFiguresOf(session_.traces(), overview->diagnosis)));
  awaitsKeyFigures_.clear();
}

void MainWindow::closeTraces() { showTraces(std::make_shared<const TraceSet>()); }

void MainWindow::showTraces(std::shared_ptr<const TraceSet> traces) {
  std::optional<ViewState> shared;
  try {
    shared = sharedViewOf(*traces);
  } catch (const NewerViewState&) {
    showMessage(*this, "The view in this file is from a newer Warpline, so the trace opens without it.");
  } catch (const InputError& error) {
    showMessage(*this, toQt("The view in this file is damaged, so the trace opens without it: ") + error.what());
  }
  paths_.clear();
  afterPaths_.clear();
  for (const TraceId id : traces->ids())
    (traces->side(id) == Side::Before ? paths_ : afterPaths_) << fromPath(traces->path(id));
  given_ = paths_;
  givenAfter_ = afterPaths_;
  preview_->cancel();
  beforePreview_.reset();
  if (session_.traces().isPreview() && traces->size() == 1) shared = viewCarriedTo(*traces, session_);
  openInSession(std::move(traces), shared);
  showPage();
}

void MainWindow::openInSession(std::shared_ptr<const TraceSet> traces, const std::optional<ViewState>& shared) {
  actionTask_.cancel();
  awaitsKeyFigures_.clear();
  // These hold events of the traces that are going.
  for (QMenu* menu : findChildren<QMenu*>()) menu->close();
  for (QWidget* widget : std::initializer_list<QWidget*>{search_, tables_->header()})
    widget->setEnabled(!traces->isPreview());
  if (keeper_) {
    keeper_->open(std::move(traces), shared);
  } else {
    ViewState state = shared.value_or(ViewState());
    state.bookmarks = sharedNotesOf(*traces).bookmarks;
    session_.open(std::move(traces), std::move(state));
  }
}

void MainWindow::showPreview(std::shared_ptr<const TraceSet> start) {
  if (!beforePreview_) beforePreview_ = session_.request().traces;
  openInSession(std::move(start));
  showPage();
}

void MainWindow::leavePreview() {
  preview_->cancel();
  if (beforePreview_) openInSession(std::exchange(beforePreview_, nullptr));
}

void MainWindow::cancelLoading() {
  loading_.cancel();
  showPage();
}

void MainWindow::rebuildDamagedCache() {
  constexpr int kMostRebuilds = 3;
  if (loading_.job() != nullptr) return;
  const QStringList paths = given_;
  const QStringList after = givenAfter_;
  closeTraces();
  if (++rebuilds_ <= kMostRebuilds && !paths.isEmpty()) return openPart(paths, load_, after);
  showMessage(*this,
              "The cached copy of the trace is damaged.\nOpen the trace itself again. If this repeats, check the disk "
              "that holds " +
                  toQt(cacheFolder().string()) + ".");
}

void MainWindow::showPage() {
  if (loading_.job() == nullptr) leavePreview();
  const bool showsTraces = session_.hasTraces() && (loading_.job() == nullptr || session_.traces().isPreview());
  if (loading_.job() == nullptr) start_->showWelcome(preferences_);
  if (isShowingTraces() && !showsTraces) {
    setTimelineAlone(false);
    dockState_ = saveState();
  }
  if (showsTraces != isShowingTraces() || !showsTraces) {
    pages_->setCurrentIndex(showsTraces ? 1 : 0);
    for (QWidget* widget : std::initializer_list<QWidget*>{eventDock_, tablesDock_}) widget->setVisible(showsTraces);
    if (showsTraces && !restoreState(dockState_)) resetDocks();
    toolBar_->setVisible(showsTraces);
    if (showsTraces) timeline_->setFocus();
  }
  QString name = nameOf(paths_) + (afterPaths_.isEmpty() ? "" : " → " + nameOf(afterPaths_));
  if (session_.traces().isPreview()) name = nameOf({fromPath(session_.traces().path(TraceId{}))});
  setWindowTitle(session_.hasTraces() ? name.replace("[*]", "[*][*]") + " – Warpline" : "Warpline");
  actions_->refresh();
}

void MainWindow::setTimelineAlone(bool isAlone) {
  if (isAlone == isTimelineAlone_) return;
  isTimelineAlone_ = isAlone;
  if (isAlone) {
    dockState_ = saveState();
    eventDock_->hide();
    tablesDock_->hide();
    timeline_->setFocus();
  } else {
    restoreState(dockState_);
  }
}

void MainWindow::showPanel(QDockWidget& dock, bool isShown) {
  setTimelineAlone(false);
  dock.setVisible(isShown);
  dock.raise();
}

void MainWindow::resetDocks() {
  isTimelineAlone_ = false;
  for (const auto& [dock, area] :
       {std::pair(eventDock_, Qt::RightDockWidgetArea), {tablesDock_, Qt::BottomDockWidgetArea}}) {
    dock->setFloating(false);
    addDockWidget(area, dock);
    dock->show();
  }
  resizeDocks({eventDock_}, {std::clamp(width() / 4, 340, 420)}, Qt::Horizontal);
  resizeDocks({tablesDock_}, {std::min(height() * 24 / 100, 360)}, Qt::Vertical);
}

void MainWindow::setColorScheme(const ColorScheme& scheme) {
  if (scheme.theme != currentTheme().id) applyTheme(scheme.theme);
  session_.setColorScheme(scheme);
  preferences_.setColorScheme(scheme);
}

void MainWindow::showTable(std::string_view tab) {
  showPanel(*tablesDock_, true);
  tables_->showTab(tab);
}

void MainWindow::focusNextPane() {
  const QWidget* focused = QApplication::focusWidget();
  if (timeline_->hasFocus() && tablesDock_->isVisible()) return tables_->showTab(tables_->currentTab().id);
  if (!panel_->isAncestorOf(focused) && eventDock_->isVisible()) return panel_->setFocus();
  timeline_->setFocus();
}

void MainWindow::escape() {
  if (loading_.job() != nullptr && !session_.traces().isPreview()) return cancelLoading();
  auto* input = qobject_cast<QLineEdit*>(QApplication::focusWidget());
  if (input == nullptr) return clearSomething(session_);
  // The first Esc only leaves the box, so that keys act on the timeline while the search or filter holds.
  if (input == &search_->input() && session_.highlight() == nullptr) input->clear();
  timeline_->setFocus();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (exporting_.job() != nullptr && std::exchange(warnedOfExport_, exporting_.starts()) != exporting_.starts()) {
    Q_EMIT session_.statusMessage("An export is still being written. Close again to abandon it.");
    return event->ignore();
  }
  if (keeper_) keeper_->save();
  preferences_.setValue("window/geometry", saveGeometry());
  preferences_.setValue("window/docks", isShowingTraces() && !isTimelineAlone_ ? saveState() : dockState_);
  preferences_.setValue("window/header_width", timeline_->headerWidth());
  if (QSettings* store = preferences_.store()) {
    tables_->saveColumns(*store);
    panel_->saveFolds(*store);
  }
  QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!localFiles(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  openFiles(localFiles(*event->mimeData()));
}

}  // namespace warpline
