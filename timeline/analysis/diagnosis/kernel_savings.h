#pragma once

#include "timeline/analysis/diagnosis/rule.h"

namespace warpline {

/// Time that a fix would take off kernels, which becomes a change for each of their names.
class KernelSavings {
 public:
  explicit KernelSavings(const RuleInput& in) : in_(&in) {}

  /// `kernels` are some of one name in that trace, with their whole time.
  void add(TraceId trace, const Cost& kernels, Duration saving);

  [[nodiscard]] const Evidence& evidence() const { return evidence_; }
  [[nodiscard]] Fix fix(std::string action, std::string message) const;

 private:
  const RuleInput* in_;
  std::map<SharedName, Duration> savings_;
  Evidence evidence_;
  Duration largest_{-1};
};

/// What fixing one launch configuration would save.
struct LaunchSaving {
  /// Of the time in which it ran alone.
  double share = 0;
  /// A clause that follows the kernel's name: "has 8 blocks for 132 SMs".
  std::string why;
  /// The line within the kernel that is at fault, if that is known.
  StackFrame place;
};

using LaunchTest = std::function<std::optional<LaunchSaving>(TraceId, const Trace&, const Launch&)>;

/// One fix for each of the program's own kernels that has configurations which `test` faults. The kernel's name takes
/// the place of {} in `action`. A library's kernels are left out, since their users cannot change them.
[[nodiscard]] Fixes fixesOfLaunches(const RuleInput& in, std::string_view action, const LaunchTest& test);

}  // namespace warpline
