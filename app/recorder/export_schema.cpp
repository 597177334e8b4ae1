#include "app/recorder/export_schema.h"

#include <string>

namespace warpline {
namespace {

constexpr const char* kWork = "start end deviceId contextId greenContextId streamId correlationId globalPid ";
constexpr const char* kOwner = "hwId vmId processId ";

struct Enumerator {
  std::string_view name;
  std::string_view label;
};

void createEnum(DatabaseWriter& database, std::string_view table, std::string_view prefix,
                std::initializer_list<Enumerator> values) {
  const DatabaseWriter::TableId id = database.create(table, "#id $name $label");
  std::int64_t number = 0;
  for (const Enumerator& value : values)
    database.insert(id, {number++, std::string(prefix).append(value.name), value.label});
}

}  // namespace

ExportSchema::ExportSchema(DatabaseWriter& database) {
  const auto activity = [&](const std::string& kind, const std::string& columns) {
    return database.create("CUPTI_ACTIVITY_KIND_" + kind, kWork + columns);
  };
  const std::string owner = kOwner;
  recording = database.create("WARPLINE_RECORDING", "$name $value");
  strings = database.create("StringIds", "#id $value");
  session = database.create("TARGET_INFO_SESSION_START_TIME", "utcEpochNs");
  details = database.create("ANALYSIS_DETAILS", "globalVid duration startTime stopTime");
  environment = database.create("TARGET_INFO_SYSTEM_ENV", "globalVid $name $value");
  diagnostics = database.create("DIAGNOSTIC_EVENT", "timestamp timestampType source severity $text globalPid");
  gpus = database.create(
      "TARGET_INFO_GPU",
      "vmId id $name $uuid cuDevice totalMemory computeMajor computeMinor smCount threadsPerWarp maxWarpsPerSm "
      "maxBlocksPerSm maxRegistersPerSm maxRegistersPerBlock maxShmemPerSm maxShmemPerBlock maxThreadsPerBlock");
  devices = database.create("TARGET_INFO_CUDA_DEVICE", "gpuId cudaId pid");
  contexts = database.create("TARGET_INFO_CUDA_CONTEXT_INFO",
                             owner + "deviceId contextId nullStreamId isGreenContext numMultiprocessors");
  streams = database.create("TARGET_INFO_CUDA_STREAM", owner + "contextId streamId priority flag");
  deviceNames = database.create("TARGET_INFO_NVTX_CUDA_DEVICE", owner + "$name deviceId");
  contextNames = database.create("TARGET_INFO_NVTX_CUDA_CONTEXT", owner + "$name deviceId contextId");
  streamNames = database.create("TARGET_INFO_NVTX_CUDA_STREAM", owner + "$name deviceId contextId streamId");
  processes = database.create("PROCESSES", "globalPid pid $name");
  threadNames = database.create("ThreadNames", "nameId priority globalTid");
  const std::string launch =
      "demangledName shortName mangledName launchType registersPerThread gridX gridY gridZ blockX blockY blockZ "
      "staticSharedMemory dynamicSharedMemory localMemoryPerThread localMemoryTotal gridId sharedMemoryExecuted "
      "graphNodeId graphId clusterX clusterY clusterZ maxActiveClusters";
  kernels = activity("KERNEL", launch);
  measuredLaunches = database.create("WARPLINE_MEASURED_LAUNCHES", kWork + launch);
  metrics = database.create("WARPLINE_METRICS", "globalPid correlationId nameId %value");
  definitions = database.create("WARPLINE_KERNEL_DEFINITIONS", "globalPid mangledName file line");
  kernelSamples =
      database.create("WARPLINE_KERNEL_SAMPLES",
                      "globalPid mangledName file line $instruction waitingFile waitingLine $reason %samples");
  callChains = database.create("CUDA_CALLCHAINS", "id stackDepth symbol module unresolved originalIP file line");
  hostSamples = database.create("WARPLINE_HOST_SAMPLES", "start end globalTid callchainId activity gilHolder");
  gpuFaults =
      database.create("CUDA_UM_GPU_PAGE_FAULT_EVENTS", "start end globalPid deviceId address numberOfPageFaults");
  cpuFaults = database.create("CUDA_UM_CPU_PAGE_FAULT_EVENTS", "start globalPid address");
  wholeGraphs = activity("GRAPH_TRACE", "graphId");
  graphNodes = database.create("CUDA_GRAPH_NODE_EVENTS",
                               "start end globalTid graphNodeId originalGraphNodeId nodeType callchainId");
  graphEdges = database.create("WARPLINE_GRAPH_EDGES", "globalPid fromNodeId toNodeId");
  payloadFields = database.create("NVTX_PAYLOAD_SCHEMA_ENTRIES",
                                  "globalPid schemaId idx flags type $name offset arrayOrUnionDetail packAlign");
  copies = activity("MEMCPY", "bytes copyKind srcKind dstKind srcDeviceId dstDeviceId graphNodeId");
  fills = activity("MEMSET", "value bytes graphNodeId memKind");
  waits = activity("SYNCHRONIZATION", "syncType eventId");
  events =
      database.create("CUPTI_ACTIVITY_KIND_CUDA_EVENT", "deviceId contextId streamId correlationId globalPid eventId");
  allocations =
      database.create("CUDA_GPU_MEMORY_USAGE_EVENTS",
                      "start globalPid deviceId contextId address bytes memKind memoryOperationType correlationId");
  calls = database.create("CUPTI_ACTIVITY_KIND_RUNTIME",
                          "start end eventClass globalTid correlationId nameId returnValue callchainId");
  overheads = database.create("PROFILER_OVERHEAD", "start end globalTid nameId overheadType");
  nvtx = database.create("NVTX_EVENTS",
                         "start end eventType rangeId category color $text globalTid endGlobalTid textId domainId "
                         "int64Value %doubleValue *binaryData uint64Value");

  const Table about = database.create("META_DATA_EXPORT", "$name $value");
  for (const auto& [name, value] : {Enumerator{"EXPORT_PRODUCT_NAME", "Warpline"},
                                    {"EXPORT_SCHEMA_VERSION", "3.24.8"},
                                    {"EXPORT_SCHEMA_VERSION_MAJOR", "3"},
                                    {"EXPORT_SCHEMA_VERSION_MINOR", "24"},
                                    {"EXPORT_SCHEMA_VERSION_MICRO", "8"}}) {
    database.insert(about, {name, value});
  }
  createEnum(database, "ENUM_CUDA_MEMCPY_OPER", "CUDA_MEMCPY_KIND_",
             {{"UNKNOWN", "Unknown"},
              {"HTOD", "Host-to-Device"},
              {"DTOH", "Device-to-Host"},
              {"HTOA", "Host-to-Array"},
              {"ATOH", "Array-to-Host"},
              {"ATOA", "Array-to-Array"},
              {"ATOD", "Array-to-Device"},
              {"DTOA", "Device-to-Array"},
              {"DTOD", "Device-to-Device"},
              {"HTOH", "Host-to-Host"},
              {"PTOP", "Peer-to-Peer"},
              {"UVM_HTOD", "Unified Host-to-Device"},
              {"UVM_DTOH", "Unified Device-to-Host"},
              {"UVM_DTOD", "Unified Device-to-Device"}});
  createEnum(database, "ENUM_CUDA_MEM_KIND", "CUDA_MEMOPR_MEMORY_KIND_",
             {{"PAGEABLE", "Pageable"},
              {"PINNED", "Pinned"},
              {"DEVICE", "Device"},
              {"ARRAY", "Array"},
              {"MANAGED", "Managed"},
              {"DEVICE_STATIC", "Device Static"},
              {"MANAGED_STATIC", "Managed Static"},
              {"UNKNOWN", "Unknown"}});
}

}  // namespace warpline
