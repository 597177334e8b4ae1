#include "timeline/analysis/operators/operator_facts.h"

#include <cmath>

#include "timeline/analysis/operators/breakdown.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/autograd_links.h"
#include "timeline/query/range_ownership.h"

namespace warpline {
namespace {

void addSiteFacts(const ReportRequest& request, EventRef kernel, std::vector<Fact>& facts, const Job& job) {
  const Trace& trace = (*request.traces)[kernel.trace];
  const LaunchSites& sites = launchSitesOf(*request.traces, kernel.trace, job);
  const LaunchSite& site = sites.of(kernel.event);
  const OperatorShape& shape = sites.shapes[site.shape];
  if (!shape.name.empty()) facts.push_back({"Operator", std::string(shape.name)});
  if (site.event != EventId::None) facts.back().link = EventRef{kernel.trace, site.event};
  if (const std::span<const std::string_view> modules = sites.modules[site.modules]; !modules.empty())
    facts.push_back({"Module", joined(modules.last(std::min<std::size_t>(modules.size(), 2)), " › ")});
  if (!shape.shapes.empty())
    facts.push_back({"Shapes", shape.shapes + (shape.types.empty() ? "" : " in " + shape.types)});
  const KernelSums sums = sumsOf(sites, site, peaksOf(request, trace, trace.launchOf(trace.event(kernel.event)).gpu));
  const bool isOfMemory = sums.flops == 0 || sums.memoryTime > sums.computeTime;
  const double rate = 1e9 * (isOfMemory ? sums.bytes : sums.flops) / sums.time.real();
  if (!std::isfinite(rate) || rate <= 0) return;
  std::string text = isOfMemory ? formatBandwidth(rate) : formatFlopRate(rate);
  if (const std::optional<double> percent = sums.peakPercent())
    text += ", " + formatPercent(*percent < 1 ? *percent : std::round(*percent)) + " of the " +
            std::string(isOfMemory ? "memory" : kPrecisionTitles.at(indexOf(site.precision.value()))) + " peak";
  facts.push_back({site.kernels > 1 ? "Its " + std::to_string(site.kernels) + " kernels" : "Rate", text});
}

void addAutogradFacts(const Trace& trace, EventRef event, std::vector<Fact>& facts, const Job& job) {
  const EventId inner = isGpuWork(trace.kindOf(event.event)) ? trace.callOf(event.event) : event.event;
  const AutogradLinks& links = AutogradLinks::of(trace, job);
  if (inner == EventId::None || links.all().empty()) return;
  std::vector<EventId> chain = RangeOwnership::of(trace).chainOf(inner);
  chain.push_back(inner);
  const auto add = [&](const char* label, EventId other) {
    const std::string_view name = operatorNameOf(trace, trace.nameOf(other));
    facts.push_back({label, std::string(name.substr(name.rfind(' ') + 1)), EventRef{event.trace, other}});
  };
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    if (const AutogradLinks::Link* found = links.ofBackward(*link)) return add("Forward", found->forward);
    if (const AutogradLinks::Link* found = links.ofForward(*link)) return add("Backward", found->backward);
  }
}

}  // namespace

std::vector<Fact> modelFactsOf(const ReportRequest& request, EventRef event, const Job& job) {
  const Trace& trace = (*request.traces)[event.trace];
  std::vector<Fact> facts;
  if (trace.kindOf(event.event) == EventKind::Kernel) addSiteFacts(request, event, facts, job);
  addAutogradFacts(trace, event, facts, job);
  return facts;
}

}  // namespace warpline
