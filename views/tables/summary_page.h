#pragma once

#include <QLabel>
#include <QScrollArea>

#include "timeline/analysis/summary/run_overview.h"
#include "views/charts/bar_list.h"
#include "views/charts/split_bar.h"
#include "views/session/session.h"

namespace warpline {

/// The verdict, where the time of a step and of each GPU went, the top kernels, and the findings, for the session's
/// scope. Until the user chooses a scope, it leaves out start-up and warm-up. It works only while visible.
class SummaryPage final : public QScrollArea {
  Q_OBJECT

 public:
  explicit SummaryPage(Session& session);

  [[nodiscard]] bool leavesOutStartUp() const { return content_ && content_->leavesOutStartUp; }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void showVerdict();
  void showStartUp();
  void showPath();
  void showGpus();
  void showKernels();
  void showFindings();
  void present();

  Session& session_;
  std::optional<RunOverview> content_;
  bool isStale_ = true;
  QLabel* verdict_;
  QLabel* startUp_;
  QLabel* pathTitle_;
  SplitBar* path_;
  BarList* gpus_;
  QLabel* legend_;
  BarList* kernels_;
  QLabel* findings_;
  LatestTask task_;
};

}  // namespace warpline
