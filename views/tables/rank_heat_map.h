#pragma once

#include <QWidget>

#include "timeline/analysis/ranks/rank_steps.h"
#include "views/charts/chart.h"
#include "views/session/session.h"
#include "views/tables/table_page.h"

namespace warpline {

/// Beside the Ranks table: each rank's time in communication in each step.
class RankHeatMap final : public QWidget {
 public:
  RankHeatMap(Session& session, TablePage& page);

 private:
  void draw();
  /// The rank and the step.
  [[nodiscard]] std::pair<std::size_t, std::size_t> cellAt(QPointF point) const;

  Session& session_;
  Chart* chart_;
  RankSteps steps_;
  LatestTask task_;
};

}  // namespace warpline
