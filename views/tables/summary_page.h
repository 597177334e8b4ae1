#pragma once

#include <QLabel>
#include <QScrollArea>

#include "timeline/analysis/statistics/kernel_stats.h"
#include "timeline/analysis/summary/summary.h"
#include "views/charts/bar_list.h"
#include "views/session/session.h"

namespace warpline {

/// Where each GPU's time went, the top kernels, and the findings, for the session's scope. It works only while visible.
class SummaryPage final : public QScrollArea {
  Q_OBJECT

 public:
  explicit SummaryPage(Session& session);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Content {
    Summary summary;
    std::vector<KernelRow> kernels;
  };

  void refresh();
  void showGpus();
  void showKernels();
  void showFindings();
  void present();

  Session& session_;
  std::optional<Content> content_;
  bool isStale_ = true;
  BarList* gpus_;
  QLabel* legend_;
  BarList* kernels_;
  QLabel* findings_;
  LatestTask task_;
};

}  // namespace warpline
