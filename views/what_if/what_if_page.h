#pragma once

#include <QScrollArea>

#include "views/charts/chart.h"
#include "views/what_if/change_list.h"
#include "views/what_if/step_comparison.h"

namespace warpline {

/// Replays the session's changes, and shows what they would gain. It works only while visible, and always on a worker.
class WhatIfPage final : public QScrollArea {
 public:
  explicit WhatIfPage(Session& session);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Outcome {
    Prediction prediction;
    PredictedSteps steps;
  };

  /// The gain in percent for each amount of one change, while the others stay as they are.
  struct Curve {
    Scope scope;
    /// The amount of the one at `index` is 1 here.
    Changes changes;
    std::size_t index = 0;

    friend bool operator==(const Curve&, const Curve&) = default;
  };

  void refresh();
  void present(Outcome outcome);
  void traceCurve();
  void drawCurve();

  Session& session_;
  ChangeList* changes_;
  QLabel* hint_;
  QWidget* results_;
  QLabel* headline_;
  QLabel* bottleneck_;
  QLabel* assumptions_;
  StepComparison* steps_;
  QLabel* curveTitle_;
  Chart* chart_;
  bool isStale_ = true;
  std::optional<double> gainPercent_;
  std::optional<Curve> curve_;
  std::vector<QPointF> gains_;
  LatestTask predicting_;
  LatestTask tracing_;
};

}  // namespace warpline
