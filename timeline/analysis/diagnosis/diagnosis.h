#pragma once

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/replay/path_split.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/table/table.h"

namespace warpline {

// The one judgment of a scope. The rules propose fixes, a replay prices each, and the findings are the fixes by their
// gain. The verdict is the first finding, so the two cannot disagree.

/// A fix with its price.
struct Finding {
  std::string_view code;
  Bound bound = Bound::Unknown;
  /// The fix and its place, as an order: "Wait for the GPU less often at train.py:88."
  std::string action;
  std::string message;
  std::string_view advice;
  Evidence evidence;
  /// What the fix saves of the scope's time. The share is that of the run without the profiler's known cost.
  Duration saving;
  double percent = 0;
  Changes changes;
  RowTarget target;
  /// Where in the user's code its evidence lies. Empty, and 0, where the trace does not tell.
  std::string sourceFile;
  int line = 0;

  /// The gain is a bound: the fix has no replay, or one of its best case. No trace tells how much host work or
  /// communication is avoidable, so a replay without any is such a case.
  bool isUpperBound = false;
  /// The range of `percent`, which is wider than that alone where a ratio is assumed.
  double leastPercent = 0;
  double mostPercent = 0;
};

struct Diagnosis {
  /// The largest saving first.
  std::vector<Finding> findings;
  /// Sentences on what the trace cannot tell, and on what was assumed.
  std::vector<std::string> notes;
  Bound bound = Bound::Unknown;
  std::string verdict;
  /// What the findings' percentages are of.
  Duration scopeTime;
  /// The share of that which the profiler is known to have added.
  double profilerPercent = 0;
  std::optional<StepTime> stepTime;
  /// After the first finding's fix. Nothing unless the scope consists of steady steps.
  std::optional<Duration> predictedStep;
  PathSplit path;

  /// The finding that the verdict states, or null if none is large enough.
  [[nodiscard]] const Finding* headline() const;
};

/// Give it a narrowed request. The replays cost the same for any number of steps, since a large scope is sampled.
[[nodiscard]] Diagnosis diagnose(const ReportRequest& request, const Job& job);

[[nodiscard]] TablePtr findingTable(const Diagnosis& diagnosis);

}  // namespace warpline
