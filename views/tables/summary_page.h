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

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void showVerdict();
  void showPart();
  void showPath();
  void showGpus();
  void showKernels();
  void showFindings();
  void present();

  Session& session_;
  std::optional<RunOverview> content_;
  std::vector<KernelRow> topKernels_;
  bool isStale_ = true;
  QLabel* verdict_;
  QLabel* part_;
  QLabel* pathTitle_;
  SplitBar* path_;
  BarList* gpus_;
  QLabel* legend_;
  BarList* kernels_;
  QLabel* findings_;
  LatestTask task_;
};

}  // namespace warpline
