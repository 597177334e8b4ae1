#include "views/session/diagnoser.h"

#include "timeline/analysis/comparison/comparison.h"
#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/analysis/steps/run_part.h"
#include "views/common/qt_text.h"

namespace warpline {

Diagnoser::Diagnoser(Background& background) : task_(background, Urgency::Awaited) {
  task_.showFaultsWith([this](const QString& message) {
    status_ = message;
    Q_EMIT changed();
  });
}

void Diagnoser::clear() {
  task_.cancel();
  result_.reset();
  status_ = "Working…";
}

void Diagnoser::start(const ReportRequest& request) {
  clear();
  Q_EMIT changed();
  if (request.traces->size() == 0 || request.traces->isPreview()) return;
  task_.start(
      [request](const Job& job) {
        RunOverview overview = overviewOf(request, job);
        const std::string headline = request.traces->isComparison()
                                         ? describeComparison(compareRuns(widened(request), job))
                                         : overview.diagnosis.verdict;
        return Result{std::move(overview), toQt(headline)};
      },
      [this](Result result) {
        result_ = std::move(result);
        Q_EMIT changed();
      });
}

}  // namespace warpline
