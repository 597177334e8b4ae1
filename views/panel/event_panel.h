#pragma once

#include <QMenu>
#include <QScrollArea>
#include <QToolButton>

#include "views/occupancy/occupancy_view.h"
#include "views/occupancy/occupancy_widgets.h"
#include "views/panel/counter_sections.h"
#include "views/panel/fact_grid.h"
#include "views/panel/fold_section.h"
#include "views/panel/hot_lines_section.h"
#include "views/panel/source_section.h"
#include "views/session/session.h"

namespace warpline {

/// All about the selected event; for a kernel, its resources, occupancy and durations too.
class EventPanel final : public QScrollArea {
  Q_OBJECT

 public:
  explicit EventPanel(Session& session);

  /// Behind the button beside the title, for the window to fill.
  [[nodiscard]] QMenu& menu() const { return *menuButton_->menu(); }
  [[nodiscard]] SourceSection& source() const { return *source_; }
  [[nodiscard]] HotLinesSection& hotLines() const { return *hotLines_; }
  /// Which sections are folded.
  void saveFolds(QSettings& settings) const;
  void restoreFolds(const QSettings& settings);
  [[nodiscard]] QSize sizeHint() const override { return {384, 600}; }

 private:
  void refresh();
  void showTitle(EventRef event);
  void showModelFacts();
  void showChain(EventRef event);
  void showOccupancy(EventRef event);

  Session& session_;
  OccupancyModel model_;
  QWidget* content_;
  QLabel* hint_;
  QLabel* swatch_;
  ElidedLabel* title_;
  QToolButton* menuButton_;
  ElidedLabel* place_;
  FactGrid* modelFacts_;
  FactGrid* keyFacts_;
  QLabel* chain_;
  QLabel* gpuNote_;
  GpuChooser* gpuChooser_;
  OccupancyView* occupancy_;
  FactGrid* otherFacts_;
  QLabel* fullName_;
  VerdictSection* verdict_;
  SourceSection* source_;
  HotLinesSection* hotLines_;
  CounterSection* counters_;
  FoldSection* modelSection_;
  FoldSection* occupancySection_;
  FoldSection* moreSection_;
  std::vector<EventRef> chainEvents_;
  bool showsWholeChain_ = false;
  LatestTask findingModelFacts_;
};

}  // namespace warpline
