#pragma once

#include "timeline/analysis/idle/gpu_profile.h"

namespace warpline {

/// What a rule looks at.
struct RuleInput {
  const Trace& trace;
  const GpuProfile& profile;
  std::optional<ComputeCapability> assumedGpu;
};

/// What a rule has seen on one GPU, before findings are chosen across GPUs.
struct Observation {
  std::string message;
  Duration cost;
  Cost evidence;
  /// Tells apart the observations of one rule: a kernel's name, say.
  std::string subject;
};

/// One kind of finding: how to see it, and what to advise.
struct Rule {
  std::string_view code;
  std::vector<Observation> (*observe)(const RuleInput&);
  std::string_view advice;
  /// It costs nothing, and is given all the same.
  bool isNotice = false;
};

/// docs/idle.md gives their thresholds.
[[nodiscard]] std::span<const Rule> findingRules();

}  // namespace warpline
