// Reads a database of nvprof or the Visual Profiler. Its tables mirror CUPTI's records.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "importers/common/cuda_names.h"
#include "importers/importer.h"
#include "importers/nvprof/api_names.h"
#include "importers/nvprof/legacy_metrics.h"
#include "importers/sqlite/event_tables.h"
#include "importers/sqlite/name_cache.h"
#include "importers/sqlite/string_table.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/name_traits.h"
#include "timeline/names/stack_frame.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

constexpr std::string_view kPrefix = "CUPTI_ACTIVITY_KIND_";
constexpr auto kBookkeeping = std::to_array<std::string_view>(
    {"Version", "CUPTI_ACTIVITY_KIND_DEVICE_ATTRIBUTE", "CUPTI_ACTIVITY_KIND_STREAM", "CUPTI_ACTIVITY_KIND_CUDA_EVENT",
     "CUPTI_ACTIVITY_KIND_PCIE", "CUPTI_ACTIVITY_KIND_NVLINK", "CUPTI_ACTIVITY_KIND_MODULE",
     "CUPTI_ACTIVITY_KIND_FUNCTION", "CUPTI_ACTIVITY_KIND_MARKER_DATA"});

enum ObjectKind : std::uint8_t { kProcess = 1, kThread, kDevice, kContext, kStream };

/// (process, thread) or (device, context, stream), as little-endian words.
std::array<std::uint32_t, 3> objectIds(std::string_view blob) {
  std::array<std::uint32_t, 3> ids{};
  if (!blob.empty()) std::memcpy(ids.data(), blob.data(), std::min(blob.size(), sizeof ids));
  return ids;
}

MemoryKind memoryKindOf(std::int64_t number) {
  return number > 0 && number < std::ssize(kMemoryKindNames) ? static_cast<MemoryKind>(number) : MemoryKind::Unknown;
}

std::string tableOf(std::string_view kind) { return std::string(kPrefix).append(kind); }

class NvprofReader {
 public:
  NvprofReader(Database& database, TraceBuilder& builder)
      : database_(database),
        builder_(builder),
        rows_(builder.rows()),
        strings_(database, "StringTable", "_id_", builder),
        names_(builder) {}

  void read() {
    std::vector<std::string> tables;
    for (const char* kind : {"KERNEL", "CONCURRENT_KERNEL", "MEMCPY", "MEMSET", "RUNTIME", "DRIVER", "SYNCHRONIZATION",
                             "MARKER", "UNIFIED_MEMORY_COUNTER"}) {
      tables.push_back(tableOf(kind));
    }
    builder_.setWallClock(0);
    readPlaces();
    database_.expect(tables);
    readMetrics();
    readKernels("CONCURRENT_KERNEL");
    readKernels("KERNEL");
    addMeasuring();
    readKernelSamples();
    readTransfers();
    readWaits();
    readUnifiedMemory();
    readCalls("RUNTIME", CudaApi::Runtime);
    readCalls("DRIVER", CudaApi::Driver);
    readMarkers();
    readOverhead();
    readMemoryInUse();
    reportUnreadTables(database_, builder_, kBookkeeping);
  }

 private:
  enum GpuColumn : std::uint8_t { kDeviceId = 2, kContextId, kStreamId, kCorrelation, kOwn };

  struct KernelTime {
    TimeRange time;
    RowId gpu = RowId::None;
    bool isMeasured = false;
  };

  RowId context(std::int64_t device, std::int64_t id) { return rows_.context(rows_.gpu(device), RowId::None, id); }
  RowId process(std::int64_t pid) { return rows_.process(pid, pid); }
  /// A thread's id is a pthread id cut to 32 bits, which some tables store as signed.
  RowId thread(std::int64_t pid, std::int64_t tid) { return rows_.thread(process(pid), tid & 0xFFFFFFFF); }
  RowId stream(const SqlRow& row) {
    return rows_.stream(context(row.get(kDeviceId, 0), row.get(kContextId, kUnknown)), row.get(kStreamId, kUnknown));
  }

  void scan(std::string_view kind, std::string_view columns, const std::function<void(const SqlRow&)>& visit) {
    scanEvents(database_, builder_, tableOf(kind), columns, visit);
  }
  void scanGpu(std::string_view kind, std::string_view columns, const std::function<void(const SqlRow&)>& visit) {
    scan(kind, "deviceId contextId streamId correlationId " + std::string(columns), visit);
  }
  void addWork(const SqlRow& row, NameId name, std::uint32_t detail, std::int64_t correlation) {
    RawEvent event = eventOf(row, name, correlation);
    event.detail = detail;
    builder_.add(stream(row), event);
  }

  void readPlaces() {
    database_.scan(tableOf("DEVICE"), "id name " + std::string(kGpuColumns), [this](const SqlRow& row) {
      const RowId gpu = rows_.gpu(row.get(0, 0));
      builder_.setLabel(gpu, strings_.find(row[1]));
      describeGpu(rows_.describe(gpu), row, 2);
    });
    database_.scan(tableOf("CONTEXT"), "deviceId contextId",
                   [this](const SqlRow& row) { contexts_[row[1]] = context(row.get(0, 0), row.get(1, kUnknown)); });
    database_.scan(tableOf("NAME"), "objectKind $objectId name", [this](const SqlRow& row) {
      const auto [first, second, third] = objectIds(row.text(1));
      const std::string_view name = strings_.find(row[2]);
      if (row[0] == kProcess) builder_.setLabel(process(first), name);
      if (row[0] == kThread) builder_.setLabel(thread(first, second), name);
      if (row[0] == kDevice) builder_.setLabel(rows_.gpu(first), name);
      if (row[0] == kContext) builder_.setLabel(context(first, second), name);
      if (row[0] == kStream) builder_.setLabel(rows_.stream(context(first, second), third), name);
    });
  }

  NameId kernelNamed(std::int64_t string) {
    return kernelNames_.get(string, [&] {
      const std::string symbol = strings_.text(string);
      return builder_.name(EventKind::Kernel, demangle(symbol).value_or(symbol));
    });
  }

  void readKernels(std::string_view kind) {
    scanGpu(kind, "name " + std::string(kLaunchColumns), [this](const SqlRow& row) {
      Launch launch = launchOf(row, kOwn + 1);
      launch.name = kernelNamed(row[kOwn]);
      launch.gpu = rows_[stream(row)].gpu;
      addWork(row, launch.name, builder_.detail(launch), row.get(kCorrelation, 0));
      if (!metrics_.empty() && row[0] > 0 && row[1] >= row[0]) addMetrics(row, launch);
    });
  }

  void readMetrics() {
    database_.scan(tableOf("METRIC"), "correlationId id $value flags", [this](const SqlRow& row) {
      // A flag says that the value has overflowed or is invalid.
      if (row.get(3, 0) == 0) metrics_[row[0]].add(row[1], row.text(2));
    });
  }

  void addMetrics(const SqlRow& row, const Launch& launch) {
    const auto metrics = metrics_.find(row[kCorrelation]);
    const RowId gpu = rows_.gpu(row.get(kDeviceId, 0));
    const TimeRange time{{row[0]}, {row[1]}};
    kernelTimes_.push_back({time, gpu, metrics != metrics_.end()});
    if (metrics == metrics_.end()) return;
    addMeasuredLaunch(builder_, row, stream(row), launch,
                      metrics->second.pack(time.length(), rows_.describe(gpu).major));
  }

  /// A measured kernel is replayed, and the file has only one of its passes. The gaps on both sides of it thus say
  /// nothing of the program.
  void addMeasuring() {
    std::ranges::sort(kernelTimes_, {}, [](const KernelTime& kernel) { return kernel.time.start; });
    for (std::size_t i = 1; i < kernelTimes_.size(); ++i) {
      const KernelTime& before = kernelTimes_[i - 1];
      const KernelTime& after = kernelTimes_[i];
      if ((before.isMeasured || after.isMeasured) && before.time.end < after.time.start)
        builder_.add(rows_.track(after.gpu, RowKind::Overhead),
                     {before.time.end, after.time.start, builder_.name(EventKind::Overhead, kMeasuringCounters)});
    }
  }

  /// The file has no code, so a sample stays at the line where it was taken.
  void readKernelSamples() {
    // By CUpti_ActivityPCSamplingStallReason, in the words of later versions.
    static constexpr auto kReasons = std::to_array<std::string_view>(
        {"misc", "selected", "no_instructions", "wait", "long_scoreboard", "tex_throttle", "barrier", "imc_miss",
         "math_pipe_throttle", "lg_throttle", "not_selected", "misc", "sleeping"});
    std::map<std::int64_t, NameId> places;
    database_.scan(tableOf("SOURCE_LOCATOR"), "id fileName lineNumber", [&](const SqlRow& row) {
      if (row[2] > 0) places[row[0]] = builder_.label(sourceFrameText(strings_.text(row[1]), row[2], {}));
    });
    std::map<std::int64_t, std::int64_t> functions;
    database_.scan(tableOf("FUNCTION"), "id name", [&](const SqlRow& row) { functions[row[0]] = row[1]; });
    database_.scan(tableOf("PC_SAMPLING"), "functionId sourceLocatorId stallReason samples", [&](const SqlRow& row) {
      const auto function = functions.find(row[0]);
      if (function == functions.end()) return;
      const NameId place = places.try_emplace(row[1], NameId::None).first->second;
      const std::string_view reason =
          kReasons.at(row[2] >= 0 && row[2] < std::ssize(kReasons) ? static_cast<std::size_t>(row[2]) : 0);
      builder_.addKernelSample(
          {static_cast<double>(row[3]), kernelNamed(function->second), place, place, builder_.label(reason)});
    });
  }

  void readTransfers() {
    for (const char* kind : {"MEMCPY", "MEMCPY2"}) {
      scanGpu(kind, "bytes copyKind srcKind dstKind srcDeviceId dstDeviceId runtimeCorrelationId",
              [this](const SqlRow& row) {
                const Transfer transfer{row.get(kOwn, kUnknown),
                                        static_cast<std::int16_t>(row.small(kOwn + 4, kUnknown)),
                                        static_cast<std::int16_t>(row.small(kOwn + 5, kUnknown)),
                                        memoryKindOf(row[kOwn + 2]), memoryKindOf(row[kOwn + 3])};
                const std::int64_t correlation = row.get(kOwn + 6, 0) != 0 ? row[kOwn + 6] : row.get(kCorrelation, 0);
                addWork(row, names_.copy(copyKindOf(row[kOwn + 1])), builder_.detail(transfer), correlation);
              });
    }
    scanGpu("MEMSET", "bytes memoryKind", [this](const SqlRow& row) {
      const Transfer transfer{.bytes = row.get(kOwn, kUnknown), .target = memoryKindOf(row[kOwn + 1])};
      addWork(row, names_.fill(), builder_.detail(transfer), row.get(kCorrelation, 0));
    });
  }

  void readWaits() {
    scanGpu("SYNCHRONIZATION", "type cudaEventId", [this](const SqlRow& row) {
      const auto known = contexts_.find(row[kContextId]);
      const RowId place = known != contexts_.end() ? known->second : context(0, cuptiId(row[kContextId]));
      RawEvent event = eventOf(row, names_.wait(row[kOwn]), row.get(kCorrelation, 0));
      event.detail = builder_.detail(Wait{.stream = cuptiId(row[kStreamId]), .event = cuptiId(row[kOwn + 1])});
      builder_.add(rows_.track(place, RowKind::Waits), event);
    });
  }

  void addMigration(const SqlRow& row, CopyKind kind) {
    const bool toHost = kind == CopyKind::UnifiedDeviceToHost;
    const bool fromHost = kind == CopyKind::UnifiedHostToDevice;
    const RowId place = rows_.context(rows_.gpu(row.small(toHost ? 4 : 5)), process(row.get(6, kUnknown)), 0);
    builder_.setLabel(place, "unified memory");
    RawEvent event = eventOf(row, names_.copy(kind));
    event.detail = builder_.detail(Transfer{
        row.get(3, kUnknown), static_cast<std::int16_t>(fromHost ? kUnknown : row.small(4)),
        static_cast<std::int16_t>(toHost ? kUnknown : row.small(5)), MemoryKind::Managed, MemoryKind::Managed});
    builder_.add(rows_.stream(place, 0), event);
  }

  void readUnifiedMemory() {
    enum Counter : std::uint8_t {
      kToDevice = 1,
      kToHost,
      kCpuFault,
      kGpuFault,
      kThrashing,
      kThrottling,
      kRemoteMap,
      kBetweenDevices
    };
    scan("UNIFIED_MEMORY_COUNTER", "counterKind value srcId dstId processId address", [this](const SqlRow& row) {
      if (row[2] == kToDevice) return addMigration(row, CopyKind::UnifiedHostToDevice);
      if (row[2] == kToHost) return addMigration(row, CopyKind::UnifiedDeviceToHost);
      if (row[2] == kBetweenDevices) return addMigration(row, CopyKind::UnifiedDeviceToDevice);
      if (row[2] < kCpuFault || row[2] > kRemoteMap)
        return builder_.report(Problem::NotShown, fmt::format("Unified memory records of kind {}", row[2]));
      constexpr auto kTitles = std::to_array<std::string_view>(
          {"CPU page fault", "GPU page fault", "Thrashing", "Throttling", "Remote map"});
      RawEvent event =
          eventOf(row, builder_.name(EventKind::Fault, kTitles.at(static_cast<std::size_t>(row[2] - kCpuFault))));
      const bool isOnGpu = row[2] == kGpuFault || row[2] == kThrottling;
      if (!isOnGpu) event.end = event.start;
      std::string packed;
      appendAttribute(packed, {"Address", fmt::format("{:#x}", static_cast<std::uint64_t>(row.get(7, 0)))});
      if (row[2] == kGpuFault) appendAttribute(packed, "Fault groups", row.get(3, 0));
      event.attributes = builder_.attributes(packed);
      builder_.add(rows_.track(isOnGpu ? rows_.gpu(row.small(4)) : process(row.get(6, kUnknown)), RowKind::Faults),
                   event);
    });
  }

  void readCalls(std::string_view kind, CudaApi api) {
    NameCache names;
    scan(kind, "cbid processId threadId correlationId returnValue", [&](const SqlRow& row) {
      const NameId name =
          names.get(row[2], [&] { return builder_.name(EventKind::Call, apiName(api, row.get(2, 0))); });
      RawEvent call = eventOf(row, name, row.get(5, 0));
      call.attributes = statusAttribute(builder_, row[6]);
      builder_.add(rows_.track(thread(row.get(3, kUnknown), row.get(4, 0)), RowKind::Calls), call);
    });
  }

  /// A range is two rows with one id, in either order.
  void readMarkers() {
    enum Flag : std::uint8_t { kInstant = 1, kStart = 2, kEnd = 4 };
    struct Range {
      RowId row = RowId::None;
      RawEvent event{.end = kNeverEnded};
    };
    std::map<std::int64_t, Range> open;
    database_.scan(tableOf("MARKER"), "flags timestamp id $objectId name domain", [&](const SqlRow& row) {
      const auto [pid, tid, unused] = objectIds(row.text(3));
      const std::int64_t flags = row.get(0, 0);
      const std::string_view domain = strings_.find(row[5]);
      if ((flags & (kStart | kEnd)) == 0) {
        const NameId name = names_.mark(domain, strings_.find(row[4]));
        return builder_.add(rows_.track(thread(pid, tid), RowKind::Marks), {{row[1]}, {row[1]}, name});
      }
      Range& range = open[row[2]];
      if ((flags & kEnd) != 0) {
        range.event.end = {row[1]};
      } else {
        range.row =
            rows_.track(thread(pid, tid), RowKind::Ranges, domain.empty() ? NameId::None : builder_.label(domain));
        range.event.start = {row[1]};
        range.event.name = names_.range(domain, row.get(4, 0) == 0 ? "" : strings_.text(row[4]));
      }
      if (range.row == RowId::None || range.event.end == kNeverEnded) return;
      builder_.add(range.row, range.event);
      open.erase(row[2]);
    });
    for (const auto& [id, range] : open) {
      if (range.row == RowId::None) builder_.report(Problem::UnopenedRange, fmt::format("marker {}", id));
      if (range.row != RowId::None) builder_.add(range.row, range.event);
    }
  }

  void readOverhead() {
    const std::map<std::int64_t, std::string_view> titles{{1, "Driver compiler"},
                                                          {1 << 16, "CUPTI buffer flush"},
                                                          {2 << 16, "CUPTI instrumentation"},
                                                          {3 << 16, "CUPTI resource"}};
    scan("OVERHEAD", "overheadKind objectKind $objectId", [&](const SqlRow& row) {
      const auto [first, second, unused] = objectIds(row.text(4));
      RowId owner = row[3] == kProcess ? process(first) : RowId::None;
      if (owner == RowId::None) owner = row[3] == kThread ? thread(first, second) : rows_.gpu(first);
      const NameId name = builder_.name(EventKind::Overhead, titles.contains(row[2]) ? titles.at(row[2]) : "Overhead");
      builder_.add(rows_.track(owner, RowKind::Overhead), eventOf(row, name));
    });
  }

  void readMemoryInUse() {
    std::map<RowId, std::map<Time, double>> changes;
    scan("MEMORY", "deviceId bytes memoryKind", [&](const SqlRow& row) {
      const MemoryKind kind = memoryKindOf(row[4]);
      if (kind == MemoryKind::Pageable || kind == MemoryKind::Pinned || row.get(0, 0) == 0) return;
      std::map<Time, double>& curve =
          changes[builder_.counter(rows_.gpu(row.small(2)), "Memory in use", CounterUnit::Bytes)];
      curve[{row[0]}] += static_cast<double>(row.get(3, 0));
      if (row.get(1, 0) != 0) curve[{row[1]}] -= static_cast<double>(row.get(3, 0));
    });
    for (const auto& [counter, curve] : changes) {
      double inUse = 0;
      for (const auto& [time, change] : curve) builder_.addSample(counter, {time, inUse += change});
    }
  }

  Database& database_;
  TraceBuilder& builder_;
  RowTree& rows_;
  StringTable strings_;
  CudaNames names_;
  NameCache kernelNames_;
  std::map<std::int64_t, RowId> contexts_;
  /// By correlation id.
  std::map<std::int64_t, LegacyMetrics> metrics_;
  /// Kept only for a file with metrics.
  std::vector<KernelTime> kernelTimes_;
};

bool isNvprofDatabase(TraceFile& file) {
  const Database* database = file.database();
  return database != nullptr && (database->has("StringTable", "_id_") || database->has(tableOf("CONCURRENT_KERNEL")));
}

}  // namespace

Importer nvprofImporter() {
  return {{"nvprof"},
          {".nvvp", ".nvprof", ".prof"},
          isNvprofDatabase,
          [](TraceFile& file, TraceBuilder& builder) {
            file.beginReading();
            NvprofReader(*file.database(), builder).read();
          },
          nullptr,
          [](TraceFile& file, TraceBuilder& builder, std::int64_t records) {
            file.database()->limitEvents(records);
            NvprofReader(*file.database(), builder).read();
          }};
}

}  // namespace warpline
