#include "timeline/analysis/diagnosis/fixed_work.h"

#include <cmath>

#include "timeline/analysis/thresholds.h"

namespace warpline {

void FixedWork::replace(std::span<const Work> work, Estimate time, std::size_t launches) {
  std::vector<Work> longestFirst(work.begin(), work.end());
  std::ranges::stable_sort(longestFirst, std::greater<>(), &Work::time);
  for (std::size_t i = 0; i < longestFirst.size(); ++i) {
    const Work& one = longestFirst[i];
    evidence_.add(one.span, one.event);
    (i < launches ? kept_ : removed_).push_back(one.event);
    if (i < launches) keptTime_ = addSaturating(keptTime_, one.time());
  }
  fixedTime_ = fixedTime_ + time;
}

void FixedWork::scale(const Work& kernel, Estimate ratio) {
  const Duration latency = std::min(kernel.time(), kShortKernel);
  replace({&kernel, 1}, ratio * (kernel.time() - latency).real() + Estimate::exactly(latency.real()));
}

Evidence FixedWork::evidence() const {
  Evidence all = evidence_;
  if (all.count > 0) all.subject = in_->traces.shortName(in_->traces.nameOf(all.example));
  all.count = in_->graph.window.scaledUp(all.count);
  all.time = in_->graph.window.scaledUp(all.time);
  return all;
}

Fix FixedWork::fix(std::string action, std::string message, std::string subject) const {
  Fix fix{std::move(action), std::move(message), evidence()};
  if (keptTime_.ns > 0) {
    fix.amount = fixedTime_ * (1 / keptTime_.real());
    fix.changes.push_back({.subject = std::move(subject), .amount = fix.amount->likely, .work = kept_});
  }
  if (!removed_.empty())
    fix.changes.push_back({.kind = ChangeKind::Drop, .subject = "The needless launches", .work = removed_});
  for (Change& change : fix.changes) std::ranges::sort(change.work);
  // GPUs work side by side.
  const Duration saving = evidence_.time - Duration{std::llround(fixedTime_.least)};
  fix.upperBound = in_->graph.window.scaledUp(saving) / std::max<std::int64_t>(std::ssize(in_->gpus), 1);
  return fix;
}

}  // namespace warpline
