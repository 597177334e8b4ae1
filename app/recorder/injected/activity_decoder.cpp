#include "app/recorder/injected/activity_decoder.h"

#include <algorithm>

#include "app/recorder/injected/clock.h"

namespace warpline::injected {
namespace {

template <typename Record>
const Record& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Record&>(record);
}

template <typename Record>
spool::Work workOf(const Record& r) {
  return {fromCupti(r.start), fromCupti(r.end), r.deviceId, r.contextId, r.streamId, r.correlationId};
}

template <typename Record>
spool::Copy copyOf(const Record& r) {
  return {workOf(r), r.graphNodeId, r.bytes, r.copyKind, r.srcKind, r.dstKind};
}

/// By the upper half of CUPTI's number for the kind.
constexpr std::array<std::string_view, 8> kOverheads{
    "JIT compilation", "CUPTI buffer flush",    "CUPTI instrumentation", "CUPTI resource",
    "Module loading",  "Lazy function loading", "Command buffer full",   "CUPTI buffer request"};

/// The start of CUPTI 13.2's record, which older headers lack.
struct GreenContext {
  CUpti_ActivityKind kind;
  std::uint32_t contextId;
  std::uint32_t parentContextId;
  std::uint32_t deviceId;
  std::uint32_t numTpcs;
  std::uint16_t numMultiprocessors;
};

}  // namespace

ActivityDecoder::ActivityDecoder(const CuptiLibrary& cupti, SpoolWriter& writer, KernelImages& images)
    : version_(cupti.version()), writer_(writer), images_(images) {
  for (std::uint32_t id = 0; id < kMostCallIds; ++id) {
    callNames_[0].push_back(cupti.callName(CUPTI_CB_DOMAIN_RUNTIME_API, id));
    callNames_[1].push_back(cupti.callName(CUPTI_CB_DOMAIN_DRIVER_API, id));
  }
}

bool ActivityDecoder::isFinished(const CUpti_Activity& record) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return as<CUpti_ActivityKernel9>(record).end != 0;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return as<CUpti_ActivityMemcpy5>(record).end != 0;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return as<CUpti_ActivityMemcpyPtoP4>(record).end != 0;
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return as<CUpti_ActivityMemset4>(record).end != 0;
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE:
      return as<CUpti_ActivityGraphTrace2>(record).end != 0;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
      return as<CUpti_ActivityAPI>(record).end != 0;
    default:
      return true;
  }
}

void ActivityDecoder::decode(const CUpti_Activity& record) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return addKernel(as<CUpti_ActivityKernel9>(record));
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
      return addCall(as<CUpti_ActivityAPI>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return writer_.add(copyOf(as<CUpti_ActivityMemcpy5>(record)));
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
      const auto& peer = as<CUpti_ActivityMemcpyPtoP4>(record);
      spool::Copy copy = copyOf(peer);
      copy.sourceDevice = static_cast<std::int32_t>(peer.srcDeviceId);
      copy.targetDevice = static_cast<std::int32_t>(peer.dstDeviceId);
      return writer_.add(copy);
    }
    case CUPTI_ACTIVITY_KIND_MEMSET: {
      const auto& r = as<CUpti_ActivityMemset4>(record);
      return writer_.add(spool::Fill{workOf(r), r.graphNodeId, r.bytes, r.value, r.memoryKind});
    }
    case CUPTI_ACTIVITY_KIND_MEMORY2: {
      const auto& r = as<CUpti_ActivityMemory3>(record);
      const spool::Work work{fromCupti(r.timestamp), fromCupti(r.timestamp), r.deviceId, r.contextId, r.streamId,
                             r.correlationId};
      return writer_.add(spool::Allocation{work, r.address, r.bytes, r.memoryKind,
                                           r.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE});
    }
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return addUnifiedMemory(as<CUpti_ActivityUnifiedMemoryCounter2>(record));
    case CUPTI_ACTIVITY_KIND_STREAM: {
      const auto& r = as<CUpti_ActivityStream>(record);
      return writer_.add(spool::Stream{r.streamId, r.contextId, static_cast<std::int32_t>(r.priority), r.flag});
    }
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
      return addOverhead(as<CUpti_ActivityOverhead>(record));
    case CUPTI_ACTIVITY_KIND_DEVICE:
      return addDevice(as<CUpti_ActivityDevice4>(record));
    case CUPTI_ACTIVITY_KIND_CONTEXT:
      return addContext(record);
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE: {
      const auto& r = as<CUpti_ActivityGraphTrace2>(record);
      return writer_.add(spool::WholeGraph{workOf(r), r.graphId});
    }
    default:
      if (version_ < kCuda13Point2 || record.kind != kGreenContextKind) return;
      const auto& green = as<GreenContext>(record);
      return writer_.add(spool::Context{green.contextId, green.deviceId, 0, green.numMultiprocessors});
  }
}

std::uint32_t ActivityDecoder::textId(std::string_view text) {
  // By content: after a module is unloaded, another name may lie at the same address.
  if (const auto known = textIds_.find(text); known != textIds_.end()) return known->second;
  const auto id = static_cast<std::uint32_t>(texts_.size());
  textIds_.emplace(texts_.emplace_back(text), id);
  writer_.add(spool::Text{id}, {text});
  return id;
}

void ActivityDecoder::addKernel(const CUpti_ActivityKernel9& k) {
  const std::string_view name = k.name == nullptr ? "(unnamed)" : k.name;
  writer_.add(spool::Kernel{
      .work = workOf(k),
      .graphNode = k.graphNodeId,
      .gridId = k.gridId,
      .localTotal = k.localMemoryTotal_v2,
      .name = textId(name),
      .grid = {k.gridX, k.gridY, k.gridZ},
      .block = {k.blockX, k.blockY, k.blockZ},
      .cluster = {k.clusterX, k.clusterY, k.clusterZ},
      .registers = k.registersPerThread,
      .staticShared = k.staticSharedMemory,
      .dynamicShared = k.dynamicSharedMemory,
      .carveOut = k.sharedMemoryExecuted,
      .localPerThread = std::max(k.localMemoryPerThread, images_.localBytesOf(name, k.registersPerThread)),
      .maxActiveClusters = k.maxActiveClusters,
      .launchType = k.launchType,
      .graph = k.graphId});
}

void ActivityDecoder::addCall(const CUpti_ActivityAPI& call) {
  const bool isDriver = call.kind == CUPTI_ACTIVITY_KIND_DRIVER;
  const char* name = call.cbid < kMostCallIds ? callNames_[isDriver ? 1 : 0][call.cbid] : nullptr;
  writer_.add(spool::Call{fromCupti(call.start), fromCupti(call.end), call.threadId, call.correlationId,
                          name != nullptr ? textId(name) : textId("CUDA function " + std::to_string(call.cbid)),
                          call.returnValue, isDriver ? spool::Caller::Driver : spool::Caller::Runtime});
}

void ActivityDecoder::addOverhead(const CUpti_ActivityOverhead& overhead) {
  const std::size_t kind = static_cast<std::size_t>(overhead.overheadKind) >> 16;
  if (overhead.objectKind != CUPTI_ACTIVITY_OBJECT_THREAD || kind >= kOverheads.size() ||
      overhead.overheadKind == CUPTI_ACTIVITY_OVERHEAD_UNKNOWN)
    return;
  writer_.add(spool::Call{fromCupti(overhead.start), fromCupti(overhead.end), overhead.objectId.pt.threadId, 0,
                          textId(kOverheads[kind]), 0, spool::Caller::Overhead});
}

void ActivityDecoder::addUnifiedMemory(const CUpti_ActivityUnifiedMemoryCounter2& r) {
  const auto addMigration = [&](spool::Migration kind, std::uint32_t device, bool isBetweenDevices) {
    writer_.add(spool::Copy{.work = {fromCupti(r.start), fromCupti(r.end), device},
                            .bytes = r.value,
                            .kind = kind,
                            .sourceKind = CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
                            .targetKind = CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
                            .sourceDevice = isBetweenDevices ? static_cast<std::int32_t>(r.srcId) : -1,
                            .targetDevice = isBetweenDevices ? static_cast<std::int32_t>(r.dstId) : -1});
  };
  switch (r.counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
      return addMigration(spool::kMigrationToDevice, r.dstId, false);
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
      return addMigration(spool::kMigrationToHost, r.srcId, false);
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
      return addMigration(spool::kMigrationBetweenDevices, r.dstId, true);
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
      return writer_.add(spool::PageFaults{fromCupti(r.start), fromCupti(r.end), r.address,
                                           static_cast<std::uint32_t>(r.value), static_cast<std::int32_t>(r.srcId)});
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT:
      return writer_.add(spool::PageFaults{fromCupti(r.start), fromCupti(r.start), r.address, 1});
    default:
      return;
  }
}

void ActivityDecoder::addDevice(const CUpti_ActivityDevice4& d) {
  const std::uint32_t id = d.id;
  if (d.isCudaVisible == 0 || std::ranges::count(devices_, id) > 0) return;
  devices_.push_back(id);
  spool::Device device{.memoryBytes = d.globalMemorySize,
                       .id = id,
                       .major = d.computeCapabilityMajor,
                       .minor = d.computeCapabilityMinor,
                       .sms = d.numMultiprocessors,
                       .warpSize = d.numThreadsPerWarp,
                       .warpsPerSm = d.maxWarpsPerMultiprocessor,
                       .blocksPerSm = d.maxBlocksPerMultiprocessor,
                       .registersPerSm = d.maxRegistersPerMultiprocessor,
                       .registersPerBlock = d.maxRegistersPerBlock,
                       .sharedPerSm = d.maxSharedMemoryPerMultiprocessor,
                       .sharedPerBlock = d.maxSharedMemoryPerBlock,
                       .threadsPerBlock = d.maxThreadsPerBlock};
  const CUuuid uuid = d.isMigEnabled != 0 ? d.migUuid : d.uuid;
  std::memcpy(device.uuid.data(), &uuid, device.uuid.size());
  writer_.add(device, {d.name == nullptr ? "" : d.name});
}

void ActivityDecoder::addContext(const CUpti_Activity& record) {
  const auto& oldest = as<CUpti_ActivityContext>(record);
  spool::Context context{oldest.contextId, oldest.deviceId, oldest.nullStreamId};
  if (const auto& newer = as<CUpti_ActivityContext3>(record); version_ >= 24 && newer.isGreenContext != 0)
    context.sms = newer.numMultiprocessors;
  writer_.add(context);
}

}  // namespace warpline::injected
