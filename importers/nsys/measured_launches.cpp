#include <fmt/format.h>

#include <cmath>
#include <map>
#include <string>

#include "importers/nsys/launch_reader.h"
#include "importers/nsys/nsys_readers.h"
#include "importers/sqlite/event_tables.h"
#include "timeline/store/packed_attributes.h"

namespace warpline {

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
    const Launch launch = reader.read(row, stream);
    RawEvent event = eventOf(row, file.builder.name(EventKind::MeasuredLaunch, file.builder.text(launch.name)));
    event.detail = file.builder.detail(launch);
    event.attributes = file.builder.attributes(
        launches[{NsysExport::processKey(row[NsysExport::kGlobalPid]), row[NsysExport::kCorrelation]}]);
    file.builder.add(file.builder.rows().track(file.builder.rows()[stream].parent, RowKind::MeasuredLaunches), event);
    file.builder.report(Problem::MeasuredLaunches);
  });
}

}  // namespace warpline
