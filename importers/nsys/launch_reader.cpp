#include "importers/nsys/launch_reader.h"

#include <algorithm>
#include <limits>

#include "importers/sqlite/event_tables.h"
#include "timeline/names/kernel_name.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

LaunchReader::LaunchReader(NsysExport& file) : file_(file) {
  file.database.scan("WARPLINE_KERNEL_DEFINITIONS", "globalPid mangledName file line", [&](const SqlRow& row) {
    const NameId place = file.builder.label(sourceFrameText(file.strings.find(row[2]), row[3], {}));
    if (NameId& known = definitions_.try_emplace({row[0], row[1]}, place).first->second; known != place)
      known = NameId::None;
  });
}

std::string LaunchReader::columns() {
  return "mangledName demangledName|shortName greenContextId localMemoryTotal " + std::string(kLaunchColumns);
}

Launch LaunchReader::read(const SqlRow& row, RowId stream) {
  enum : std::uint8_t { kMangled = NsysExport::kFirstOwn, kDemangled, kGreenContext, kLocalPool, kLaunch };
  static_assert(kNext == kLaunch + std::ranges::count(kLaunchColumns, ' ') + 1);
  // The demangler's spelling is what other tools write too, so kernels match across formats.
  const auto makeName = [&] {
    const std::optional<std::string> demangled = demangle(file_.strings.find(row[kMangled]));
    return file_.builder.name(EventKind::Kernel,
                              demangled ? *demangled : file_.strings.text(row.get(kDemangled, row[kMangled])));
  };
  Launch launch = launchOf(row, kLaunch);
  launch.name = row.get(kMangled, 0) > 0 ? mangledNames_.get(row[kMangled], makeName)
                                         : plainNames_.get(row[kDemangled], makeName);
  launch.gpu = file_.builder.rows()[stream].gpu;
  const std::int64_t context = row.get(kGreenContext, 0) != 0 ? row[kGreenContext] : row[NsysExport::kContext];
  launch.partitionSms = file_.partitionSms(NsysExport::processKey(row[NsysExport::kGlobalPid]), context);
  launch.localPoolKibibytes = static_cast<std::int32_t>(
      std::clamp<std::int64_t>(row[kLocalPool] >> 10, 0, std::numeric_limits<std::int32_t>::max()));
  if (const auto found = definitions_.find({row[NsysExport::kGlobalPid], row[kMangled]}); found != definitions_.end())
    launch.definition = found->second;
  return launch;
}

}  // namespace warpline
