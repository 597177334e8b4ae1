#pragma once

#include <QObject>

#include <optional>

#include "occupancy/waves.h"
#include "occupancy/what_if.h"
#include "timeline/table/report_request.h"

namespace warpline {

struct OccupancyInputs {
  std::optional<GpuLimits> gpu;
  BlockNeeds needs;
  GridNeeds grid;
  bool isLibraryKernel = false;
  /// The kernel's share of its trace's kernel time.
  double sharePercent = 100;
  /// It uses local memory, by the trace or by its counters.
  bool spills = false;
};

/// Nothing unless the event is a kernel whose block size, registers and shared memory the file gives.
[[nodiscard]] std::optional<OccupancyInputs> occupancyInputsOf(const ReportRequest& request, EventRef event);

/// A launch as it was recorded, and as the user has changed it since.
class OccupancyModel final : public QObject {
  Q_OBJECT

 public:
  void load(const OccupancyInputs& recorded);
  /// Returns to what was loaded.
  void reset();
  void set(const OccupancyInputs& inputs);
  /// With another block size, the grid changes so that the work stays the same.
  void setKnob(Knob knob, int value);

  [[nodiscard]] const OccupancyInputs& inputs() const { return inputs_; }
  [[nodiscard]] const OccupancyInputs& recorded() const { return recorded_; }
  [[nodiscard]] bool isChanged() const;

 Q_SIGNALS:
  void changed();

 private:
  OccupancyInputs recorded_;
  OccupancyInputs inputs_;
  /// The threads of the whole launch. It is kept apart, so that rounding the grid for one block size does not carry
  /// over.
  std::int64_t work_ = 0;
};

}  // namespace warpline
