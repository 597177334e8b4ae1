#pragma once

#include <QLabel>
#include <QWidget>

#include "timeline/analysis/statistics/kernel_profile.h"
#include "views/charts/chart.h"
#include "views/panel/fold_section.h"
#include "views/session/session.h"

namespace warpline {

/// How the launches of the selected kernel vary in the scope: a histogram that highlights what is dragged over,
/// duration over time, and the fitted cost of a block.
class DurationSection final : public FoldSection {
 public:
  explicit DurationSection(Session& session);

 private:
  void followSelection();
  void showProfile();
  void highlightBins(int from, int to);
  [[nodiscard]] ChartData histogramOf(EventRef kernel) const;
  [[nodiscard]] ChartData historyOf(EventRef kernel) const;

  Session& session_;
  Chart* histogram_;
  QLabel* historyTitle_;
  Chart* history_;
  QLabel* cost_;
  /// The kernel that `profile_` is, or is about to be, of.
  SharedName name_ = SharedName::None;
  Side side_ = Side::Before;
  KernelProfile profile_;
  int anchorBin_ = 0;
  int lastBin_ = -1;
  LatestTask task_;
};

}  // namespace warpline
