#pragma once

#include <QLabel>
#include <QSpinBox>
#include <QWidget>

#include <array>

#include "views/charts/bar_list.h"
#include "views/charts/chart.h"
#include "views/occupancy/occupancy_model.h"

namespace warpline {

/// A launch's theoretical occupancy, what limits it, and how it would change with each of its three inputs.
/// The model must have a GPU while this is shown.
class OccupancyView final : public QWidget {
 public:
  explicit OccupancyView(OccupancyModel& model);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  struct KnobRow {
    Knob knob;
    QSpinBox* box;
    Chart* chart;
  };

  KnobRow makeKnobRow(Knob knob, const QString& title);
  void refresh();
  [[nodiscard]] ChartData curveOf(const GpuLimits& gpu, Knob knob) const;

  OccupancyModel& model_;
  QLabel* percent_;
  QLabel* reset_;
  QLabel* explanation_;
  QLabel* waves_;
  BarList* limits_;
  std::vector<KnobRow> knobs_;
};

}  // namespace warpline
