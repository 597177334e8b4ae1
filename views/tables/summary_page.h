#pragma once

#include <QLabel>
#include <QScrollArea>

#include "timeline/analysis/replay/verdict.h"
#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/analysis/summary/summary.h"
#include "views/charts/bar_list.h"
#include "views/session/session.h"

namespace warpline {

/// The verdict, where each GPU's time went, the top kernels, and the findings, for the session's scope. Until the user
/// chooses a scope, it leaves out start-up and warm-up. It works only while visible.
class SummaryPage final : public QScrollArea {
  Q_OBJECT

 public:
  explicit SummaryPage(Session& session);

  [[nodiscard]] bool leavesOutStartUp() const { return content_ && content_->leavesOutStartUp; }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Content {
    RunVerdict verdict;
    Summary summary;
    std::vector<KernelRow> kernels;
    /// Only where the scope is the whole trace, or all but this.
    std::optional<StartUp> startUp;
    bool leavesOutStartUp = false;
  };

  void refresh();
  void showVerdict();
  void showStartUp();
  void showGpus();
  void showKernels();
  void showFindings();
  void present();

  Session& session_;
  std::optional<Content> content_;
  bool isStale_ = true;
  QLabel* verdict_;
  QLabel* startUp_;
  BarList* gpus_;
  QLabel* legend_;
  BarList* kernels_;
  QLabel* findings_;
  LatestTask task_;
};

}  // namespace warpline
