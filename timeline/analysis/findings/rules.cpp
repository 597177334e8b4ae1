#include "timeline/analysis/findings/rules.h"

#include <algorithm>
#include <iterator>

#include "timeline/base/text.h"

namespace warpline {

std::span<const Rule> findingRules() {
  static const std::vector<Rule> kRules = [] {
    std::vector<Rule> rules;
    for (const auto list : {transferRules, hostRules, kernelRules, modelRules})
      std::ranges::copy(list(), std::back_inserter(rules));
    return rules;
  }();
  return kRules;
}

std::string nameInMessage(const Trace& trace, EventId event) {
  return oneLine(trace.shortName(trace.nameOf(event)), 60);
}

}  // namespace warpline
