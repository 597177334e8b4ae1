#include <fmt/format.h>

#include <cmath>
#include <map>
#include <string>

#include "importers/nsys/launch_reader.h"
#include "importers/nsys/nsys_readers.h"
#include "importers/sqlite/event_tables.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/stack_frame.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

void readKernelSamples(NsysExport& file) {
  TraceBuilder& builder = file.builder;
  NameCache kernels;
  file.database.scan(
      "WARPLINE_KERNEL_SAMPLES", "mangledName file line waitingFile waitingLine $instruction $reason %samples",
      [&](const SqlRow& row) {
        const auto placeAt = [&](std::size_t column) {
          return row.has(column) ? builder.label(sourceFrameText(file.strings.find(row[column]), row[column + 1], {}))
                                 : NameId::None;
        };
        const NameId kernel = kernels.get(row[0], [&] {
          const std::string symbol = file.strings.text(row[0]);
          return builder.name(EventKind::Kernel, demangle(symbol).value_or(symbol));
        });
        builder.addKernelSample(
            {row.real(7), kernel, placeAt(1), placeAt(3), builder.label(row.text(6)), instructionKindOf(row.text(5))});
      });
}

void readMeasuredLaunches(NsysExport& file) {
  // Packed attributes, by process and correlation id.
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> launches;
  file.database.scan("WARPLINE_METRICS", "globalPid correlationId nameId %value", [&](const SqlRow& row) {
    if (std::isfinite(row.real(3)))
      appendAttribute(launches[{NsysExport::processKey(row[0]), row[1]}],
                      {file.strings.text(row[2]), fmt::format("{}", row.real(3)), Notation::Json});
  });
  if (!launches.empty() && !file.chains.empty()) {
    file.database.scan("CUPTI_ACTIVITY_KIND_RUNTIME", "globalTid correlationId callchainId", [&](const SqlRow& row) {
      if (const auto launch = launches.find({NsysExport::processKey(row[0]), row[1]}); launch != launches.end())
        file.chains.append(launch->second, row[2]);
    });
  }
  LaunchReader reader(file);
  const std::string columns = fmt::format("{} {}", NsysExport::kStreamColumns, LaunchReader::columns());
  scanEvents(file.database, file.builder, "WARPLINE_MEASURED_LAUNCHES", columns, [&](const SqlRow& row) {
    const RowId stream = file.stream(row);
    addMeasuredLaunch(file.builder, row, stream, reader.read(row, stream),
                      launches[{NsysExport::processKey(row[NsysExport::kGlobalPid]), row[NsysExport::kCorrelation]}]);
  });
}

}  // namespace warpline
