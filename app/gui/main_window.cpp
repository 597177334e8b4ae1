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
#include "app/gui/file_actions.h"
#include "app/gui/part_banner.h"
#include "app/gui/status_line.h"
#include "app/gui/timeline_menu.h"
#include "timeline/analysis/comparison/run_alignment.h"
#include "timeline/base/text.h"
#include "timeline/platform/folders.h"
#include "views/common/field_menu.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/tables/compare_page.h"
#include "views/timeline/legend.h"
#include "views/timeline/overview_strip.h"

namespace warpline {
namespace {

QString nameOf(const QStringList& paths) {
  return QFileInfo(paths.value(0)).fileName() +
         (paths.size() > 1 ? QString(" and %1 more").arg(paths.size() - 1) : QString());
}

std::vector<Path> absolutePaths(const QStringList& paths) {
  std::vector<Path> files;
  for (const QString& path : paths)
    files.push_back(toPath(path == kStandardStream ? path : QFileInfo(path).absoluteFilePath()));
  return files;
}

/// Warm-ups differ in length, so two runs that have steps meet there.
std::shared_ptr<const TraceSet> alignedForReading(const std::shared_ptr<const TraceSet>& runs, const Job& job) {
  try {
    return alignedAfterWarmUp({runs}, job);
  } catch (const InputError&) {
    return alignedAtStart(*runs);
  }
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
      loading_(session_.background()),
      actionTask_(session_.background()),
      exporting_(session_.background()),
      pages_(new QStackedWidget),
      start_(new StartPage(loading_)),
      timeline_(new TimelineView(session_)),
      tables_(new TablesPanel(session_)),
      panel_(new EventPanel(session_)),
      search_(new SearchBox(session_)),
      rowFilter_(new QLineEdit),
      eventDock_(makeDock("Event", panel_)),
      tablesDock_(makeDock("Tables", tables_)) {
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  pages_->addWidget(start_);
  pages_->addWidget(makeTimelinePage());
  setCentralWidget(pages_);
  actions_.emplace(*this);
  actions_->fill(panel_->menu(), "copy-name copy-details - copy-ncu copy-sanitizer copy-gdb");
  actions_->fill(
      tables_->scopeMenu(),
      "scope-whole scope-steady scope-visible scope-selection scope-range scope-row - scope-before scope-after");
  makeRecentMenu();
  makeToolBar();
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
  connect(start_, &StartPage::openWanted, this, [this] { askForTraces(*this); });
  connect(start_, &StartPage::recordWanted, this, [this] { askToRecord(*this); });
  connect(start_, &StartPage::sampleWanted, this, &MainWindow::openSample);
  connect(start_, &StartPage::fileWanted, this, [this](const QString& path) { openFiles({path}); });
  connect(start_, &StartPage::cancelWanted, this, &MainWindow::escape);

  // On a small screen, a window as large as the screen would have its frame and status bar outside it.
  constexpr QSize kFrame(40, 60);
  constexpr QSize kWanted(1600, 960);
  resize(kWanted.boundedTo(screen()->availableSize() - kFrame));
  if (persistence == Persistence::On && size() != kWanted) setWindowState(Qt::WindowMaximized);
  restoreGeometry(preferences_.value("window/geometry").toByteArray());
  dockState_ = preferences_.value("window/docks").toByteArray();
  timeline_->setHeaderWidth(preferences_.value("window/header_width", timeline_->headerWidth()).toInt());
  if (preferences_.store() != nullptr) tables_->restoreColumns(*preferences_.store());
  addDockWidget(Qt::RightDockWidgetArea, eventDock_);
  addDockWidget(Qt::BottomDockWidgetArea, tablesDock_);
  session_.setColorScheme(
      {currentTheme().id, preferences_.colorScheme().by, preferences_.colorScheme().isColorBlindSafe});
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
  connect(timeline_, &TimelineView::laidOut, overview,
          [this, overview] { overview->setTimeArea(timeline_->headerWidth(), session_.viewport().width); });
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(makePartBanner(*this));
  layout->addWidget(overview);
  layout->addWidget(timeline_);
  return page;
}

QDockWidget* MainWindow::makeDock(const QString& title, QWidget* content) {
  auto* dock = new QDockWidget(title, this);
  dock->setObjectName(title);
  dock->setWidget(content);
  // A slim handle in place of a title bar, which would only repeat what the content says.
  auto* handle = new QWidget;
  (new QVBoxLayout(handle))->setContentsMargins(0, 3, 0, 3);
  handle->setCursor(Qt::OpenHandCursor);
  handle->setToolTip("Drag to move this panel");
  dock->setTitleBarWidget(handle);
  return dock;
}

void MainWindow::makeToolBar() {
  toolBar_ = addToolBar("Tools");
  toolBar_->setObjectName("tools");
  toolBar_->setMovable(false);
  rowFilter_->setObjectName("row-filter");
  rowFilter_->setAccessibleName("Filter rows and threads");
  rowFilter_->setPlaceholderText("Filter rows and threads");
  rowFilter_->setClearButtonEnabled(true);
  rowFilter_->setFixedWidth(232);
  connect(rowFilter_, &QLineEdit::textChanged, &session_.rows(), &TimelineRows::setFilter);
  connect(&session_.rows(), &TimelineRows::filterChanged, this, [this] {
    if (rowFilter_->text() != session_.rows().filter()) rowFilter_->setText(session_.rows().filter());
  });
  toolBar_->addWidget(rowFilter_);
  toolBar_->addWidget(search_);
  for (const auto& [id, text] : {std::pair("back", "← Back"), {"forward", "Forward →"}, {"fit-all", "Fit all"}}) {
    (*actions_)[id]->setIconText(text);
    toolBar_->addAction((*actions_)[id]);
  }
  auto* fields = new QMenu("By field", this);
  fields->setObjectName("color-fields");
  actions_->menu("View/Color")->insertMenu(actions_->menu("View/Color")->actions().at(3), fields);
  connect(fields, &QMenu::aboutToShow, this, [this, fields] {
    fields->clear();
    addKernelFields(*fields, session_.traces(), session_.colors().scheme().by, [this](const std::string& key) {
      ColorScheme scheme = session_.colors().scheme();
      scheme.by = key == "short_name" ? "" : key;
      setColorScheme(scheme);
    });
  });
  auto* color = new QToolButton;
  color->setMenu(actions_->menu("View/Color"));
  color->setPopupMode(QToolButton::InstantPopup);
  connect(&session_, &Session::colorsChanged, color, [this, color] {
    const EventField* field = session_.colors().field();
    color->setText(
        plainMenuText(toQt("Color: " + (field == nullptr ? "Name" : oneLine(field->info.title, 20)) + " ▾")));
  });
  toolBar_->addWidget(color);
  toolBar_->addWidget(new Legend(session_));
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
  loading_.start(
      [files = absolutePaths(paths), later = absolutePaths(after),
       options = ImportOptions{toPath(preferences_.nsys()), load}](Job& job) {
        return later.empty() ? openRun(files, options, job)
                             : alignedForReading(openComparison(files, later, options, job), job);
      },
      [this, load, paths, after](std::shared_ptr<const TraceSet> traces) {
        constexpr qsizetype kMostRemembered = 3;
        for (const Path& path : absolutePaths((paths + after).mid(0, kMostRemembered)))
          preferences_.addRecentFile(fromPath(path));
        load_ = load;
        showTraces(std::move(traces));
        given_ = paths;
        givenAfter_ = after;
      });
  start_->showProgress("Opening " + nameOf(after.isEmpty() ? paths : after));
  showPage();
}

void MainWindow::openSample() { openFiles({fromPath(samplesFolder() / "contexts.sqlite")}); }

void MainWindow::closeTraces() { showTraces(std::make_shared<const TraceSet>()); }

void MainWindow::showTraces(std::shared_ptr<const TraceSet> traces) {
  paths_.clear();
  afterPaths_.clear();
  for (const TraceId id : traces->ids())
    (traces->side(id) == Side::Before ? paths_ : afterPaths_) << fromPath(traces->path(id));
  given_ = paths_;
  givenAfter_ = afterPaths_;
  actionTask_.cancel();
  // These hold events of the traces that are going.
  for (QMenu* menu : findChildren<QMenu*>()) menu->close();
  if (keeper_) {
    keeper_->open(std::move(traces));
  } else {
    session_.open(std::move(traces));
  }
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
              "The cached copy of the trace was damaged, and has been removed.\nOpen the trace again. If this repeats, "
              "check the disk that holds " +
                  toQt(cacheFolder().string()) + ".");
}

void MainWindow::showPage() {
  const bool showsTraces = session_.hasTraces() && loading_.job() == nullptr;
  if (loading_.job() == nullptr) start_->showWelcome(preferences_.recentFiles());
  if (isShowingTraces() && !showsTraces) dockState_ = saveState();
  if (showsTraces != isShowingTraces() || !showsTraces) {
    pages_->setCurrentIndex(showsTraces ? 1 : 0);
    for (QWidget* widget : std::initializer_list<QWidget*>{eventDock_, tablesDock_}) widget->setVisible(showsTraces);
    if (showsTraces && !restoreState(dockState_)) resetDocks();
    toolBar_->setVisible(showsTraces);
    if (showsTraces) timeline_->setFocus();
  }
  QString name = nameOf(paths_) + (afterPaths_.isEmpty() ? "" : " → " + nameOf(afterPaths_));
  setWindowTitle(session_.hasTraces() ? name.replace("[*]", "[*][*]") + " – Warpline" : "Warpline");
  actions_->refresh();
}

void MainWindow::resetDocks() {
  for (const auto& [dock, area] :
       {std::pair(eventDock_, Qt::RightDockWidgetArea), {tablesDock_, Qt::BottomDockWidgetArea}}) {
    dock->setFloating(false);
    addDockWidget(area, dock);
    dock->show();
  }
  resizeDocks({eventDock_}, {std::clamp(width() / 4, 340, 420)}, Qt::Horizontal);
  resizeDocks({tablesDock_}, {height() * 31 / 100}, Qt::Vertical);
}

void MainWindow::setColorScheme(const ColorScheme& scheme) {
  if (scheme.theme != currentTheme().id) applyTheme(scheme.theme);
  session_.setColorScheme(scheme);
  preferences_.setColorScheme(scheme);
}

void MainWindow::showTable(std::string_view tab) {
  tablesDock_->show();
  tablesDock_->raise();
  tables_->showTab(tab);
}

void MainWindow::focusNextPane() {
  const QWidget* focused = QApplication::focusWidget();
  if (timeline_->hasFocus() && tablesDock_->isVisible()) return tables_->showTab(tables_->currentTab().id);
  if (!panel_->isAncestorOf(focused) && eventDock_->isVisible()) return panel_->setFocus();
  timeline_->setFocus();
}

void MainWindow::escape() {
  if (loading_.job() != nullptr) {
    loading_.cancel();
    return showPage();
  }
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
  preferences_.setValue("window/docks", isShowingTraces() ? saveState() : dockState_);
  preferences_.setValue("window/header_width", timeline_->headerWidth());
  if (preferences_.store() != nullptr) tables_->saveColumns(*preferences_.store());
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
