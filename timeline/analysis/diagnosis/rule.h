#pragma once

#include <functional>

#include "timeline/analysis/diagnosis/framework.h"
#include "timeline/analysis/diagnosis/host_culprits.h"
#include "timeline/analysis/idle/gpu_profile.h"
#include "timeline/analysis/ranks/rank_balance.h"
#include "timeline/analysis/replay/critical_path.h"
#include "timeline/analysis/steps/step.h"

namespace warpline {

// A rule looks for one kind of fault, and proposes its fix as a change to the dependency graph. It prices nothing:
// diagnose() replays each fix. To add a rule, write a file in rules/, and list its function in rule.cpp.

/// What limits a run.
enum class Bound : std::uint8_t {
  Unknown,
  Kernels,
  Launches,
  Host,
  DataLoader,
  Copies,
  Synchronization,
  Allocation,
  Communication,
  Straggler,
  StartUp
};
inline constexpr auto kBoundKeys =
    std::to_array<std::string_view>({"unknown", "kernels", "launches", "host", "data_loader", "copies",
                                     "synchronization", "allocation", "communication", "straggler", "start_up"});

struct Fix {
  /// An order, without its place or a period: "Pin the memory of the copies".
  std::string action;
  /// Sentences that state the evidence.
  std::string message;
  Evidence evidence;
  /// Empty where the fix cannot be replayed.
  Changes changes;
  /// The most that it could save, for where there is no replay. Without it, such a fix is not given.
  std::optional<Duration> upperBound;
  /// In place of the rule's, if it is not empty.
  std::string_view advice;
  /// Where the fix goes, if the action and the message say so themselves. Otherwise that follows from the evidence.
  std::optional<StackFrame> place;
};

using Fixes = std::vector<Fix>;

/// What a rule looks at.
struct RuleInput {
  const ReportRequest& request;
  const TraceSet& traces;
  const DependencyGraph& graph;
  /// The stretches of the shared clock that belong to the scope, and its length.
  const std::vector<TimeRange>& stretches;
  Duration scopeTime;
  /// The segments of the critical path that belong to the scope. Empty where the graph is unreliable.
  std::span<const PathSegment> path;
  std::span<const GpuProfile> gpus;
  const RankBalance& ranks;
  const Steps& steps;
  const HostCulprits& hostCulprits;
  const Job& job;
  /// The mean step, where the scope consists of steps.
  std::optional<Duration> step;

  /// A part of the scope's time: "9.3 ms of each 10.8 ms step", or "1.2 s of the critical path".
  [[nodiscard]] std::string describeShare(Duration time) const;
  /// The segments that pass a test. Neighbors of one event count once.
  [[nodiscard]] Evidence onPath(const std::function<bool(const PathSegment&)>& test) const;
  /// The copies between host and GPU that pass a test, with their time on the path and that of their calls.
  [[nodiscard]] Evidence onCopies(const std::function<bool(const Transfer&)>& test) const;
  /// Those of EventId::None are the defaults.
  [[nodiscard]] NameTraits traitsOf(EventRef event) const;
  /// Null for all but a copy between host and GPU.
  [[nodiscard]] const Transfer* hostTransferOf(EventRef event) const;
};

struct Rule {
  std::string_view code;
  /// Bound::Unknown for a rule that asks for a better trace. Its finding saves nothing, and is listed last.
  Bound bound = Bound::Unknown;
  /// For the manual, in Markdown: what its findings cite, and how its fix is replayed, which is empty if it is not.
  std::string_view cites;
  std::string_view replay;
  Fixes (*findFixes)(const RuleInput&) = nullptr;
  Advice advice;
  /// The line with the most of its evidence is where the fix goes.
  bool hasPlace = true;
};

[[nodiscard]] std::span<const Rule> allRules();

}  // namespace warpline
