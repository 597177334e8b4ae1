#pragma once

#include <QObject>

#include <optional>
#include <string>

#include "timeline/analysis/summary/run_overview.h"
#include "views/common/background.h"

namespace warpline {

/// Diagnoses the session's scope on a worker, once for the verdict's line and the Findings tab.
class Diagnoser final : public QObject {
  Q_OBJECT

 public:
  explicit Diagnoser(Background& background);

  /// Drops the last result at once, since it is about another scope. A preview is not diagnosed.
  void start(const ReportRequest& request);
  void clear();

  /// Null until the worker is done, and after a fault.
  [[nodiscard]] const RunOverview* overview() const { return result_ ? &result_->overview : nullptr; }
  /// The verdict, or how the runs of a comparison differ. Without an overview, it says why there is none.
  [[nodiscard]] QString headline() const { return result_ ? result_->headline : status_; }

 Q_SIGNALS:
  void changed();

 private:
  struct Result {
    RunOverview overview;
    QString headline;
  };

  std::optional<Result> result_;
  QString status_;
  LatestTask task_;
};

}  // namespace warpline
