#pragma once

#include "timeline/analysis/findings/framework.h"
#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/analysis/replay/critical_path.h"

namespace warpline {

/// What a rule looks at.
struct RuleInput {
  const Trace& trace;
  const GpuProfile& profile;
  std::optional<ComputeCapability> assumedGpu;
  /// What of the GPU's communication is known to be waiting for other ranks.
  Duration waiting;
  /// On the shared clock: from the GPU's first kernel to its last, and the part of that after the warm-up.
  TimeRange kernels;
  TimeRange steady;
  const ReportRequest& request;
  const Job& job;
};

/// What a rule has seen on one GPU, before findings are chosen across GPUs.
struct Observation {
  std::string message;
  Duration cost;
  Cost evidence;
  /// Tells apart the observations of one rule: a kernel's name, say.
  std::string subject;
  /// In place of the rule's.
  std::optional<Advice> advice;
  /// The fix, if it can be replayed. What that saves then takes the place of `cost`.
  Changes changes;
  /// Without changes: the time that these have on the critical path, if any are given, is the most that `cost` can be.
  std::vector<PathKind> boundedBy;
};

using Observations = std::vector<Observation>;

/// One kind of finding: how to see it, and what to advise.
struct Rule {
  std::string_view code;
  Observations (*observe)(const RuleInput&);
  Advice advice;
  /// It costs nothing, and is given all the same.
  bool isNotice = false;
};

// docs/idle.md gives their thresholds.

/// About the host's side: why no kernel was there to run.
[[nodiscard]] std::vector<Rule> hostRules();
/// About copies, communication and waiting among streams.
[[nodiscard]] std::vector<Rule> transferRules();
/// About the shapes of launches, and what counters show inside them.
[[nodiscard]] std::vector<Rule> kernelRules();
/// About what a model asks of its libraries.
[[nodiscard]] std::vector<Rule> modelRules();
/// All of them.
[[nodiscard]] std::span<const Rule> findingRules();

/// Its short name, fit for a sentence.
[[nodiscard]] std::string nameInMessage(const Trace& trace, EventId event);

}  // namespace warpline
