#pragma once

#include "timeline/analysis/comparison/comparison.h"
#include "timeline/analysis/comparison/run_alignment.h"
#include "timeline/analysis/statistics/kernel_profile.h"
#include "views/charts/bar_list.h"
#include "views/charts/chart.h"
#include "views/tables/table_page.h"

namespace warpline {

/// The kernels of two runs. Beside them are the ways to align the runs, one kernel's durations in both, and the change
/// in each idle cause.
class ComparePage final : public TablePage {
  Q_OBJECT

 public:
  explicit ComparePage(Session& session);

 Q_SIGNALS:
  void alignmentWanted(warpline::AlignAt where);

 private:
  struct Durations {
    SharedName name = SharedName::None;
    std::array<KernelProfile, 2> sides;
  };

  void read(const TablePtr& table);
  void chooseKernel(std::size_t row);
  void draw();
  void drawDurations();
  void drawIdle();

  Session& session_;
  std::shared_ptr<const Comparison> runs_;
  std::optional<Durations> durations_;
  std::optional<IdleChange> idle_;
  QLabel* chartTitle_;
  Chart* chart_;
  QLabel* idleTitle_;
  BarList* causes_;
  LatestTask profiling_;
  LatestTask explaining_;
};

}  // namespace warpline
