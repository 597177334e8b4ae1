#pragma once

#include <QMainWindow>

#include <optional>

#include "app/gui/actions.h"
#include "app/gui/preferences.h"
#include "app/gui/start_page.h"
#include "timeline/store/load_options.h"
#include "views/panel/event_panel.h"
#include "views/search/search_box.h"
#include "views/session/state_keeper.h"
#include "views/tables/tables_panel.h"
#include "views/timeline/timeline_view.h"

namespace warpline {

class Preview;

/// Puts the views together around one session, and opens traces for it. What the views do is their own business.
class MainWindow final : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(Persistence persistence);
  ~MainWindow() override;

  /// Returns at once. The open traces stay until the new ones are ready, and if those fail or are canceled.
  void openFiles(const QStringList& paths) { openPart(paths, {}); }
  /// With files in `after`, the two are compared.
  void openPart(const QStringList& paths, const LoadOptions& load, const QStringList& after = {});
  /// The open run is the one before.
  void compareWith(const QStringList& after) { openPart(given_, load_, after); }
  /// In a comparison, those of the run before.
  [[nodiscard]] const QStringList& paths() const { return paths_; }
  void openSample();
  /// Folders and patterns are looked through again.
  void reload() { openPart(given_, load_, givenAfter_); }
  void loadAll() { openPart(given_, {.usesNsys = load_.usesNsys}, givenAfter_); }
  void reloadThroughNsys() { openPart(given_, {load_.time, load_.process, load_.gpuThreadsOnly, true}, givenAfter_); }
  void closeTraces();
  /// `sharedView` is the JSON that came in their file, or empty.
  void showTraces(std::shared_ptr<const TraceSet> traces);
  /// While a file is being opened. The traces that were open come back if that fails or is canceled.
  void showPreview(std::shared_ptr<const TraceSet> start);
  [[nodiscard]] bool isShowingTraces() const { return pages_->currentWidget() != start_; }

  void setColorScheme(const ColorScheme& scheme);
  void showTable(std::string_view tab);
  /// Gives the timeline the whole window, or brings the panels back as they were.
  void setTimelineAlone(bool isAlone);
  [[nodiscard]] bool isTimelineAlone() const { return isTimelineAlone_; }
  void showPanel(QDockWidget& dock, bool isShown);
  void resetDocks();
  void focusNextPane();
  /// Cancels loading, or leaves a text box, or clears something.
  void escape();

  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] Preferences& preferences() { return preferences_; }
  [[nodiscard]] Actions& actions() { return *actions_; }
  /// For small jobs that an action starts.
  [[nodiscard]] LatestTask& actionTask() { return actionTask_; }
  [[nodiscard]] LatestTask& exporting() { return exporting_; }
  [[nodiscard]] TimelineView& timeline() const { return *timeline_; }
  [[nodiscard]] TablesPanel& tables() const { return *tables_; }
  [[nodiscard]] EventPanel& panel() const { return *panel_; }
  [[nodiscard]] SearchBox& search() const { return *search_; }
  [[nodiscard]] QLineEdit& rowFilter() const { return *rowFilter_; }
  [[nodiscard]] QDockWidget& eventDock() const { return *eventDock_; }
  [[nodiscard]] QDockWidget& tablesDock() const { return *tablesDock_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QWidget* makeTimelinePage();
  QDockWidget* makeDock(const QString& title, QWidget* content);
  void noteKeyFigures();
  void makeRecentMenu();
  void showPage();
  void openInSession(std::shared_ptr<const TraceSet> traces, const std::optional<ViewState>& shared = {});
  void leavePreview();
  void cancelLoading();
  void rebuildDamagedCache();

  Preferences preferences_;
  Session session_;
  std::optional<StateKeeper> keeper_;
  LatestTask loading_;
  LatestTask actionTask_;
  LatestTask exporting_;
  /// The number of the last export that closing was put off for.
  std::uint64_t warnedOfExport_ = 0;
  QStringList paths_;
  QStringList afterPaths_;
  /// The files, folders and patterns that those came from.
  QStringList given_;
  QStringList givenAfter_;
  LoadOptions load_;
  /// The docks' places, kept while the start page or the timeline has the whole window.
  QByteArray dockState_;
  bool isTimelineAlone_ = false;
  /// The file whose key figures go into the list of recent ones, once it has been diagnosed; or empty.
  QString awaitsKeyFigures_;
  int rebuilds_ = 0;

  std::shared_ptr<const TraceSet> beforePreview_;
  QStackedWidget* pages_;
  StartPage* start_;
  TimelineView* timeline_;
  TablesPanel* tables_;
  EventPanel* panel_;
  SearchBox* search_;
  QLineEdit* rowFilter_;
  Preview* preview_;
  QDockWidget* eventDock_;
  QDockWidget* tablesDock_;
  QToolBar* toolBar_ = nullptr;
  std::optional<Actions> actions_;
};

}  // namespace warpline
