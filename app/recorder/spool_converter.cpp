#include "app/recorder/spool_converter.h"

#include <fmt/core.h>

#include <set>

#include "app/recorder/annotation_writer.h"
#include "app/recorder/launch_history.h"
#include "app/recorder/recording_file.h"
#include "app/recorder/sample_writer.h"
#include "app/recorder/stack_writer.h"
#include "importers/nsys/export_numbers.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

using spool::RawRecord;

std::string_view textOf(const Mapping& mapping) {
  return {reinterpret_cast<const char*>(mapping.bytes().data()), mapping.bytes().size()};
}

std::int64_t whole(std::uint64_t value) { return static_cast<std::int64_t>(value); }
SqlValue unlessZero(std::uint64_t value) { return value == 0 ? SqlValue() : whole(value); }
SqlValue unlessNegative(std::int32_t value) { return value < 0 ? SqlValue() : std::int64_t{value}; }

/// Nsight Systems counts from pageable and puts unknown last, where CUPTI starts with it.
std::int64_t memoryNumberOf(std::uint32_t cupti) { return cupti == 0 ? 7 : cupti - std::int64_t{1}; }

/// Converts the spool of one process.
class ProcessConverter {
 public:
  ProcessConverter(RecordingFile& file, spool::Process process, std::string_view name)
      : file_(file),
        tables_(file.tables),
        process_(process),
        machine_(file.nextMachineFor(process.pid)),
        globalPid_(machine_ << 48 | std::int64_t{process.pid & kIdMask} << 24),
        title_(fmt::format("Process {} ({})", process.pid, oneLine(toValidUtf8(name), 60))) {
    insert(tables_.processes, {globalPid_, process.pid, name});
  }

  void convert(std::string_view bytes, std::uint32_t traced) {
    // Records come in any order, so what describes the others is read first.
    using namespace spool;
    visit<CudaStarted, End, spool::Text, Device, Context, Stream, HeldCall, MeasuredLaunch, Module, NativeStack,
          PythonFrame>(bytes);
    startsSampling_ = (traced & kKernelSamples) != 0;
    if ((traced & kFewerStacks) != 0) learnLaunches(bytes);
    const bool isCut = !visit<Kernel, Call, CallStack, Copy, Fill, spool::Wait, Polling, EventRecorded,
                              spool::Allocation, Annotation, RangeEnd, Name, Message, Dropped, Metric, Overhead,
                              GraphNode, GraphEdge, WholeGraph, Definition, PayloadFieldSize, PayloadField,
                              BinaryPayload, HostStretch, PageFaults, Cubin, SampledKernel, InstructionSamples>(bytes);
    samples_.finish();
    annotations_.finish();
    for (const auto& [thread, name] : threadNames_)
      insert(tables_.threadNames, {file_.stringId(name), {}, globalTid(thread)});
    if (isCut || (hasCuda_ && !hasEnd_))
      file_.markIncomplete(title_ + " ended without saving its last events, or could not write them.");
    reportLosses();
  }

 private:
  struct Text {
    std::string_view text;
    /// Ids of strings, 0 until they are needed.
    std::int64_t plain = 0;
    std::int64_t demangled = 0;
    std::int64_t function = 0;
  };

  /// False if the bytes end within a record.
  template <typename... Records>
  bool visit(std::string_view bytes) {
    while (const std::optional<RawRecord> raw = spool::takeRecord(bytes)) {
      const auto offer = [&](const auto& record) {
        if (record) route(*record, *raw);
        return record.has_value();
      };
      static_cast<void>((offer(raw->as<Records>()) || ...));
    }
    return bytes.empty();
  }

  void learnLaunches(std::string_view bytes) {
    for (std::string_view rest = bytes; const std::optional<RawRecord> raw = spool::takeRecord(rest);) {
      if (const auto kernel = raw->as<spool::Kernel>(); kernel && kernel->graph == 0)
        history_.noteKernel(kernel->work.correlation, kernel->name);
    }
    while (const std::optional<RawRecord> raw = spool::takeRecord(bytes)) {
      if (const auto stack = raw->as<spool::CallStack>()) add(*stack, *raw);
      if (const auto call = raw->as<spool::Call>()) history_.learn(*call, stacksTakenFor(*call));
    }
  }

  [[nodiscard]] std::optional<spool::Stacks> stacksTakenFor(const spool::Call& call) const {
    if (recentStacks_.empty()) return std::nullopt;
    const spool::CallStack& recent = recentStacks_[call.correlation % kRecentCalls];
    return recent.correlation == call.correlation ? std::optional(recent.stacks) : std::nullopt;
  }

  template <typename Record>
  void route(const Record& record, const RawRecord& raw) {
    if constexpr (requires { stacks_.add(record, raw); }) {
      stacks_.add(record, raw);
    } else if constexpr (requires { annotations_.add(record, raw); }) {
      annotations_.add(record, raw);
    } else if constexpr (requires { samples_.add(record, raw); }) {
      samples_.add(record, raw);
    } else {
      add(record, raw);
    }
  }

  void insert(ExportSchema::Table table, std::initializer_list<SqlValue> values) {
    file_.database.insert(table, values);
  }
  [[nodiscard]] std::int64_t globalTid(std::uint32_t thread) const { return globalPid_ | (thread & kIdMask); }

  void add(const spool::CudaStarted& started, const RawRecord& raw) {
    hasCuda_ = true;
    ++file_.result.cudaProcesses;
    file_.noteRank(process_.rank);
    file_.note("cupti", fmt::format("{} {}", started.cuptiVersion, raw.text<spool::CudaStarted>()));
  }
  void add(const spool::End& /*end*/, const RawRecord& /*raw*/) { hasEnd_ = true; }
  void add(const spool::Text& text, const RawRecord& raw) { texts_[text.id].text = raw.text<spool::Text>(); }
  void add(const spool::Dropped& dropped, const RawRecord& /*raw*/) { dropped_ += dropped.count; }

  void add(const spool::Message& message, const RawRecord& raw) {
    const std::string text = title_ + ": " + oneLine(toValidUtf8(raw.text<spool::Message>()), 400);
    if (message.isFatal != 0) return file_.markIncomplete(text);
    file_.warn(text, false);
  }

  void add(const spool::Device& device, const RawRecord& raw) {
    insert(tables_.devices, {file_.gpuId(device, raw.text<spool::Device>()), device.id, process_.pid});
  }

  void add(const spool::Context& context, const RawRecord& /*raw*/) {
    if (!deviceOfContext_.emplace(context.id, context.device).second) return;
    contextOfStream_.emplace(context.nullStream, context.id);
    insert(tables_.contexts, {0, machine_, process_.pid, context.device, context.id, context.nullStream,
                              context.sms > 0 ? 1 : 0, unlessZero(context.sms)});
  }

  void add(const spool::Stream& stream, const RawRecord& /*raw*/) {
    contextOfStream_.emplace(stream.id, stream.context);
    insert(tables_.streams, {0, machine_, process_.pid, stream.context, stream.id, stream.priority, stream.flag});
  }

  void add(const spool::Name& name, const RawRecord& raw) {
    const std::string_view text = raw.text<spool::Name>();
    switch (name.what) {
      case spool::Named::SystemThread:
        threadNames_[name.id] = text;
        return;
      case spool::Named::Thread:
        return annotations_.nameThread(name.id, text);
      case spool::Named::Category:
        return annotations_.nameCategory(text, name.id, raw.text<spool::Name>(1));
      case spool::Named::Device:
        return insert(tables_.deviceNames, {0, machine_, process_.pid, text, name.id});
      case spool::Named::Context:
        return insert(tables_.contextNames, {0, machine_, process_.pid, text, deviceOfContext_[name.id], name.id});
      case spool::Named::Stream:
        if (const auto context = contextOfStream_.find(name.id); context != contextOfStream_.end())
          insert(tables_.streamNames,
                 {0, machine_, process_.pid, text, deviceOfContext_[context->second], context->second, name.id});
    }
  }

  /// Counts a record without a time, which would otherwise skew every tool's figures.
  bool isTimed(std::int64_t start, std::int64_t end, std::string_view name) {
    if (start > 0 && end >= start) return true;
    ++untimed_[name];
    return false;
  }

  void addWork(ExportSchema::Table table, const spool::Work& work, std::initializer_list<SqlValue> more) {
    row_ = {file_.timeOf(work.start),
            file_.timeOf(work.end),
            work.device,
            work.context,
            {},
            work.stream,
            work.correlation,
            globalPid_};
    row_.insert(row_.end(), more);
    file_.database.insert(table, row_);
  }

  void add(spool::Kernel k, const RawRecord& /*raw*/) {
    Text& name = texts_[k.name];
    const auto measured = measured_.find(k.work.correlation);
    const bool isMeasured = measured != measured_.end();
    if (isMeasured) {
      // CUPTI's own kernels have the launch's id too, and so has each replay.
      auto& [launch, kernel] = measured->second;
      if (kernel != name.text) return;
      kernel = {};
      k.work.start = launch.start;
      k.work.end = launch.end;
    }
    if (!isTimed(k.work.start, k.work.end, name.text)) return;
    if (name.demangled == 0) {
      const std::string demangled = demangle(name.text).value_or(std::string(name.text));
      name = {name.text, file_.stringId(name.text), file_.stringId(demangled),
              file_.stringId(kernelFunctionName(demangled))};
    }
    ++(isMeasured ? file_.result.measuredLaunches : file_.result.kernels);
    addWork(isMeasured ? tables_.measuredLaunches : tables_.kernels, k.work,
            {name.demangled,      name.function,
             name.plain,          k.launchType + std::int64_t{1},
             k.registers,         k.grid[0],
             k.grid[1],           k.grid[2],
             k.block[0],          k.block[1],
             k.block[2],          k.staticShared,
             k.dynamicShared,     k.localPerThread,
             whole(k.localTotal), k.gridId,
             k.carveOut,          unlessZero(k.graphNode),
             unlessZero(k.graph), k.cluster[0],
             k.cluster[1],        k.cluster[2],
             k.maxActiveClusters});
  }

  void add(const spool::Copy& copy, const RawRecord& /*raw*/) {
    if (measured_.contains(copy.work.correlation) || !isTimed(copy.work.start, copy.work.end, "a copy")) return;
    addWork(tables_.copies, copy.work,
            {whole(copy.bytes), copy.kind, memoryNumberOf(copy.sourceKind), memoryNumberOf(copy.targetKind),
             unlessNegative(copy.sourceDevice), unlessNegative(copy.targetDevice), unlessZero(copy.graphNode)});
  }

  void add(const spool::Fill& fill, const RawRecord& /*raw*/) {
    if (measured_.contains(fill.work.correlation) || !isTimed(fill.work.start, fill.work.end, "a fill")) return;
    addWork(tables_.fills, fill.work,
            {fill.value, whole(fill.bytes), unlessZero(fill.graphNode), memoryNumberOf(fill.memoryKind)});
  }

  /// A thread may use a stream of a context other than its current one.
  spool::Work located(spool::Work work) {
    if (const auto own = contextOfStream_.find(work.stream); own != contextOfStream_.end()) work.context = own->second;
    work.device = deviceOfContext_[work.context];
    return work;
  }

  void add(spool::Wait wait, const RawRecord& /*raw*/) {
    wait.work = located(wait.work);
    if (isTimed(wait.work.start, wait.work.end, "a wait")) addWork(tables_.waits, wait.work, {wait.type, wait.event});
  }

  void add(const spool::Polling& polling, const RawRecord& raw) {
    const spool::Work& work = polling.wait.work;
    if (held_.contains(work.correlation) || !isTimed(work.start, work.end, "a run of queries")) return;
    insert(tables_.calls, {file_.timeOf(work.start), file_.timeOf(work.end), 1, globalTid(polling.thread),
                           work.correlation, file_.stringId(raw.text<spool::Polling>()), 0, SqlValue()});
    add(polling.wait, raw);
  }

  void add(const spool::EventRecorded& event, const RawRecord& /*raw*/) {
    if (held_.contains(event.work.correlation)) return;
    const spool::Work work = located(event.work);
    insert(tables_.events, {work.device, work.context, work.stream, work.correlation, globalPid_, whole(event.event)});
  }

  void add(const spool::Allocation& a, const RawRecord& /*raw*/) {
    if (!isTimed(a.work.start, a.work.end, "an allocation")) return;
    insert(tables_.allocations,
           {file_.timeOf(a.work.start), globalPid_, a.work.device, a.work.context, whole(a.address), whole(a.bytes),
            memoryNumberOf(a.memoryKind), a.isFree, a.work.correlation});
  }

  void add(spool::Call call, const RawRecord& /*raw*/) {
    Text& name = texts_[call.name];
    std::optional<spool::Stacks> stacks = history_.recall(call);
    if (const std::optional<spool::Stacks> taken = stacksTakenFor(call)) stacks = taken;
    if (!isTimed(call.start, call.end, name.text)) return;
    if (const auto held = held_.find(call.correlation); held != held_.end()) {
      // The recorder waits for the GPU with an event, and those calls get the id of the launch that it holds.
      if (contains(name.text, "Event")) return;
      call.start = std::clamp(held->second.start, call.start, call.end);
      call.end = std::clamp(held->second.end, call.start, call.end);
    }
    if (name.plain == 0) name.plain = file_.stringId(name.text);
    const std::int64_t start = file_.timeOf(call.start);
    const std::int64_t end = file_.timeOf(call.end);
    if (call.caller == spool::Caller::Overhead)
      return insert(tables_.overheads, {start, end, globalTid(call.thread), name.plain, 0});
    // CUPTI prepares the sampling of kernels within the first launch, for some tenths of a second.
    if (startsSampling_ && contains(name.text, "LaunchKernel")) {
      startsSampling_ = false;
      insert(tables_.overheads, {start, end, globalTid(call.thread), file_.stringId("Starting to sample kernels"), 0});
    }
    insert(tables_.calls, {start, end, call.caller == spool::Caller::Driver ? 1 : 0, globalTid(call.thread),
                           call.correlation, name.plain, call.status, stacks ? stacks_.chainOf(*stacks) : SqlValue()});
  }

  void add(const spool::Overhead& overhead, const RawRecord& raw) {
    insert(tables_.overheads, {file_.timeOf(overhead.start), file_.timeOf(overhead.end), globalTid(overhead.thread),
                               file_.stringId(raw.text<spool::Overhead>()), 0});
  }

  void add(const spool::HostStretch& stretch, const RawRecord& /*raw*/) {
    insert(tables_.hostSamples, {file_.timeOf(stretch.start), file_.timeOf(stretch.end), globalTid(stretch.thread),
                                 stacks_.sampledChainOf(stretch.stacks), static_cast<std::int64_t>(stretch.activity),
                                 unlessZero(stretch.gilHolder)});
  }

  void add(const spool::PageFaults& faults, const RawRecord& /*raw*/) {
    if (!isTimed(faults.start, faults.end, "a page fault")) return;
    if (faults.device < 0)
      return insert(tables_.cpuFaults, {file_.timeOf(faults.start), globalPid_, whole(faults.address)});
    insert(tables_.gpuFaults, {file_.timeOf(faults.start), file_.timeOf(faults.end), globalPid_, faults.device,
                               whole(faults.address), faults.count});
  }

  void add(const spool::HeldCall& held, const RawRecord& /*raw*/) { held_[held.correlation] = held; }
  void add(const spool::MeasuredLaunch& launch, const RawRecord& raw) {
    measured_[launch.correlation] = {launch, raw.text<spool::MeasuredLaunch>()};
  }

  void add(const spool::Metric& metric, const RawRecord& raw) {
    insert(tables_.metrics, {globalPid_, metric.correlation, file_.stringId(raw.text<spool::Metric>()), metric.value});
  }

  void add(const spool::CallStack& call, const RawRecord& /*raw*/) {
    recentStacks_.resize(kRecentCalls);
    recentStacks_[call.correlation % kRecentCalls] = call;
  }

  void add(const spool::GraphNode& node, const RawRecord& /*raw*/) {
    insert(tables_.graphNodes, {file_.timeOf(node.time), file_.timeOf(node.time), globalTid(node.thread),
                                whole(node.id), unlessZero(node.original), node.type, stacks_.chainOf(node.stacks)});
  }

  void add(const spool::GraphEdge& edge, const RawRecord& /*raw*/) {
    insert(tables_.graphEdges, {globalPid_, whole(edge.from), whole(edge.to)});
  }

  void add(const spool::WholeGraph& graph, const RawRecord& /*raw*/) {
    if (!isTimed(graph.work.start, graph.work.end, "a graph")) return;
    ++file_.result.wholeGraphs;
    addWork(tables_.wholeGraphs, graph.work, {whole(graph.graph)});
  }

  void add(const spool::Definition& definition, const RawRecord& raw) {
    insert(tables_.definitions, {globalPid_, file_.stringId(raw.text<spool::Definition>()),
                                 file_.stringId(raw.text<spool::Definition>(1)), definition.line});
  }

  void reportLosses() {
    if (dropped_ > 0) file_.warn(title_ + ": CUPTI dropped " + formatCount(whole(dropped_), "record") + ".", true);
    std::int64_t count = 0;
    std::vector<std::string> names;
    for (const auto& [name, times] : untimed_) {
      count += times;
      const std::string shown = shortKernelName(demangle(name).value_or(toValidUtf8(name)));
      names.push_back(times == 1 ? shown : fmt::format("{} × {}", shown, formatCount(times)));
    }
    if (count == 0) return;
    file_.warn(fmt::format("{}: {} had not finished when recording ended, or got no time: {}.", title_,
                           formatCount(count, "record"), oneLine(joined(names, ", "), 280)),
               true);
  }

  RecordingFile& file_;
  const ExportSchema& tables_;
  spool::Process process_;
  std::int64_t machine_;
  std::int64_t globalPid_;
  std::string title_;
  bool hasCuda_ = false;
  bool hasEnd_ = false;
  bool startsSampling_ = false;
  std::uint64_t dropped_ = 0;
  std::unordered_map<std::uint32_t, Text> texts_;
  std::map<std::uint32_t, std::uint32_t> deviceOfContext_;
  std::map<std::uint32_t, std::uint32_t> contextOfStream_;
  std::map<std::uint32_t, std::string_view> threadNames_;

  std::map<std::string_view, std::int64_t> untimed_;
  AnnotationWriter annotations_{file_, globalPid_, process_.pid};
  StackWriter stacks_{file_};
  SampleWriter samples_{file_, globalPid_};
  LaunchHistory history_;
  /// By correlation id. A call's record comes within a second of its stack's, so few of those need to be kept.
  static constexpr std::size_t kRecentCalls = 1 << 21;
  std::vector<spool::CallStack> recentStacks_;
  std::map<std::uint32_t, spool::HeldCall> held_;
  std::map<std::uint32_t, std::pair<spool::MeasuredLaunch, std::string_view>> measured_;
  std::vector<SqlValue> row_;
};

}  // namespace

Conversion convertSpools(const spool::Plan& plan, const std::vector<Path>& spools, const Path& trace,
                         const std::string& interruption) {
  RecordingFile file(plan, trace);
  if (!interruption.empty()) file.markIncomplete(interruption);
  for (const Path& path : spools) {
    const Mapping mapping = File::openToRead(path).mapToRead();
    std::string_view bytes = textOf(mapping);
    const RawRecord first = spool::takeRecord(bytes).value_or(RawRecord());
    if (const std::optional<spool::Process> process = first.as<spool::Process>()) {
      ProcessConverter(file, *process, first.text<spool::Process>()).convert(bytes, plan.settings.traced);
    } else {
      file.markIncomplete("A process could not write any of its events.");
    }
  }
  file.commit();
  return file.result;
}

Path traceNamedIn(const Path& spool) {
  const Mapping mapping = File::openToRead(spool).mapToRead();
  std::string_view bytes = textOf(mapping);
  const RawRecord first = spool::takeRecord(bytes).value_or(RawRecord());
  return first.as<spool::Process>() ? first.text<spool::Process>(1) : "";
}

bool startsCuda(const Path& spool) {
  const Mapping mapping = File::openToRead(spool).mapToRead();
  std::string_view bytes = textOf(mapping);
  while (const std::optional<RawRecord> raw = spool::takeRecord(bytes)) {
    if (raw->type == spool::CudaStarted::kType) return true;
  }
  return false;
}

}  // namespace warpline
