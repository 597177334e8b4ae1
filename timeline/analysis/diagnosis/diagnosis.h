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
  /// What the fix saves of the scope's time.
  Duration saving;
  double percent = 0;
  Changes changes;
  RowTarget target;
  /// Where in the user's code its evidence lies. Empty, and 0, where the trace does not tell.
  std::string sourceFile;
  int line = 0;

  /// No trace tells how much host work or communication is avoidable, so a replay without any is a bound too.
  [[nodiscard]] bool isUpperBound() const {
    return changes.empty() || bound == Bound::Host || bound == Bound::DataLoader || bound == Bound::Communication;
  }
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
