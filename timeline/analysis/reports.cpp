#include "timeline/analysis/reports.h"

namespace warpline {

// clang-format off
#define WARPLINE_REPORTS(X) \
  X(infoReport)             \
  X(kernelReport)           \
  X(configurationReport)    \
  X(operatorReport)         \
  X(shapeReport)            \
  X(moduleReport)           \
  X(classReport)            \
  X(functionReport)         \
  X(collectiveReport)       \
  X(lineReport)             \
  X(counterReport) \
  X(hotspotReport)          \
  X(launchReport)           \
  X(apiReport)              \
  X(memoryReport)           \
  X(rangeReport)            \
  X(liveByOperatorReport)   \
  X(liveByModuleReport)     \
  X(liveByRangeReport)      \
  X(liveByLineReport)       \
  X(idleReport)             \
  X(idleSubjectReport)      \
  X(gapReport)              \
  X(pathReport)             \
  X(pathNameReport)         \
  X(pathSegmentReport)      \
  X(hostReport)             \
  X(findingReport)          \
  X(stepReport)             \
  X(rankReport)             \
  X(diagnosticReport)       \
  X(predictionReport)       \
  X(kernelDiffReport)       \
  X(idleDiffReport) X(findingDiffReport)         \
  X(operatorDiffReport)     \
  X(moduleDiffReport)       \
  X(classDiffReport)
// clang-format on

#define WARPLINE_DECLARE(function) Report function();
WARPLINE_REPORTS(WARPLINE_DECLARE)

std::span<const Report> reports() {
#define WARPLINE_CALL(function) function(),
  static const std::vector<Report> kReports{WARPLINE_REPORTS(WARPLINE_CALL)};
  return kReports;
}

}  // namespace warpline
