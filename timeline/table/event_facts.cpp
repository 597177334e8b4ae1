#include "timeline/table/event_facts.h"

#include <fmt/core.h>

#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

class FactList {
 public:
  FactList(const TraceSet& traces, EventRef ref)
      : traces_(traces), trace_(traces[ref.trace]), ref_(ref), event_(trace_.event(ref.event)) {}

  std::vector<Fact> collect() {
    const EventKind kind = trace_.kindOf(event_.name);
    if (kind != EventKind::Mark) add("Duration", exactly(event_.duration));
    if (const std::optional<Duration> queued = queuedTime(trace_, event_); queued && isGpuWork(kind)) {
      add("Queued for", formatDuration(*queued));
    }
    if (kind == EventKind::Kernel) addLaunch(trace_.launchOf(event_));
    if (isTransfer(kind)) addTransfer(trace_.transferOf(event_));
    if (kind == EventKind::Wait) addWait(trace_.waitOf(event_));
    if (kind == EventKind::Graph) add("Graph id", std::to_string(event_.detail));
    for (Fact& fact : facts_) fact.isKey = true;
    add(kind == EventKind::Mark ? "Time" : "Start", formatTime(traces_.spanOf(ref_).start));
    if (kind != EventKind::Mark) add("End", formatTime(traces_.spanOf(ref_).end));
    addPlace();
    addLinks(kind);
    for (const Argument& argument : trace_.arguments(event_.id))
      add(toValidUtf8(argument.key), toValidUtf8(argument.value));
    return std::move(facts_);
  }

 private:
  static std::string exactly(Duration duration) {
    if (duration < kMicrosecond) return formatDuration(duration);
    const Duration small = duration < kMillisecond ? kMicrosecond : kMillisecond;
    return formatInUnit(duration, duration < kSecond ? small : kSecond, {1});
  }

  void add(std::string label, std::string value, EventId link = EventId::None) {
    facts_.push_back({std::move(label), std::move(value),
                      link == EventId::None ? std::nullopt : std::optional(EventRef{ref_.trace, link})});
  }

  void addNumber(std::string label, std::int64_t number) {
    if (number >= 0) add(std::move(label), std::to_string(number));
  }

  void addLaunch(const Launch& launch) {
    if (launch.grid.volume() > 0) add("Grid", formatDim3(launch.grid));
    if (launch.block.volume() > 0) add("Block", formatDim3(launch.block));
    if (launch.cluster.volume() > 0) add("Cluster", formatDim3(launch.cluster));
    addNumber("Registers per thread", launch.registers);
    if (launch.sharedBytes >= 0 && launch.dynamicSharedBytes >= 0) {
      add("Shared: static + dynamic",
          fmt::format("{} + {} B", formatCount(launch.sharedBytes - launch.dynamicSharedBytes),
                      formatCount(launch.dynamicSharedBytes)));
    } else if (launch.sharedBytes >= 0) {
      add("Shared memory", formatCount(launch.sharedBytes) + " B");
    }
    if (launch.carveOutBytes >= 0) add("Carve-out", formatBytes(launch.carveOutBytes));
    // A kernel that spills may still report 0, so 0 says nothing.
    if (launch.localBytes > 0) add("Local memory per thread", formatBytes(launch.localBytes));
    if (launch.partitionSms > 0) add("Green context", formatCount(launch.partitionSms, "SM"));
  }

  void addTransfer(const Transfer& transfer) {
    if (transfer.bytes >= 0) add("Size", formatCount(transfer.bytes) + " B");
    if (const auto rate = bandwidthOf(transfer.bytes, event_.duration)) add("Bandwidth", formatBandwidth(*rate));
    const auto addEnd = [this](const char* label, MemoryKind kind, int gpu) {
      std::vector<std::string> parts;
      if (kind != MemoryKind::Unknown) parts.push_back(std::string(kMemoryKindNames.at(indexOf(kind))) + " memory");
      if (gpu >= 0) parts.push_back("GPU " + std::to_string(gpu));
      if (!parts.empty()) add(label, joined(parts, ", "));
    };
    addEnd("From", transfer.source, transfer.sourceGpu);
    addEnd("To", transfer.target, transfer.targetGpu);
  }

  void addWait(const Wait& wait) {
    addNumber("Stream", wait.stream);
    addNumber("Waits for event", wait.event);
    addNumber("Waits for stream", wait.awaitedStream);
  }

  void addPlace() {
    const RowId row = trace_.rowOf(event_.id);
    const auto describe = [&](RowId id) {
      const Row& place = trace_.row(id);
      std::vector<std::string> parts;
      if (place.number != kUnknown) parts.push_back(std::to_string(place.number));
      if (place.label != NameId::None) parts.emplace_back(trace_.fullName(place.label));
      if (!parts.empty()) add(std::string(infoOf(place.kind).title), joined(parts, " · "));
    };
    for (const RowKind kind : {RowKind::Gpu, RowKind::Process, RowKind::Context, RowKind::Stream, RowKind::Thread}) {
      if (const RowId id = trace_.ancestor(row, kind); id != RowId::None) describe(id);
    }
  }

  void addLinks(EventKind kind) {
    if (const EventId call = trace_.callOf(event_.id); call != EventId::None) {
      add(kind == EventKind::Wait ? "Called as" : "Launched by", labelOf(trace_, trace_.event(call)), call);
    }
    if (kind != EventKind::Call) return;
    if (event_.detail != 0) add("Correlation id", std::to_string(event_.detail));
    constexpr std::size_t kMostListed = 12;
    const std::span<const EventId> launched = trace_.launchedBy(event_.id);
    const std::vector<EventId> first = trace_.firstLaunchedBy(event_.id, kMostListed);
    for (const EventId id : first) add(id == first.front() ? "On the GPU" : "", labelOf(trace_, trace_.event(id)), id);
    if (launched.size() > first.size())
      add("", "and " + formatCount(std::ssize(launched) - std::ssize(first)) + " more");
  }

  const TraceSet& traces_;
  const Trace& trace_;
  EventRef ref_;
  Event event_;
  std::vector<Fact> facts_;
};

}  // namespace

std::optional<Duration> queuedTime(const Trace& trace, const Event& work) {
  const EventId call = trace.callOf(work.id);
  if (call == EventId::None) return std::nullopt;
  return std::max(work.start - trace.event(call).end(), Duration{});
}

std::string labelOf(const Trace& trace, const Event& event) {
  constexpr std::size_t kLongestLabel = 300;
  std::string label = oneLine(trace.shortName(event.name), kLongestLabel);
  if (isTransfer(trace.kindOf(event.name)) && trace.transferOf(event).bytes >= 0) {
    label += " " + formatBytes(static_cast<double>(trace.transferOf(event).bytes));
  }
  return label;
}

std::vector<Fact> factsOf(const TraceSet& traces, EventRef ref) { return FactList(traces, ref).collect(); }

}  // namespace warpline
