#pragma once

#include <QLabel>
#include <QScrollArea>

#include "timeline/analysis/summary/run_overview.h"
#include "views/charts/bar_list.h"
#include "views/charts/split_bar.h"
#include "views/session/session.h"

namespace warpline {

/// The findings for the session's scope, and beside them where the time of a step and of each GPU went. Until the user
/// chooses a scope, start-up and warm-up are left out.
class FindingsPage final : public QScrollArea {
 public:
  explicit FindingsPage(Session& session);

 private:
  void present();
  void showPart(const std::string& part);
  void showPath(const PathSplit& split);
  void showGpus(const std::vector<GpuProfile>& gpus);
  void showFindings(const Diagnosis& diagnosis);
  void followLink(const QString& target);

  Session& session_;
  LatestTask profiling_;
  QLabel* findings_;
  QWidget* timeSplit_;
  QLabel* part_;
  QLabel* pathTitle_;
  SplitBar* path_;
  QLabel* pathLegend_;
  BarList* gpus_;
  QLabel* gpuLegend_;
};

}  // namespace warpline
