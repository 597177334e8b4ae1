#include "timeline/analysis/diagnosis/finding_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/event_stacks.h"

namespace warpline {
namespace {

/// How often the scope has a call of that name from that line.
std::int64_t callsFrom(const ScopedEvents& events, EventStacks& stacks, EventId call, const Job& job) {
  const Trace& trace = events.trace();
  const auto placeOf = [&](EventId id) {
    const EventStack stack = stacks.of(id);
    const StackFrame* own = innermostOwn(stack.frames);
    return own == nullptr ? std::pair<std::string_view, int>() : std::pair(own->file, own->line);
  };
  const auto place = placeOf(call);
  std::map<AttributeId, bool> isSame;
  std::int64_t count = 0;
  events.forEachInShard(RowKind::Calls, {}, job, [&](const Event& other) {
    const AttributeId id = other.name == trace.nameOf(call) ? stacks.recordedFor(other.id) : AttributeId::None;
    if (id == AttributeId::None) return;
    const auto [entry, isNew] = isSame.try_emplace(id);
    if (isNew) entry->second = placeOf(other.id) == place;
    count += entry->second ? 1 : 0;
  });
  return count;
}

}  // namespace

std::optional<FindingLine> lineOfEvidence(const ReportRequest& request, const Evidence& evidence, const Job& job) {
  const TraceId id = evidence.example.trace;
  const TimeRange longest = request.traces->clock(id).toLocal(evidence.longest);
  const Trace& trace = (*request.traces)[id];
  EventStacks stacks(trace, job);
  if (!stacks.hasAny()) return std::nullopt;
  EventId event = evidence.example.event;
  EventStack stack = event == EventId::None ? EventStack() : stacks.of(event);
  const bool isOfNext = stack.frames.empty() && !longest.empty();
  if (isOfNext) {
    // The host's own work has no stack, but the launch that ends it has.
    const Column<EventId>& kernels = trace.kernelsByStart();
    const std::uint32_t next =
        kernels.partitionPoint([&](EventId kernel) { return trace.event(kernel).start < longest.end; });
    if (next == kernels.size() || trace.callOf(kernels[next]) == EventId::None) return std::nullopt;
    event = trace.callOf(kernels[next]);
    stack = stacks.of(event);
  }
  const StackFrame* own = innermostOwn(stack.frames);
  if (own == nullptr) return std::nullopt;
  const std::string function = oneLine(own->function, 60);
  std::string where = "in " + function;
  if (own->line > 0)
    where = stack.hasFirstLines ? fmt::format("in {} ({})", function, oneLine(own->place(), 80))
                                : "at " + oneLine(own->place(), 80);
  const EventKind kind = trace.kindOf(event);
  if (isOfNext)
    return FindingLine{*own, where.starts_with("at ") ? "before" + where.substr(2) : where,
                       fmt::format("The longest wait ends with a launch {}.", where)};
  if (kind == EventKind::Call || kind == EventKind::Wait) {
    const EventId call = kind == EventKind::Wait ? trace.callOf(event) : event;
    const std::int64_t count =
        stack.hasFirstLines
            ? 0
            : callsFrom(resolveScope(*request.traces, request.scope, job)[indexOf(id)], stacks, call, job);
    return FindingLine{*own, where,
                       count > 1
                           ? fmt::format("The longest is {}, which calls it {}.", where, formatCount(count, "time"))
                           : fmt::format("The longest is {}.", where)};
  }
  if (!isGpuWork(kind)) return FindingLine{*own, where, fmt::format("The longest is {}.", where)};
  const char* verb = stack.isOfForward   ? "belongs to a forward pass"
                     : stack.isOfCapture ? "was captured"
                                         : "was launched";
  return FindingLine{*own, where, fmt::format("The longest {} {}.", verb, where)};
}

}  // namespace warpline
