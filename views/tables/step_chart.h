#pragma once

#include "timeline/analysis/steps/step_table.h"
#include "views/charts/chart.h"
#include "views/tables/table_page.h"

namespace warpline {

/// Beside the table of steps: their durations, with the warm-up and outliers marked, and the way to two of them.
class StepChart final : public QWidget {
 public:
  StepChart(Session& session, TablePage& page);

 private:
  void read(const TablePtr& table);
  void draw();
  void goTo(std::size_t row);
  /// The slowest of the steps under one bar.
  [[nodiscard]] std::size_t rowAt(double x) const;

  Session& session_;
  TablePage& page_;
  Chart* chart_;
  TablePtr table_;
  std::span<const StepRow> steps_;
  std::vector<double> durations_;
  std::optional<std::size_t> typical_;
  std::size_t slowest_ = 0;
  std::size_t stepsPerBar_ = 1;
};

}  // namespace warpline
