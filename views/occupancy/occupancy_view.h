#pragma once

#include <QGridLayout>
#include <QLabel>
#include <QSpinBox>
#include <QWidget>

#include <array>

#include "views/charts/bar_list.h"
#include "views/charts/chart.h"
#include "views/occupancy/occupancy_model.h"

namespace warpline {

inline constexpr const char* kOccupancyHelp =
    "The warps that fit on an SM at once, as a share of the most that it can hold. It is computed from the block's "
    "threads, registers and shared memory. More warps hide more latency, but a kernel can be fast with few.";

/// A launch's theoretical occupancy, what limits it, and how it would change with each of its three inputs.
/// The model must have a GPU while this is shown.
class OccupancyView final : public QWidget {
 public:
  explicit OccupancyView(OccupancyModel& model);

  /// The percentage and Reset, which the owner must place beside its heading.
  [[nodiscard]] QWidget* figure() const { return figure_; }
  /// Keeps room for the longest explanation, so that nothing below it ever moves.
  void reserveText();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  struct KnobRow {
    Knob knob;
    QSpinBox* box;
    Chart* chart;
  };

  KnobRow makeKnobRow(Knob knob, const QString& title, const QString& help, QGridLayout& boxes);
  void refresh();
  [[nodiscard]] ChartData curveOf(const GpuLimits& gpu, Knob knob) const;

  OccupancyModel& model_;
  QWidget* figure_;
  QWidget* text_;
  int reservedHeight_ = 0;
  QLabel* percent_;
  QLabel* reset_;
  QLabel* best_;
  QLabel* explanation_;
  QLabel* waves_;
  BarList* limits_;
  std::vector<KnobRow> knobs_;
};

}  // namespace warpline
