#pragma once

#include <QDialog>
#include <QLabel>

#include "views/charts/bar_list.h"
#include "views/charts/chart.h"
#include "views/occupancy/occupancy_model.h"
#include "views/occupancy/occupancy_widgets.h"
#include "views/theme/small_parts.h"

class QGridLayout;

namespace warpline {

/// Every input of occupancy, open to change, in a window of its own. It needs no trace.
class OccupancyCalculator final : public QDialog {
  Q_OBJECT

 public:
  explicit OccupancyCalculator(QWidget* parent);

  /// Starts from a recorded launch, to which Reset returns.
  void load(OccupancyInputs inputs, const QString& kernel);

 private:
  QLayout* makeInputs();
  void addNumber(QGridLayout& grid, const QString& title, const QString& help, int highest,
                 std::function<int(const OccupancyInputs&)> read, std::function<void(OccupancyInputs&, int)> write);
  void refresh();
  void showCarveOuts(const GpuLimits& gpu);
  void moveOnMap(int threads, int registers);

  OccupancyModel model_;
  ElidedLabel* subject_;
  GpuChooser* gpu_;
  QComboBox* carveOut_;
  Chart* map_;
  BarList* use_;
  QLabel* tail_;
};

}  // namespace warpline
