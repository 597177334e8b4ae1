#include "importers/nsys_report/report_schema.h"

#include <algorithm>
#include <charconv>

#include "timeline/base/text.h"

namespace warpline {
namespace {

/// Each column is `name=field`, with '$' in front for a text. A dot before the field leads into the details, and
/// `a|b` is the first of two fields that is there.
void addColumns(ReportTable& table, std::string_view columns) {
  for (std::string_view text : split(columns, ' ')) {
    ReportColumn column{.isText = text.starts_with('$'), .isDetail = contains(text, "=.")};
    text.remove_prefix(column.isText ? 1 : 0);
    column.name = text.substr(0, text.find('='));
    text.remove_prefix(column.name.size() + (column.isDetail ? 2 : 1));
    const char* bar = std::from_chars(text.data(), text.data() + text.size(), column.field).ptr;
    if (bar != text.data() + text.size()) std::from_chars(bar + 1, text.data() + text.size(), column.otherField);
    FieldTypes& types = column.isDetail ? table.details : table.own;
    (column.isText ? types.texts : types.numbers) |= fieldSet({column.field, column.otherField});
    table.columns.push_back(column);
  }
}

ReportTable tableOf(std::string_view name, Payload payload, std::string_view columns) {
  ReportTable table{name, payload};
  addColumns(table, columns);
  return table;
}

ReportTable activityTable(std::string_view name, Activity activity, std::string_view columns) {
  ReportTable table =
      tableOf(name, Payload::GpuActivity,
              "start=1 end=2 correlationId=3 deviceId=4 contextId=5 streamId=6 globalPid=8 greenContextId=9");
  table.kinds = {static_cast<std::int64_t>(activity)};
  addColumns(table, columns);
  return table;
}

ReportTable callTable(std::string_view name, std::vector<std::int64_t> classes) {
  ReportTable table =
      tableOf(name, Payload::Call, "start=1 end=2 correlationId=3 eventClass=6 nameId=7 returnValue=8 globalTid=13");
  table.kinds = std::move(classes);
  return table;
}

}  // namespace

const ReportColumn* ReportTable::find(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &ReportColumn::name);
  return found == columns.end() ? nullptr : &*found;
}

std::span<const ReportTable> reportTables() {
  static const std::vector<ReportTable> kTables{
      callTable("CUPTI_ACTIVITY_KIND_RUNTIME", {0, 1, 67}),
      activityTable(
          "CUPTI_ACTIVITY_KIND_KERNEL", Activity::Kernel,
          "demangledName=.1 shortName=.2 mangledName=.3 gridX=.10 gridY=.11 gridZ=.12 blockX=.13 blockY=.14 blockZ=.15 "
          "staticSharedMemory=.16 dynamicSharedMemory=.17 localMemoryPerThread=.18 registersPerThread=.21 "
          "sharedMemoryExecuted=.22 graphNodeId=.27 graphId=.29 clusterX=.31 clusterY=.32 clusterZ=.33 "
          "maxActiveClusters=.36"),
      activityTable("CUPTI_ACTIVITY_KIND_MEMCPY", Activity::Copy, "bytes=.1 copyKind=.2 srcKind=.4 dstKind=.5"),
      activityTable("CUPTI_ACTIVITY_KIND_MEMSET", Activity::Fill, "bytes=.1 memKind=.4"),
      activityTable("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", Activity::Wait, "eventId=.1 syncType=.4|2 eventSyncId=.3"),
      activityTable("CUPTI_ACTIVITY_KIND_CUDA_EVENT", Activity::EventRecord, "eventId=.1 eventSyncId=.2"),
      activityTable("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", Activity::Graph, "graphId=.1"),
      callTable("OSRT_API", {27, 31, 32}),
      callTable("PROFILER_OVERHEAD", {3}),
      callTable("CUPTI_ACTIVITY_KIND_OVERHEAD", {103}),
      callTable("CUDNN_EVENTS", {28}),
      callTable("CUBLAS_EVENTS", {29}),
      callTable("CUPTI_ACTIVITY_KIND_OPENACC_OTHER", {48}),
      tableOf("NVTX_EVENTS", Payload::Nvtx,
              "eventType=1 start=2 $text=7 globalTid=9 end=10 textId=12 domainId=13 jsonTextId=.7 $binaryData=.9"),
      tableOf("PROCESSES", Payload::Process, "globalPid=2 $name=6|5"),
      tableOf("DIAGNOSTIC_EVENT", Payload::Diagnostic, "severity=3 $text=4"),
      tableOf("SCHED_EVENTS", Payload::Scheduling, "start=1 cpu=3 isSchedIn=4 globalTid=6"),
      tableOf("CUDA_GPU_MEMORY_USAGE_EVENTS", Payload::MemoryUse,
              "start=1 deviceId=3 globalPid=5 address=6 bytes=8 memKind=9 memoryOperationType=10"),
      tableOf("ThreadNames", Payload::None, "nameId=2 globalTid=4"),
      tableOf("TARGET_INFO_GPU", Payload::None,
              "id=1 $name=2 totalMemory=11 smCount=14 cuDevice=15 maxRegistersPerBlock=25 maxShmemPerBlockOptin=27 "
              "maxShmemPerSm=28 maxRegistersPerSm=29 threadsPerWarp=30 maxWarpsPerSm=32 maxBlocksPerSm=33 "
              "computeMajor=41 computeMinor=42"),
      tableOf(
          "TARGET_INFO_CUDA_GPU", Payload::None,
          "$name=1 globalMemorySize=3 numThreadsPerWarp=6 numMultiprocessors=9 maxWarpsPerMultiprocessor=11 "
          "maxBlocksPerMultiprocessor=12 maxRegistersPerBlock=13 computeCapabilityMajor=22 computeCapabilityMinor=23 "
          "deviceId=24 maxSharedMemoryPerMultiprocessor=27 maxRegistersPerMultiprocessor=28"),
      tableOf("TARGET_INFO_CUDA_STREAM", Payload::None,
              "streamId=1 hwId=2 vmId=3 processId=4 contextId=5 priority=6 flag=7"),
      tableOf("TARGET_INFO_CUDA_DEVICE", Payload::None, "gpuId=1 cudaId=2 pid=3"),
      tableOf("TARGET_INFO_CUDA_CONTEXT_INFO", Payload::None,
              "hwId=2 vmId=3 processId=4 deviceId=5 contextId=6 isGreenContext=8 numMultiprocessors=9"),
  };
  return kTables;
}

const ReportTable* findReportTable(std::string_view name) {
  const auto found = std::ranges::find(reportTables(), name, &ReportTable::name);
  return found == reportTables().end() ? nullptr : &*found;
}

std::int64_t ReportEvent::kind() const {
  if (payload() == Payload::GpuActivity) return record_.extensionField();
  return payload() == Payload::Call ? record_.number(6, -1) : 0;
}

const ReportTable* ReportEvent::readRecord() {
  // A release may move events to a new type, so the type decides nothing.
  bool isRead = false;
  for (const ReportTable& table : reportTables()) {
    if (table.payload != payload() || payload() == Payload::None) continue;
    if (!isRead) record_.parse(event_.extension());
    isRead = true;
    if (table.kinds.empty() || std::ranges::find(table.kinds, kind()) != table.kinds.end()) return &table;
  }
  return nullptr;
}

void ReportEvent::readDetails() {
  if (payload() == Payload::Nvtx) return details_.parse(record_.bytes(8));
  details_.parse(payload() == Payload::GpuActivity ? record_.extension() : std::string_view());
}

}  // namespace warpline
