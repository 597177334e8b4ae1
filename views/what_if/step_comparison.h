#pragma once

#include <QWidget>

#include <map>

#include "timeline/analysis/replay/predicted_steps.h"
#include "views/session/session.h"

namespace warpline {

/// Two bars on one scale: the mean step as it was measured, and under it as it is predicted. The GPU work of a typical
/// step fills each.
class StepComparison final : public QWidget {
 public:
  explicit StepComparison(const Session& session);

  /// Its events must be of the session's traces.
  void setSteps(PredictedSteps steps);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  using Span = TimeRange PredictedSteps::Work::*;

  [[nodiscard]] Time endOf(Span span) const;
  void paintStep(QPainter& painter, const QRectF& area, const QString& title, Span span, Duration length) const;

  const Session& session_;
  PredictedSteps steps_;
  /// The busiest streams have a lane each, and the others share the last one.
  std::map<RowRef, int> lanes_;
  int laneCount_ = 1;
};

}  // namespace warpline
