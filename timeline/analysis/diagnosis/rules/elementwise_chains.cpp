#include <fmt/format.h>

#include "timeline/analysis/diagnosis/kernel_savings.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

bool canFuse(const Trace& trace, NameId name) {
  return trace.traitsOf(name).kernelClass == KernelClass::Elementwise && contains(trace.fullName(name), "at::native") &&
         contains(trace.fullName(name), "elementwise_kernel");
}

Fixes elementwiseChains(const RuleInput& in) {
  // Two neighbors are often unrelated.
  constexpr std::size_t kShortestChain = 3;
  const std::vector<SharedName> names = namesWhere(in.traces, canFuse);
  if (names.empty()) return {};
  KernelSavings savings(in);
  std::int64_t chains = 0;
  for (const ScopedEvents& events : resolveScope(in.traces, in.request.scope, in.job)) {
    std::vector<Event> chain;
    const auto endChain = [&] {
      if (chain.size() >= kShortestChain) {
        ++chains;
        const EventId longest = std::ranges::max(chain, {}, &Event::duration).id;
        for (const Event& link : chain)
          savings.add(events.id(), {link.duration, 1, link.span(), link.id},
                      link.id == longest ? Duration() : link.duration);
      }
      chain.clear();
    };
    RowId lastStream = RowId::None;
    events.forEach(RowKind::Stream, in.job, [&](RowId stream, const Event& work) {
      const bool isLink = std::ranges::binary_search(names, in.traces.shared(events.id(), work.name));
      // Kernels with another grid work on tensors of another size.
      if (!isLink || stream != lastStream ||
          (!chain.empty() && events.trace().launchOf(work).grid != events.trace().launchOf(chain.back()).grid))
        endChain();
      if (isLink) chain.push_back(work);
      lastStream = stream;
    });
    endChain();
  }
  return {savings.fix("Fuse the elementwise operators",
                      fmt::format("{} of one size ran back to back, in {}, for {}. If each feeds the next, a chain "
                                  "could take as long as its longest kernel.",
                                  formatCount(savings.evidence().count, "elementwise kernel"),
                                  formatCount(chains, "chain"), formatDuration(savings.evidence().time)))};
}

}  // namespace

Rule elementwiseChainsRule() {
  return {.code = "elementwise_chains",
          .bound = Bound::Kernels,
          .cites = "Three or more of PyTorch's elementwise kernels in a row, with one grid",
          .replay = "Only the longest of each chain takes time",
          .findFixes = elementwiseChains,
          .advice = {"Fuse them, as torch.compile does."}};
}

}  // namespace warpline
