#include "app/files/chrome_writer.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <map>
#include <set>
#include <utility>

#include "app/files/surroundings.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

/// Added to all times, since an event at time 0 with no duration would read as one without a time.
constexpr Duration kLead = kMillisecond;

struct ThreadRow {
  RowKind kind;
  std::string_view category;
};

constexpr auto kThreadRows = std::to_array<ThreadRow>({{RowKind::Ranges, "user_annotation"},
                                                       {RowKind::Operators, "cpu_op"},
                                                       {RowKind::Python, "python_function"},
                                                       {RowKind::Overhead, "overhead"},
                                                       {RowKind::Marks, "mark"}});

std::string microseconds(Duration time) {
  return fmt::format("{}{}.{:03}", time.ns < 0 ? "-" : "", std::abs(time.ns / 1000), std::abs(time.ns % 1000));
}

std::string ifKnown(std::string_view key, std::int64_t value) {
  return value < 0 ? "" : fmt::format(R"(, "{}": {})", key, value);
}

std::string ifKnown(std::string_view key, Dim3 size) {
  return size.volume() == 0 ? "" : fmt::format(R"(, "{}": [{}, {}, {}])", key, size.x, size.y, size.z);
}

std::string titleOf(MemoryKind kind) {
  std::string title(kind == MemoryKind::Unknown ? "unknown" : kMemoryKindNames.at(indexOf(kind)));
  title[0] = static_cast<char>(title[0] - 'a' + 'A');
  return title;
}

std::string jsonOf(const Attribute& attribute) {
  if (attribute.type == AttributeType::Integer) return std::to_string(attribute.integer);
  if (attribute.type == AttributeType::Real) return nlohmann::json(attribute.real).dump();
  // A list is kept as the file had it, which need not have been valid.
  if (attribute.type == AttributeType::List && nlohmann::json::accept(attribute.text))
    return std::string(attribute.text);
  return jsonString(attribute.type == AttributeType::Stack ? joined(split(attribute.text, '\n'), ";") : attribute.text);
}

/// Lets each row keep its own number unless another has it.
class Numbering {
 public:
  std::int64_t of(RowRef row, std::int64_t wanted, std::int64_t group = 0) {
    const auto [entry, isNew] = numbers_.try_emplace(row, std::max<std::int64_t>(wanted, 0));
    while (isNew && !taken_.emplace(group, entry->second).second) ++entry->second;
    return entry->second;
  }

 private:
  std::map<RowRef, std::int64_t> numbers_;
  std::set<std::pair<std::int64_t, std::int64_t>> taken_;
};

class ChromeWriter {
 public:
  ChromeWriter(const ReportRequest& request, const TextSink& sink, const Job& job)
      : request_(request), traces_(*request.traces), sink_(sink), job_(job) {}

  void write() {
    const TraceFacts& facts = traces_[TraceId{}].facts();
    sink_(R"({"schemaVersion": 1, "displayTimeUnit": "ns", "deviceProperties": [)" + joined(describeGpus(), ", ") +
          "]");
    if (facts.hasWallClock != 0)
      sink_(ifKnown("baseTimeNanoseconds", facts.wallClockOrigin - traces_.clock(TraceId{}).offset.ns - kLead.ns));
    sink_(ifKnown("timeOriginNanoseconds", kLead.ns));
    sink_(fmt::format(R"(, "warplineSourceId": "{:016x}")", facts.contentId));
    if (traces_.size() == 1 && facts.host != NameId::None)
      sink_(R"(, "host_name": )" + jsonString(traces_[TraceId{}].fullName(facts.host)));
    if (traces_.size() == 1 && facts.rank >= 0)
      sink_(fmt::format(R"(, "distributedInfo": {{"rank": {}}})", facts.rank));
    sink_(R"(, "traceEvents": [)");
    for (const ScopedEvents& events : resolveScope(traces_, request_.scope, job_)) {
      writeTrace(events);
      firstCorrelation_ += events.trace().eventCount();
    }
    sink_("\n]}\n");
  }

 private:
  struct Place {
    std::int64_t pid = 0;
    std::int64_t tid = 0;
  };

  std::vector<std::string> describeGpus() {
    std::vector<std::string> texts;
    for (const TraceId id : traces_.ids()) {
      for (const Gpu& gpu : traces_[id].gpus()) {
        const Row& row = traces_[id].row(gpu.row);
        std::string text = fmt::format(R"({{"id": {}, "name": {})", pids_.of({id, gpu.row}, row.number),
                                       jsonString(traces_[id].fullName(row.label)));
        for (const auto& [key, value] : std::initializer_list<std::pair<const char*, std::int64_t>>{
                 {"totalGlobalMem", gpu.memoryBytes},
                 {"computeMajor", gpu.isForeign != 0 ? 0 : gpu.major},
                 {"computeMinor", gpu.minor},
                 {"numSms", gpu.smCount},
                 {"warpSize", gpu.warpSize},
                 {"maxThreadsPerMultiprocessor", std::int64_t{gpu.warpsPerSm} * 32},
                 {"regsPerMultiprocessor", gpu.registersPerSm},
                 {"regsPerBlock", gpu.registersPerBlock},
                 {"sharedMemPerMultiprocessor", gpu.sharedPerSm},
                 {"sharedMemPerBlockOptin", gpu.sharedPerBlockOptIn}}) {
          if (value > 0 || key == std::string_view("computeMinor")) text += ifKnown(key, value);
        }
        texts.push_back(text + "}");
      }
    }
    return texts;
  }

  void writeTrace(const ScopedEvents& events) {
    const Trace& trace = events.trace();
    const Surroundings host = surroundingsOf(events, job_);
    const EventBits& calls = host.calls;
    events.forEach(RowKind::Stream, job_, [&](RowId row, const Event& work) { writeWork(events.id(), row, work); });
    for (std::uint32_t rank = 0; rank < calls.size(); ++rank) {
      job_.poll(rank);
      const Event call = trace.event(idAt<EventId>(calls.select(rank)));
      const Place place = placeOfThread(events.id(), trace.rowOf(call.id));
      writeEvent(events.id(), call, place, "cuda_runtime", trace.fullName(call.name),
                 ifKnown("correlation", correlationOf(call.id)));
      if (!trace.launchedBy(call.id).empty()) writeFlow(events.id(), call, place, call.id, R"("s")");
    }
    for (std::uint32_t rank = 0; rank < host.ranges.size(); ++rank) {
      job_.poll(rank);
      writeRange(events.id(), trace.event(idAt<EventId>(host.ranges.select(rank))));
    }
  }

  void writeRange(TraceId id, const Event& range) {
    const Trace& trace = traces_[id];
    const RowId track = trace.rowOf(range.id);
    const Row& row = trace.row(track);
    const std::string_view name = trace.fullName(range.name);
    const std::string_view label = trace.fullName(row.label);
    if (trace.row(row.parent).kind == RowKind::Thread) {
      // A thread whose ranges all have a domain launches for other threads' ranges, so the domain must not be lost.
      const std::string scope = label.empty() ? "" : R"(, "scope": )" + jsonString(label);
      return writeEvent(id, range, placeOfThread(id, track),
                        std::ranges::find(kThreadRows, row.kind, &ThreadRow::kind)->category, name, {}, scope);
    }
    if (row.kind != RowKind::Ranges || trace.row(row.parent).kind != RowKind::Process) return;
    // On a thread, it would come to own launches.
    const Place place{pids_.of({id, row.parent}, trace.row(row.parent).number), 0};
    const std::string common =
        fmt::format(R"("cat": {}, "name": {}, "id": {})", jsonString(label), jsonString(name), correlationOf(range.id));
    add(fmt::format(R"({{"ph": "b", {}, {}, "args": {{{}}}}})", common, whenAndWhere(id, range, place),
                    attributesOf(id, range).erase(0, 2)));
    add(fmt::format(R"({{"ph": "e", {}, {}}})", common, whenAndWhere(id, {.start = range.end()}, place)));
  }

  void writeWork(TraceId id, RowId stream, const Event& work) {
    const Trace& trace = traces_[id];
    const RowId context = trace.row(stream).parent;
    const RowId gpu = trace.row(context).parent;
    const Place place{pids_.of({id, gpu}, trace.row(gpu).number), std::max<std::int64_t>(trace.row(stream).number, 0)};
    nameOnce({id, gpu}, place, "process_name", trace.title(gpu));
    const EventId call = trace.callOf(work.id);
    const std::string where = ifKnown("device", place.pid) +
                              ifKnown("context", contexts_.of({id, context}, trace.row(context).number, place.pid)) +
                              ifKnown("stream", place.tid) +
                              (call == EventId::None ? "" : ifKnown("correlation", correlationOf(call)));
    const EventKind kind = trace.kindOf(work.name);
    const std::string_view name = trace.fullName(work.name);
    if (kind == EventKind::Graph) return writeEvent(id, work, place, "gpu_user_annotation", name, {});
    if (kind == EventKind::Kernel) {
      writeEvent(id, work, place, "kernel", name, where + argumentsOf(trace.launchOf(work)));
    } else {
      const Transfer& transfer = trace.transferOf(work);
      const std::string kinds = kind == EventKind::Fill ? titleOf(transfer.target)
                                                        : titleOf(transfer.source) + " -> " + titleOf(transfer.target);
      writeEvent(id, work, place, kind == EventKind::Fill ? "gpu_memset" : "gpu_memcpy",
                 fmt::format("{} ({})", name, kinds), where + ifKnown("bytes", transfer.bytes));
    }
    if (call != EventId::None) writeFlow(id, work, place, call, R"("f", "bp": "e")");
  }

  static std::string argumentsOf(const Launch& launch) {
    const auto ifPositive = [](std::string_view key, std::int32_t value) {
      return ifKnown(key, value > 0 ? value : kUnknown);
    };
    return ifKnown("grid", launch.grid) + ifKnown("block", launch.block) + ifKnown("cluster", launch.cluster) +
           ifKnown("registers per thread", launch.registers) + ifKnown("shared memory", launch.sharedBytes) +
           ifKnown("dynamic shared memory", launch.dynamicSharedBytes) +
           ifKnown("shared memory carve-out", launch.carveOutBytes) +
           ifPositive("max active clusters", launch.maxActiveClusters) +
           ifPositive("green context SMs", launch.partitionSms);
  }

  [[nodiscard]] std::int64_t correlationOf(EventId call) const {
    return static_cast<std::int64_t>(firstCorrelation_ + indexOf(call)) + 1;
  }

  Place placeOfThread(TraceId id, RowId track) {
    const Trace& trace = traces_[id];
    const RowId thread = trace.row(track).parent;
    const RowId process = trace.row(thread).parent;
    const std::int64_t pid = pids_.of({id, process}, trace.row(process).number);
    const Place place{pid, threads_.of({id, thread}, trace.row(thread).number, pid)};
    nameOnce({id, process}, place, "process_name", trace.fullName(trace.row(process).label));
    nameOnce({id, thread}, place, "thread_name", trace.fullName(trace.row(thread).label));
    return place;
  }

  void nameOnce(RowRef row, Place place, std::string_view what, std::string_view name) {
    if (named_.insert(row).second && !name.empty())
      add(fmt::format(R"({{"ph": "M", "name": "{}", "pid": {}, "tid": {}, "args": {{"name": {}}}}})", what, place.pid,
                      place.tid, jsonString(name)));
  }

  [[nodiscard]] std::string whenAndWhere(TraceId id, const Event& event, Place place) const {
    return fmt::format(R"("pid": {}, "tid": {}, "ts": {})", place.pid, place.tid,
                       microseconds(traces_.clock(id).toShared(event.start) + kLead - Time{}));
  }

  /// Each has a comma in front.
  [[nodiscard]] std::string attributesOf(TraceId id, const Event& event) const {
    std::string arguments;
    for (const Attribute& attribute : traces_[id].attributes().of(event.id))
      arguments += fmt::format(", {}: {}", jsonString(traces_[id].keyName(attribute.key)), jsonOf(attribute));
    return arguments;
  }

  /// Each of `arguments` and `members` has a comma in front.
  void writeEvent(TraceId id, const Event& event, Place place, std::string_view category, std::string_view name,
                  std::string arguments, std::string_view members = {}) {
    arguments += attributesOf(id, event);
    const std::string phase =
        category == "mark" ? R"("i", "s": "t")" : R"("X", "dur": )" + microseconds(event.duration);
    add(fmt::format(R"({{"ph": {}, "cat": "{}", "name": {}, {}{}, "args": {{{}}}}})", phase, category, jsonString(name),
                    whenAndWhere(id, event, place), members, arguments.erase(0, 2)));
  }

  /// Other viewers draw their arrows from these.
  void writeFlow(TraceId id, const Event& event, Place place, EventId call, std::string_view phase) {
    add(fmt::format(R"({{"ph": {}, "id": {}, "cat": "ac2g", "name": "ac2g", {}}})", phase, correlationOf(call),
                    whenAndWhere(id, event, place)));
  }

  void add(const std::string& event) {
    sink_(std::exchange(separator_, ",\n"));
    sink_(event);
  }

  const ReportRequest& request_;
  const TraceSet& traces_;
  const TextSink& sink_;
  const Job& job_;
  std::string_view separator_ = "\n";
  std::size_t firstCorrelation_ = 0;
  /// Of GPUs and processes alike.
  Numbering pids_;
  Numbering contexts_;
  Numbering threads_;
  std::set<RowRef> named_;
};

}  // namespace

void writeChromeJson(const ReportRequest& request, const TextSink& sink, const Job& job) {
  ChromeWriter(request, sink, job).write();
}

}  // namespace warpline
