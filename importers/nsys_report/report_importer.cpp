#include "importers/importer.h"
#include "importers/nsys/nsys_importer.h"
#include "importers/nsys_report/nsys_program.h"
#include "importers/nsys_report/report_tables.h"
#include "timeline/base/errors.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

void importThroughNsys(TraceFile& file, TraceBuilder& builder, const std::string& need) {
  const TemporaryFolder folder;
  Database database(exportWithNsys(file, folder.path(), need), file.job());
  file.beginReading();
  importNsys(database, builder);
}

void importReport(TraceFile& file, TraceBuilder& builder) {
  ReportFile report(file.path());
  if (file.options().load.usesNsys)
    return importThroughNsys(file, builder, "It is an Nsight Systems report that is to be read through nsys.");
  std::optional<ReportTables> tables;
  try {
    constexpr double kUnpackingShare = 0.35;
    file.job().beginStage("Unpacking", kUnpackingShare);
    report.readFrames();
    tables.emplace(report, file.job());
  } catch (const MalformedMessage& fault) {
    const std::string maker = "Nsight Systems" + (report.release().empty() ? "" : " " + report.release());
    return importThroughNsys(file, builder,
                             "It is a report of " + maker +
                                 " that is damaged, or laid out in a way that Warpline does not know: " + fault.what() +
                                 ".");
  }
  file.beginReading();
  importNsysTables(*tables, builder);
  for (const auto& [title, count] : tables->survey().leftOut)
    builder.report(title.first, title.second + " (" + formatCount(static_cast<std::int64_t>(count)) + ")", count);
}

void readStartOfReport(TraceFile& file, TraceBuilder& builder, std::int64_t records) {
  ReportFile report(file.path());
  try {
    report.readFrames();
    ReportTables tables(report, file.job(), records);
    importNsysTables(tables, builder);
  } catch (const MalformedMessage& fault) {
    throw InputError(fault.what());
  }
}

}  // namespace

Importer nsysReportImporter() {
  return {
      kNsysFormat, {".nsys-rep", ".qdrep"}, [](TraceFile& file) { return file.startsWith(kReportMagic); }, importReport,
      nullptr,     readStartOfReport};
}

}  // namespace warpline
