#pragma once

#include "app/files/pictures/drawing.h"
#include "timeline/table/report_request.h"

namespace warpline {

/// The stretch that a picture of a scope shows: its range, or a few typical steps, or else where the kernels are, or
/// else the scope's own time.
[[nodiscard]] TimeRange stretchToDraw(const ReportRequest& request, const Job& job);

/// Draws stretches of the timeline. The heaviest kernels have the same color in all of them.
class TimelinePictures {
 public:
  explicit TimelinePictures(const TraceSet& traces);

  /// The busiest of the scope's streams, and the busiest threads, during `time`. Its size follows the pixels, not the
  /// events.
  [[nodiscard]] Drawing draw(TimeRange time, const Scope& scope, const Job& job) const;
  [[nodiscard]] std::vector<Drawing::LegendEntry> legend() const;

 private:
  [[nodiscard]] Rgb colorOf(const Trace& trace, NameId name) const;
  void drawLane(TraceId id, const Lane& lane, TimeRange time, Drawing& drawing) const;

  const TraceSet& traces_;
  /// Short names, heaviest first.
  std::vector<std::string_view> heaviest_;
};

}  // namespace warpline
