#include "importers/nsys/nsys_importer.h"

#include <algorithm>

#include "importers/importer.h"
#include "importers/nsys/export_numbers.h"
#include "importers/nsys/nsys_readers.h"
#include "timeline/base/text.h"

namespace warpline {
namespace {

/// Tables that describe the session or other tables, and hold nothing that a timeline would show.
constexpr auto kBookkeeping = std::to_array<std::string_view>(
    {"ENUM_", "TARGET_INFO_", "META_DATA_", "ANALYSIS_", "ProcessStreams", "UnwindMethodType", "GENERIC_EVENT_TYPE",
     "GENERIC_EVENT_SOURCES", "NVTX_PAYLOAD_", "CUDA_GRAPH_", "WARPLINE_"});

void readRecorderMessages(NsysExport& file) {
  file.database.scan("DIAGNOSTIC_EVENT", "severity $text", [&](const SqlRow& row) {
    if (row[0] != kWarningSeverity && row[0] != kErrorSeverity) return;
    const auto mentions = [&](std::string_view word) { return containsIgnoringCase(row.text(1), word); };
    // That CPUs could not be sampled is an error to Nsight Systems, but costs nothing that is shown here.
    const bool isError = row[0] == kErrorSeverity && !mentions("unable to configure the collection of");
    const bool isLoss = isError || mentions(" lost") || mentions("dropped") || mentions("incomplete");
    file.builder.report(isLoss ? Problem::RecorderLostData : Problem::RecorderMessage, row.text(1));
  });
}

/// What `warpline record` adds to the schema.
void readRecording(NsysExport& file) {
  file.database.scan("WARPLINE_RECORDING", "$name $value value", [&](const SqlRow& row) {
    if (row.text(0) == "incomplete_because") file.builder.report(Problem::IncompleteRecording, row.text(1));
    if (row.text(0) == "rank") file.builder.setRank(row.small(2, kUnknown));
    if (row.text(0) == "launch_cost_ns") file.builder.setLaunchCost({row.small(2)});
  });
}

bool isNsysExport(TraceFile& file) {
  const Database* database = file.database();
  return database != nullptr &&
         (database->has("StringIds") || database->has("CUPTI_ACTIVITY_KIND_KERNEL", "demangledName") ||
          database->has("CUPTI_ACTIVITY_KIND_RUNTIME", "globalTid") || database->has("NVTX_EVENTS"));
}

}  // namespace

void importNsysTables(TableSource& source, TraceBuilder& builder) {
  NsysExport file(source, builder);
  std::vector<std::string> tables = source.tables();
  std::erase_if(tables, [&](const std::string& table) {
    const bool isLarge = source.has(table, "start") || table == "GPU_METRICS";
    return !isLarge || table.starts_with("CUDA_GRAPH_");
  });
  source.expect(tables);
  readGpuEvents(file);
  readMeasuredLaunches(file);
  readKernelSamples(file);
  readThreadEvents(file);
  readHostSamples(file);
  readNvtx(file, builder.latestStart());
  readCounters(file);
  readRecorderMessages(file);
  readRecording(file);
}

void importNsys(Database& database, TraceBuilder& builder) {
  importNsysTables(database, builder);
  reportUnreadTables(database, builder, kBookkeeping);
}

Importer nsysExportImporter() {
  return {kNsysFormat,
          {".sqlite"},
          isNsysExport,
          [](TraceFile& file, TraceBuilder& builder) {
            file.beginReading();
            importNsys(*file.database(), builder);
          },
          nullptr,
          [](TraceFile& file, TraceBuilder& builder, std::int64_t records) {
            file.database()->limitEvents(records);
            importNsys(*file.database(), builder);
          }};
}

}  // namespace warpline
