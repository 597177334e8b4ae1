#include "timeline/analysis/gaps/gap_explanation.h"

#include <fmt/core.h>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/host_functions.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

constexpr std::size_t kLongestName = 60;

struct Evidence {
  IdleCause cause = IdleCause::Unknown;
  Duration total;
  IdlePiece longest;
};

std::string awaited(const Wait& wait) {
  const std::string event = wait.event == kUnknown ? "an event" : fmt::format("event {}", wait.event);
  return wait.awaitedStream == kUnknown ? event : fmt::format("{} of stream {}", event, wait.awaitedStream);
}

std::string clauseFor(const Trace& trace, const IdlePiece& piece, const std::string& kernel) {
  const bool hasEvidence = piece.evidence != EventId::None;
  const Event evidence = hasEvidence ? trace.event(piece.evidence) : Event();
  const std::string name = hasEvidence ? oneLine(labelOf(trace, evidence), kLongestName) : "";
  const std::string thread = "the thread that launched " + kernel;
  switch (piece.cause) {
    case IdleCause::Unknown:
      return "the trace does not say when, on the GPU's clock, " + kernel + " was launched";
    case IdleCause::Host:
      return thread + " was outside CUDA" + (hasEvidence ? ", in " + name : "");
    case IdleCause::Dependency:
      return kernel + (hasEvidence ? " was queued behind " + awaited(trace.waitOf(evidence))
                                   : " had been launched, but was queued behind something else");
    case IdleCause::Synchronization:
      return thread + " had waited for the GPU in " + name + ", so nothing was queued";
    case IdleCause::Profiler:
      return thread + " was held up by the profiler (" + name + ")";
    default:
      break;
  }
  if (!isTransfer(trace.kindOf(evidence.name))) return thread + " was in " + name;
  const Transfer& transfer = trace.transferOf(evidence);
  return fmt::format("only a transfer ran ({}{})", name, transfer.isPageable() ? ", pageable" : "");
}

/// What the thread that launched the next kernel ran during the gap, the heaviest first.
std::vector<HostFunction> functionsIn(const TraceSet& traces, TraceId id, const Gap& gap, const Job& job) {
  const Trace& trace = traces[id];
  const EventId call = trace.clocksAgree() ? trace.callOf(gap.next.id) : EventId::None;
  if (call == EventId::None) return {};
  HostFunctions functions;
  HostStacks(trace, job)
      .forEach(trace.row(trace.rowOf(call)).parent, gap.span, [&](const HostStack& stack, TimeRange span) {
        functions.add(id, stack, traces.clock(id).toShared(span));
      });
  return functions.list();
}

GapExplanation describeGap(const TraceSet& traces, RowRef gpu, const Gap& gap, std::span<const IdlePiece> pieces,
                           const Job& job) {
  const Trace& trace = traces[gpu.trace];
  GapExplanation explanation{gpu, traces.clock(gpu.trace).toShared(gap.span)};
  std::map<std::pair<IdleCause, std::string>, Evidence> bySubject;
  for (const IdlePiece& piece : pieces) {
    explanation.split[piece.cause] += piece.span.length();
    Evidence& evidence = bySubject[{piece.cause, subjectOf(trace, piece.cause, piece.evidence)}];
    evidence.cause = piece.cause;
    evidence.total += piece.span.length();
    if (piece.span.length() > evidence.longest.span.length()) evidence.longest = piece;
  }
  std::vector<Evidence> ranked;
  ranked.reserve(bySubject.size());
  for (const auto& entry : bySubject) ranked.push_back(entry.second);
  std::ranges::stable_sort(ranked, std::greater<>(), &Evidence::total);

  const std::string kernel = oneLine(trace.shortName(gap.next.name), kLongestName);
  const Evidence& main = *std::ranges::find(ranked, explanation.split.leader(), &Evidence::cause);
  const double share = percentOf(main.total, gap.span.length());
  explanation.sentence = fmt::format(
      "GPU {} was idle for {}{} {}.", trace.row(gpu.row).number, formatDuration(gap.span.length()),
      share >= 99.5 ? ":" : fmt::format(". For {:.0f}% of that,", share), clauseFor(trace, main.longest, kernel));

  constexpr std::size_t kMostListed = 6;
  for (const Evidence& evidence : ranked) {
    if (evidence.longest.evidence == EventId::None || explanation.facts.size() == kMostListed) continue;
    explanation.facts.push_back({fmt::format("{}, {}", infoOf(evidence.cause).title, formatDuration(evidence.total)),
                                 subjectOf(trace, evidence.cause, evidence.longest.evidence),
                                 EventRef{gpu.trace, evidence.longest.evidence}});
  }
  const std::vector<HostFunction> functions = functionsIn(traces, gpu.trace, gap, job);
  for (const HostFunction& function : std::span(functions).first(std::min(functions.size(), kMostListed))) {
    const std::string inside = function.describeInside();
    explanation.facts.push_back({"Ran for " + formatDuration(function.time),
                                 oneLine(function.frame.title(), kLongestName) + (inside.empty() ? "" : ", " + inside),
                                 function.example});
  }
  explanation.facts.push_back({"Waited for", kernel, EventRef{gpu.trace, gap.next.id}});
  if (const EventId call = trace.callOf(gap.next.id); call != EventId::None)
    explanation.facts.push_back({"Launched by", labelOf(trace, trace.event(call)), EventRef{gpu.trace, call}});
  return explanation;
}

}  // namespace

std::string subjectOf(const Trace& trace, IdleCause cause, EventId evidence) {
  if (evidence == EventId::None) {
    if (cause == IdleCause::Host) return "(no range or operator)";
    return cause == IdleCause::Dependency ? "(earlier work, or the GPU's scheduler)"
                                          : "(no launch call on the GPU's clock)";
  }
  const Event event = trace.event(evidence);
  if (trace.kindOf(event.name) != EventKind::Wait) return std::string(RangeFamilies::of(trace).title(event.name));
  const std::int64_t stream = trace.waitOf(event).awaitedStream;
  return stream == kUnknown ? "an event" : fmt::format("an event of stream {}", stream);
}

std::optional<GapExplanation> explainGap(const TraceSet& traces, RowRef gpu, TimeRange window, const Job& job) {
  const Trace& trace = traces[gpu.trace];
  std::optional<Gap> longest;
  std::vector<Event> transfers;
  const auto consider = [&](const Gap& gap) {
    if (longest && gap.span.length() <= longest->span.length()) return;
    longest = gap;
    transfers.assign(gap.transfers.begin(), gap.transfers.end());
  };
  GpuWork(trace, gpu.row).sweep(traces.clock(gpu.trace).toLocal(window), job, consider, [](const Event& /*work*/) {});
  if (!longest) return std::nullopt;
  longest->transfers = transfers;
  return describeGap(traces, gpu, *longest, GapExplainer(trace).explain(*longest, longest->span), job);
}

}  // namespace warpline
