#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/analysis/thresholds.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

Fixes exposedCopy(const RuleInput& in) {
  const Evidence copies =
      in.onCopies([](const Transfer& transfer) { return !transfer.isPageable() && transfer.bytes >= kLargeCopyBytes; });
  if (copies.count == 0) return {};
  return {{.action = "Copy less, or overlap kernels with the copies",
           .message = fmt::format("The run waited {} for {} between host and GPU.", formatDuration(copies.time),
                                  formatCount(copies.count, "transfer")),
           .evidence = copies,
           .upperBound = copies.time}};
}

}  // namespace

Rule exposedCopyRule() {
  return {
      .code = "exposed_copy",
      .bound = Bound::Copies,
      .findFixes = exposedCopy,
      .advice = {"Copy less, or copy in parts on another stream while kernels work on the parts that have arrived."}};
}

}  // namespace warpline
