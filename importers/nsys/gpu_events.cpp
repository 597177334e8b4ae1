#include <fmt/core.h>

#include <map>

#include "importers/nsys/export_numbers.h"
#include "importers/nsys/graph_nodes.h"
#include "importers/nsys/launch_reader.h"
#include "importers/nsys/nsys_readers.h"
#include "importers/sqlite/name_cache.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {
namespace {

constexpr std::size_t kOwn = NsysExport::kFirstOwn;

void scanGpuTable(NsysExport& file, std::string_view table, std::string_view columns,
                  const std::function<void(const SqlRow&)>& visit) {
  scanEvents(file.database, file.builder, fmt::format("CUPTI_ACTIVITY_KIND_{}", table),
             fmt::format("{} {}", NsysExport::kStreamColumns, columns), visit);
}

void add(NsysExport& file, RowId target, const SqlRow& row, NameId name, std::uint32_t detail,
         AttributeSetId attributes = AttributeSetId::None) {
  RawEvent event = eventOf(row, name, row.get(NsysExport::kCorrelation, 0));
  event.detail = detail;
  event.attributes = attributes;
  file.builder.add(target, event);
}

void readKernels(NsysExport& file, GraphNodes& nodes) {
  LaunchReader reader(file);
  scanGpuTable(file, "KERNEL", fmt::format("{} {}", LaunchReader::columns(), nodes.column()), [&](const SqlRow& row) {
    const RowId stream = file.stream(row);
    const Launch launch = reader.read(row, stream);
    add(file, stream, row, launch.name, file.builder.detail(launch),
        nodes.attributesOf(row[NsysExport::kGlobalPid], row[LaunchReader::kNext]));
  });
}

void readTransfers(NsysExport& file, GraphNodes& nodes) {
  NameCache names;
  const std::string copyColumns =
      fmt::format("bytes copyKind srcKind dstKind srcDeviceId dstDeviceId {}", nodes.column());
  scanGpuTable(file, "MEMCPY", copyColumns, [&](const SqlRow& row) {
    const CopyKind kind = copyKindOf(row[kOwn + 1]);
    Transfer transfer{
        .bytes = row.get(kOwn, kUnknown), .source = memoryKindOf(row[kOwn + 2]), .target = memoryKindOf(row[kOwn + 3])};
    if (kind == CopyKind::Peer || kind == CopyKind::UnifiedDeviceToDevice) {
      // The file has the process's own numbers, which CUDA_VISIBLE_DEVICES changes.
      const auto numberOf = [&](std::size_t column) -> std::int16_t {
        if (row.small(column, kUnknown) == kUnknown) return kUnknown;
        const RowId gpu = file.gpu(NsysExport::processKey(row[NsysExport::kGlobalPid]), row[column]);
        return static_cast<std::int16_t>(file.builder.rows()[gpu].number);
      };
      transfer.sourceGpu = numberOf(kOwn + 4);
      transfer.targetGpu = numberOf(kOwn + 5);
    }
    const RowId stream = file.stream(row);
    if (kind >= CopyKind::UnifiedHostToDevice && row[NsysExport::kContext] == 0) {
      file.builder.setLabel(file.builder.rows()[stream].parent, "unified memory");
    }
    add(file, stream, row, names.get(indexOf(kind), [&] { return file.names.copy(kind); }),
        file.builder.detail(transfer), nodes.attributesOf(row[NsysExport::kGlobalPid], row[kOwn + 6]));
  });
  scanGpuTable(file, "MEMSET", fmt::format("bytes memKind {}", nodes.column()), [&](const SqlRow& row) {
    const Transfer transfer{.bytes = row.get(kOwn, kUnknown), .target = memoryKindOf(row[kOwn + 1])};
    add(file, file.stream(row), row, file.names.fill(), file.builder.detail(transfer),
        nodes.attributesOf(row[NsysExport::kGlobalPid], row[kOwn + 2]));
  });
}

/// An event was put into a stream. A wait for that event means the last of these before it.
struct EventRecord {
  std::int64_t process = 0;
  std::int64_t event = 0;
  std::int64_t correlation = 0;
  std::int64_t stream = 0;

  auto operator<=>(const EventRecord&) const = default;
};

std::vector<EventRecord> readEventRecords(NsysExport& file) {
  std::vector<EventRecord> records;
  file.database.scan("CUPTI_ACTIVITY_KIND_CUDA_EVENT", "globalPid eventId correlationId streamId",
                     [&](const SqlRow& row) {
                       records.push_back({row[0], row[1], row[2], cuptiId(row[3])});
                     });
  std::ranges::sort(records);
  return records;
}

void readGraphsAndWaits(NsysExport& file) {
  scanGpuTable(file, "GRAPH_TRACE", "graphId", [&](const SqlRow& row) {
    const NameId name = file.builder.name(EventKind::Graph, fmt::format("Graph {}", row.small(kOwn)));
    add(file, file.stream(row), row, name, static_cast<std::uint32_t>(row.small(kOwn)));
  });
  const std::vector<EventRecord> records = readEventRecords(file);
  scanGpuTable(file, "SYNCHRONIZATION", "syncType eventId", [&](const SqlRow& row) {
    const RowId context = file.knownContext(NsysExport::processKey(row[NsysExport::kGlobalPid]),
                                            row.get(NsysExport::kDevice, 0), row.get(NsysExport::kContext, kUnknown));
    Wait wait{.stream = cuptiId(row[NsysExport::kStream]), .event = cuptiId(row[kOwn + 1])};
    const EventRecord now{row[NsysExport::kGlobalPid], wait.event, row.get(NsysExport::kCorrelation, 0)};
    if (const auto later = std::ranges::lower_bound(records, now); later != records.begin() && wait.event != kUnknown) {
      const EventRecord& last = *(later - 1);
      if (last.process == now.process && last.event == now.event)
        wait = {wait.stream, wait.event, last.stream, last.correlation};
    }
    // A stream may have no work of its own, and the replay must still know its kind.
    for (const std::int64_t stream : {wait.stream, wait.awaitedStream}) {
      if (stream != kUnknown) file.builder.rows().stream(context, stream);
    }
    add(file, file.builder.rows().track(context, RowKind::Waits), row, file.names.wait(row[kOwn]),
        file.builder.detail(wait));
  });
}

void readStreamKinds(NsysExport& file) {
  // By pid, context and stream. The flags are numbered as StreamKind is.
  std::map<std::array<std::int64_t, 3>, StreamKind> kinds;
  file.database.scan("TARGET_INFO_CUDA_STREAM", "processId contextId streamId flag", [&](const SqlRow& row) {
    if (row[3] > 0 && row[3] <= indexOf(StreamKind::Legacy))
      kinds[{row[0], row[1], row[2]}] = static_cast<StreamKind>(row[3]);
  });
  RowTree& rows = file.builder.rows();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Row& stream = rows[idAt<RowId>(i)];
    if (stream.kind != RowKind::Stream || stream.process == RowId::None) continue;
    const auto found = kinds.find({rows[stream.process].number, rows[stream.parent].number, stream.number});
    if (found != kinds.end()) stream.streamKind = found->second;
  }
}

void readFaults(NsysExport& file) {
  RowTree& rows = file.builder.rows();
  scanEvents(file.database, file.builder, "CUDA_UM_GPU_PAGE_FAULT_EVENTS", "globalPid deviceId numberOfPageFaults",
             [&](const SqlRow& row) {
               RawEvent event = eventOf(row, file.builder.name(EventKind::Fault, "GPU page fault"));
               std::string packed;
               if (row.has(4)) appendAttribute(packed, "Faults", row[4]);
               event.attributes = file.builder.attributes(packed);
               file.builder.add(rows.track(file.gpu(NsysExport::processKey(row[2]), row.get(3, 0)), RowKind::Faults),
                                event);
             });
  file.database.scan("CUDA_UM_CPU_PAGE_FAULT_EVENTS", "start start globalPid", [&](const SqlRow& row) {
    const RowId process = file.process(NsysExport::processKey(row[2]));
    file.builder.add(rows.track(process, RowKind::Faults),
                     eventOf(row, file.builder.name(EventKind::Fault, "CPU page fault")));
  });
}

}  // namespace

void readGpuEvents(NsysExport& file) {
  GraphNodes nodes(file);
  readKernels(file, nodes);
  readTransfers(file, nodes);
  readGraphsAndWaits(file);
  readStreamKinds(file);
  readFaults(file);
}

}  // namespace warpline
