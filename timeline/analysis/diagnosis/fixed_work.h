#pragma once

#include "timeline/analysis/diagnosis/rule.h"

namespace warpline {

/// A model of the GPU's work after a fix: which launches stay, and how long they take.
class FixedWork {
 public:
  explicit FixedWork(const RuleInput& in) : in_(&in) {}

  /// Only the `launches` longest of `work` are still launched, and they take so many nanoseconds together.
  void replace(std::span<const Work> work, Estimate time, std::size_t launches = 1);
  /// A kernel's time beyond its latency is multiplied by the ratio.
  void scale(const Work& kernel, Estimate ratio);
  void remove(const Work& work) { replace({&work, 1}, {}, 0); }

  /// All the work that the fix is about, scaled up to the scope.
  [[nodiscard]] Evidence evidence() const;
  /// `subject` is what a replay calls the work that stays, such as "Fused attention".
  [[nodiscard]] Fix fix(std::string action, std::string message, std::string subject) const;

 private:
  const RuleInput* in_;
  Evidence evidence_;
  std::vector<EventRef> kept_;
  std::vector<EventRef> removed_;
  Duration keptTime_;
  Estimate fixedTime_;
};

}  // namespace warpline
