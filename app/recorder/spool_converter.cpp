#include "app/recorder/spool_converter.h"

#include <fmt/core.h>

#include <set>

#include "app/recorder/recording_file.h"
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

  void convert(std::string_view bytes) {
    // Records come in any order, so what describes the others is read first.
    visit<spool::CudaStarted, spool::End, spool::Text, spool::Device, spool::Context, spool::Stream>(bytes);
    const bool isCut =
        !visit<spool::Kernel, spool::Call, spool::Copy, spool::Fill, spool::Wait, spool::EventRecorded,
               spool::Allocation, spool::Annotation, spool::RangeEnd, spool::Name, spool::Message, spool::Dropped>(
            bytes);
    for (const auto& [id, range] : open_) addAnnotation(range, {});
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
        if (record) add(*record, *raw);
        return record.has_value();
      };
      static_cast<void>((offer(raw->as<Records>()) || ...));
    }
    return bytes.empty();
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
    const auto addNvtx = [&](NvtxType type, std::uint32_t thread, SqlValue category, std::string_view value,
                             std::int64_t domain) {
      insert(tables_.nvtx, {0, {}, type, {}, category, {}, value, globalTid(thread), {}, {}, domain, {}, {}});
    };
    switch (name.what) {
      case spool::Named::SystemThread:
        threadNames_[name.id] = text;
        return;
      case spool::Named::Thread:
        return addNvtx(kThreadName, name.id, {}, text, 0);
      case spool::Named::Category:
        return addNvtx(kCategoryName, process_.pid, name.id, raw.text<spool::Name>(1), domainId(text));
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

  void add(const spool::Kernel& k, const RawRecord& /*raw*/) {
    Text& name = texts_[k.name];
    if (!isTimed(k.work.start, k.work.end, name.text)) return;
    if (name.demangled == 0) {
      const std::string demangled = demangle(name.text).value_or(std::string(name.text));
      name = {name.text, file_.stringId(name.text), file_.stringId(demangled),
              file_.stringId(kernelFunctionName(demangled))};
    }
    ++file_.result.kernels;
    addWork(tables_.kernels, k.work, {name.demangled,      name.function,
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
    if (!isTimed(copy.work.start, copy.work.end, "a copy")) return;
    addWork(tables_.copies, copy.work,
            {whole(copy.bytes), copy.kind, memoryNumberOf(copy.sourceKind), memoryNumberOf(copy.targetKind),
             unlessNegative(copy.sourceDevice), unlessNegative(copy.targetDevice), unlessZero(copy.graphNode)});
  }

  void add(const spool::Fill& fill, const RawRecord& /*raw*/) {
    if (!isTimed(fill.work.start, fill.work.end, "a fill")) return;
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

  void add(const spool::EventRecorded& event, const RawRecord& /*raw*/) {
    const spool::Work work = located(event.work);
    insert(tables_.events, {work.device, work.context, work.stream, work.correlation, globalPid_, whole(event.event)});
  }

  void add(const spool::Allocation& a, const RawRecord& /*raw*/) {
    if (!isTimed(a.work.start, a.work.end, "an allocation")) return;
    insert(tables_.allocations,
           {file_.timeOf(a.work.start), globalPid_, a.work.device, a.work.context, whole(a.address), whole(a.bytes),
            memoryNumberOf(a.memoryKind), a.isFree, a.work.correlation});
  }

  void add(const spool::Call& call, const RawRecord& /*raw*/) {
    Text& name = texts_[call.name];
    if (!isTimed(call.start, call.end, name.text)) return;
    if (name.plain == 0) name.plain = file_.stringId(name.text);
    const std::int64_t start = file_.timeOf(call.start);
    const std::int64_t end = file_.timeOf(call.end);
    if (call.caller == spool::Caller::Overhead)
      return insert(tables_.overheads, {start, end, globalTid(call.thread), name.plain, 0});
    insert(tables_.calls, {start,
                           end,
                           call.caller == spool::Caller::Driver ? 1 : 0,
                           globalTid(call.thread),
                           call.correlation,
                           name.plain,
                           call.status,
                           {}});
  }

  void add(const spool::Annotation& annotation, const RawRecord& raw) {
    if (annotation.kind == spool::Annotating::Mark) return addAnnotation(raw, {});
    open_.emplace(annotation.id, raw);
  }

  void add(const spool::RangeEnd& end, const RawRecord& /*raw*/) {
    if (const auto range = open_.extract(end.id)) addAnnotation(range.mapped(), file_.timeOf(end.time));
  }

  void addAnnotation(const RawRecord& raw, SqlValue end) {
    const spool::Annotation a = raw.as<spool::Annotation>().value_or(spool::Annotation());
    const NvtxType rangeType = a.kind == spool::Annotating::Push ? kPushPop : kStartEnd;
    insert(tables_.nvtx, {file_.timeOf(a.time),
                          end,
                          a.kind == spool::Annotating::Mark ? kMark : rangeType,
                          unlessZero(a.kind == spool::Annotating::Start ? a.id : 0),
                          unlessZero(a.category),
                          {},
                          raw.text<spool::Annotation>(1),
                          globalTid(a.thread),
                          {},
                          {},
                          domainId(raw.text<spool::Annotation>()),
                          a.payload == spool::Payload::Whole ? a.whole : SqlValue(),
                          a.payload == spool::Payload::Real ? a.real : SqlValue()});
  }

  std::int64_t domainId(std::string_view name) {
    if (name.empty()) return 0;
    const auto [entry, isNew] = domains_.try_emplace(name, domains_.size() + 1);
    if (isNew)
      insert(tables_.nvtx,
             {0, {}, kDomainCreated, {}, {}, {}, name, globalTid(process_.pid), {}, {}, entry->second, {}, {}});
    return entry->second;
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
  std::uint64_t dropped_ = 0;
  std::unordered_map<std::uint32_t, Text> texts_;
  std::map<std::uint32_t, std::uint32_t> deviceOfContext_;
  std::map<std::uint32_t, std::uint32_t> contextOfStream_;
  std::map<std::uint32_t, std::string_view> threadNames_;
  std::map<std::string_view, std::int64_t> domains_;
  std::map<std::string_view, std::int64_t> untimed_;
  std::map<std::uint64_t, RawRecord> open_;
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
      ProcessConverter(file, *process, first.text<spool::Process>()).convert(bytes);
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

}  // namespace warpline
