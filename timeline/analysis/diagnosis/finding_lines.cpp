#include "timeline/analysis/diagnosis/finding_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/event_stacks.h"
#include "timeline/query/source_lines.h"

namespace warpline {
namespace {

/// How often the scope has a call of that name from that line.
std::int64_t callsFrom(const ScopedEvents& events, EventStacks& stacks, EventId call, const Job& job) {
  const Trace& trace = events.trace();
  const auto placeOf = [&](EventId id) {
    const EventStack stack = stacks.outlineOf(id);
    const StackFrame* own = sourceLinesOf(trace, job).choose(stack.frames);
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

/// An instance of some evidence, with its place in the program.
struct PlacedInstance {
  Evidence::Instance instance;
  /// The event that has the stack.
  EventId event = EventId::None;
  EventStack stack;
  StackFrame frame;
  /// The host's own work has no stack, but the launch that ends it has.
  bool isOfNext = false;
};

std::optional<PlacedInstance> place(const TraceSet& traces, EventStacks& stacks, const Evidence::Instance& instance,
                                    const Job& job) {
  const Trace& trace = traces[instance.event.trace];
  const TimeRange span = traces.clock(instance.event.trace).toLocal(instance.span);
  PlacedInstance placed{instance, instance.event.event};
  if (placed.event != EventId::None) placed.stack = stacks.outlineOf(placed.event);
  placed.isOfNext = placed.stack.frames.empty() && !span.empty() &&
                    (placed.event == EventId::None || !isGpuWork(trace.kindOf(placed.event)));
  if (placed.isOfNext) {
    const Column<EventId>& kernels = trace.kernelsByStart();
    const std::uint32_t next =
        kernels.partitionPoint([&](EventId kernel) { return trace.event(kernel).start < span.end; });
    if (next == kernels.size() || trace.callOf(kernels[next]) == EventId::None) return std::nullopt;
    placed.event = trace.callOf(kernels[next]);
    placed.stack = stacks.outlineOf(placed.event);
  }
  const StackFrame* own = sourceLinesOf(trace, job).choose(placed.stack.frames);
  if (own == nullptr) return std::nullopt;
  placed.frame = *own;
  return placed;
}

/// The longest instance of the line with the most time, in the trace of the evidence's example.
std::optional<PlacedInstance> placeWithMostTime(const TraceSet& traces, EventStacks& stacks, const Evidence& evidence,
                                                const Job& job) {
  if (evidence.instances.empty()) return place(traces, stacks, {evidence.longest, evidence.example}, job);
  struct Line {
    Duration time;
    std::optional<PlacedInstance> longest;
  };
  std::map<std::tuple<std::string_view, int, std::string_view>, Line> lines;
  for (const Evidence::Instance& instance : evidence.instances) {
    job.throwIfCanceled();
    std::optional<PlacedInstance> placed =
        instance.event.trace == evidence.example.trace ? place(traces, stacks, instance, job) : std::nullopt;
    if (!placed) continue;
    Line& line = lines[{placed->frame.file, placed->frame.line, placed->frame.function}];
    line.time = addSaturating(line.time, instance.span.length());
    if (!line.longest || instance.span.length() > line.longest->instance.span.length())
      line.longest = std::move(placed);
  }
  if (lines.empty()) return std::nullopt;
  return std::ranges::max_element(lines, {}, [](const auto& entry) { return entry.second.time; })->second.longest;
}

}  // namespace

std::optional<FindingLine> lineOfEvidence(const ReportRequest& request, const Evidence& evidence, const Job& job) {
  const TraceId id = evidence.example.trace;
  const Trace& trace = (*request.traces)[id];
  EventStacks stacks(trace, job);
  const std::optional<PlacedInstance> placed =
      stacks.hasAny() ? placeWithMostTime(*request.traces, stacks, evidence, job) : std::nullopt;
  if (!placed) return std::nullopt;
  const auto& [example, event, stack, own, isOfNext] = *placed;
  const std::string function = oneLine(own.shortFunction(), 60);
  std::string where = "in " + function;
  if (own.line > 0)
    where = stack.hasFirstLines ? fmt::format("in {} ({})", function, oneLine(own.place(), 80))
                                : "at " + oneLine(own.place(), 80);
  const EventKind kind = trace.kindOf(event);
  FindingLine line{own, where, fmt::format("The most time is {}.", where), example};
  if (isOfNext) {
    if (where.starts_with("at ")) line.place = "before" + where.substr(2);
    line.sentence = fmt::format("The most time comes before a launch {}.", where);
  } else if (isGpuWork(kind)) {
    const char* verb = stack.isOfForward   ? "that belongs to a forward pass"
                       : stack.isOfCapture ? "captured"
                                           : "launched";
    line.sentence = fmt::format("The most time is in work {} {}.", verb, where);
  } else if ((kind == EventKind::Call || kind == EventKind::Wait) && !stack.hasFirstLines) {
    const std::int64_t count = callsFrom(resolveScope(*request.traces, request.scope, job)[indexOf(id)], stacks,
                                         kind == EventKind::Wait ? trace.callOf(event) : event, job);
    if (count > 1)
      line.sentence = fmt::format("The most time is {}, which calls it {}.", where, formatCount(count, "time"));
  }
  return line;
}

}  // namespace warpline
