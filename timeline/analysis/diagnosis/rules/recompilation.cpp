#include <fmt/format.h>

#include "timeline/analysis/diagnosis/rule.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

bool isCompiling(const Trace& trace, NameId name) {
  return trace.kindOf(name) != EventKind::Label &&
         containsAny(trace.fullName(name), {"_compile.compile_inner", "entire_frame_compile", "backend_compile",
                                            "): compile_inner", "): cache_miss"});
}

Fixes recompilation(const RuleInput& in) {
  const std::vector<SharedName> names = namesWhere(in.traces, isCompiling);
  if (names.empty() || in.steps.all.empty()) return {};
  // To compile for the first step is no fault.
  const Time from = in.traces.clock(in.steps.trace).toShared(in.steps.afterWarmUp().front().span.start);
  std::map<SharedName, Evidence> found;
  for (const ScopedEvents& events : resolveScope(in.traces, in.request.scope, in.job)) {
    for (const RowKind kind : {RowKind::Ranges, RowKind::Operators, RowKind::Python, RowKind::Samples}) {
      events.forEach(kind, in.job, [&](RowId /*row*/, const Event& range) {
        const SharedName name = in.traces.shared(events.id(), range.name);
        const TimeRange span = in.traces.clock(events.id()).toShared(range.span());
        if (span.start >= from && std::ranges::binary_search(names, name))
          found[name].add(span, {events.id(), range.id});
      });
    }
  }
  if (found.empty()) return {};
  // The ranges nest, so the one with the most time holds the others.
  auto [name, compiling] = *std::ranges::max_element(found, {}, [](const auto& entry) { return entry.second.time; });
  compiling.subject = in.traces.shortName(name);
  return {{.action = "Keep the model from being compiled again",
           .message = fmt::format("The program compiled {} after its warm-up, for {}.",
                                  formatCount(compiling.count, "time"), formatDuration(compiling.time)),
           .evidence = compiling,
           .changes = {{.kind = ChangeKind::Host,
                        .names = {name},
                        .subject = quotedName(compiling.subject),
                        .during = {{from, kAllTime.end}}}}}};
}

}  // namespace

Rule recompilationRule() {
  return {
      .code = "recompilation",
      .bound = Bound::Host,
      .cites = "A range of `torch.compile` or JAX compiling, after the warm-up",
      .replay = "No host work in it",
      .findFixes = recompilation,
      .advice =
          {"Keep shapes the same between steps, or pad them to a few sizes.",
           "Find the cause with TORCH_LOGS=recompiles. Keep shapes the same between steps, or mark them as dynamic.",
           "Find the cause with JAX_LOG_COMPILES=1. Call jax.jit once, outside the loop, pad inputs to a few shapes, "
           "and make no changing value static."},
      .hasPlace = false};
}

}  // namespace warpline
