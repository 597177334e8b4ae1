#include "timeline/analysis/replay/change.h"

#include <fmt/format.h>

#include "timeline/analysis/thresholds.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/query/host_functions.h"
#include "timeline/query/range_families.h"

namespace warpline {
namespace {

std::string takesTimes(double factor) {
  if (factor == 0) return "no time";
  return factor == 0.5 ? "half as long" : fmt::format("{} times as long", formatNumber(factor));
}

}  // namespace

std::string Change::describe() const {
  switch (kind) {
    case ChangeKind::Kernel:
      return subject + " takes " + takesTimes(amount);
    case ChangeKind::Host:
      return fmt::format("{}{} takes {}", isOfOwnWork ? "The program's own host work" : "All host work",
                         names.empty() ? "" : " in " + subject, takesTimes(amount));
    case ChangeKind::Drop:
      return subject + (work.empty() ? " is not called" : " fall away");
    case ChangeKind::Pinned:
      if (amount == 0) return "Small copies do not block";
      return fmt::format("Copies are {}of pinned memory, at {}", keepsCalls ? "" : "asynchronous and ",
                         formatBandwidth(amount * 1e9));
    case ChangeKind::Graph:
      return names.empty() ? "Each run of launches is one CUDA graph" : "Each " + subject + " is one CUDA graph";
    case ChangeKind::Streams:
      return "No stream waits for the default stream, nor that for them";
    case ChangeKind::Profiler:
      return "The profiler costs nothing";
  }
  return {};
}

std::vector<std::string> describeAll(const Changes& changes) {
  std::vector<std::string> clauses(changes.size());
  std::ranges::transform(changes, clauses.begin(), &Change::describe);
  return clauses;
}

std::string quotedName(std::string_view name) { return "“" + oneLine(name, 60) + "”"; }

std::vector<SharedName> namesOfFamily(const TraceSet& traces, std::string_view family) {
  return namesWhere(traces, [family](const Trace& trace, NameId name) {
    return isHostSpan(trace.kindOf(name)) && RangeFamilies::of(trace).title(name) == family;
  });
}

std::vector<SharedName> namesOfFunction(const TraceSet& traces, const StackFrame& frame) {
  return namesWhere(traces, [&frame](const Trace& trace, NameId name) {
    return isFrame(trace.kindOf(name)) &&
           functionOf(FrameTable::of(trace, Job()).frameNamed(name)) == functionOf(frame);
  });
}

double usualPinnedRateOf(const Gpu& gpu) {
  // PCIe 3 lasted up to Turing, PCIe 4 came with Ampere, and PCIe 5 with Hopper.
  if (gpu.isForeign != 0 || gpu.major == 0 || gpu.major == 8) return 25;
  return gpu.major < 8 ? 12 : 50;
}

Changes changesFor(const TraceSet& traces, EventRef event) {
  const Trace& trace = traces[event.trace];
  const Event stored = trace.event(event.event);
  const EventKind kind = trace.kindOf(stored.name);
  const SharedName name = traces.nameOf(event);
  if (kind == EventKind::Kernel || kind == EventKind::Graph)
    return {{ChangeKind::Kernel, {name}, quotedName(traces.shortName(name)), 0.5}, {ChangeKind::Graph}};
  if (kind == EventKind::Call) return {{ChangeKind::Drop, {name}, quotedName(traces.fullName(name))}};
  if (trace.traitsOf(stored.name).route == CopyRoute::HostAndDevice && trace.transferOf(stored).isPageable())
    return {{.kind = ChangeKind::Pinned,
             .amount = usualPinnedRateOf(trace.gpus()[indexOf(trace.row(trace.rowOf(event.event)).gpu)]),
             .keepsCalls = true}};
  if (kind == EventKind::SampledFrame) {
    const StackFrame frame = parseFrame(trace.fullName(stored.name));
    return {{ChangeKind::Host, namesOfFunction(traces, frame), quotedName(frame.shortFunction()), 0.5}};
  }
  if (!isHostSpan(kind)) return {};
  const std::string_view family = RangeFamilies::of(trace).title(stored.name);
  const std::vector<SharedName> names = namesOfFamily(traces, family);
  return {{ChangeKind::Host, names, quotedName(family), 0.5}, {ChangeKind::Graph, names, quotedName(family)}};
}

}  // namespace warpline
