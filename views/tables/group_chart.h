#pragma once

#include <QLabel>

#include "timeline/analysis/operators/kernel_groups.h"
#include "timeline/analysis/ranks/collective_stats.h"
#include "views/charts/chart.h"
#include "views/tables/table_page.h"

namespace warpline {

/// Beside the Kernels table: a roofline where it has shapes, and bandwidth against size where it has collectives. Both
/// axes are logarithmic, a point's area follows its time, and a click goes to its row.
class GroupChart final : public QWidget {
 public:
  GroupChart(Session& session, TablePage& page);

 private:
  struct Point {
    std::size_t row;
    double x;
    double y;
    Duration time;
    std::string description;
  };

  void read(const TablePtr& table);
  void readShapes(std::span<const KernelGroup> groups);
  void readCollectives(std::span<const CollectiveGroup> groups);
  void draw();
  /// Null if none is near.
  [[nodiscard]] const Point* pointAt(QPointF position) const;

  Session& session_;
  QLabel* title_;
  Chart* chart_;
  TablePtr table_;
  std::vector<Point> points_;
  bool isRoofline_ = false;
  /// FLOP/s and bytes a second, for the type that has the most time; or 0.
  double computeRoof_ = 0;
  double memoryRoof_ = 0;
};

}  // namespace warpline
