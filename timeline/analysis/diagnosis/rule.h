#pragma once

#include <functional>

#include "timeline/analysis/diagnosis/framework.h"
#include "timeline/analysis/diagnosis/host_culprits.h"
#include "timeline/analysis/diagnosis/stream_work.h"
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
  StartUp,
  Pipeline
};
inline constexpr auto kBoundKeys = std::to_array<std::string_view>(
    {"unknown", "kernels", "launches", "host", "data_loader", "copies", "synchronization", "allocation",
     "communication", "straggler", "start_up", "pipeline"});

/// A figure that has to be assumed. The rules' ratios are what tests/gpu/ratios.py measured on several programs.
struct Estimate {
  double least = 0;
  double likely = 0;
  double most = 0;

  [[nodiscard]] static Estimate exactly(double value) { return {value, value, value}; }
  [[nodiscard]] Estimate operator*(double factor) const { return {least * factor, likely * factor, most * factor}; }
  [[nodiscard]] Estimate operator+(Estimate more) const {
    return {least + more.least, likely + more.likely, most + more.most};
  }
};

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
  /// What must hold for the fix to be right, where the trace cannot tell: "the threads' work is independent".
  std::string_view condition;
  /// The range of the first change's amount, where that is assumed.
  std::optional<Estimate> amount;
  /// The changes are the best case, so their replay is an upper bound too.
  bool isBestCase = false;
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
  const StreamWork& streams;
  const Job& job;
  /// The mean step, where the scope consists of steps.
  std::optional<Duration> step;

  /// A part of the scope's time: "9.3 ms of each 10.8 ms step", or "1.2 s of the critical path".
  [[nodiscard]] std::string describeShare(Duration time) const;
  /// The segments that pass a test. Neighbors of one event count once.
  [[nodiscard]] Evidence onPath(const std::function<bool(const PathSegment&)>& test) const;
  /// The copies between host and GPU that pass a test, with their time on the path and that of their calls.
  [[nodiscard]] Evidence onCopies(const std::function<bool(const Transfer&)>& test) const;
  /// That of the first trace with work on a GPU.
  [[nodiscard]] Framework framework() const;
  [[nodiscard]] const Gpu& gpuOf(const Work& work) const;
  /// For each SharedName, whether it is a kernel's whose full name has any of the marks.
  [[nodiscard]] std::vector<bool> kernelsWith(std::initializer_list<std::string_view> marks) const;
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
  /// The codes of rules that name the cause of what this one sees. A finding of this rule is left out where it would
  /// come before one of theirs that gains nearly as much.
  std::vector<std::string_view> yieldsTo;
};

[[nodiscard]] std::span<const Rule> allRules();
/// Those among them that go by the counters and samples of kernels.
[[nodiscard]] std::vector<Rule> counterRules();

}  // namespace warpline
