// These fields were read off public reports of 2022.1 to 2026.1. No export with samples has confirmed them, so a sample
// of another shape is left out, and is no reason to refuse the report.

#include "importers/nsys_report/report_cpu_samples.h"

#include <array>

#include "importers/nsys_report/report_schema.h"
#include "importers/sqlite/table_source.h"

namespace warpline {
namespace {

constexpr std::string_view kSampleTable = "COMPOSITE_EVENTS";

}  // namespace

std::vector<std::string_view> columnsOfCpuSamples(std::string_view table) {
  if (table == kSampleTable) return {"id", "start", "globalTid", "cpuCycles"};
  if (table == "SAMPLING_CALLCHAINS") return {"id", "stackDepth", "symbol", "module", "kernelMode", "unresolved"};
  return {};
}

void decodeCpuSamples(std::string_view batch, std::string_view table,
                      const std::function<void(std::span<const std::int64_t>)>& addRow) {
  Message event;
  Message record;
  for (const std::string_view bytes : repeated(batch, 1)) {
    event.parse(bytes);
    if (static_cast<Payload>(event.extensionField()) != Payload::CpuSample) continue;
    // A sample has no id in a report, but its time and thread make its bytes unique.
    const auto id = static_cast<std::int64_t>(std::hash<std::string_view>()(bytes) >> 1);
    try {
      record.parse(event.extension());
      if (!record.hasAll(fieldSet({1, 11}))) continue;
      if (table == kSampleTable) {
        addRow(std::array{id, record.number(1), record.number(11), record.number(12, SqlRow::kNull)});
        continue;
      }
      std::int64_t depth = 0;
      for (const std::string_view frame : repeated(event.extension(), 4)) {
        record.parse(frame);
        addRow(std::array{id, depth++, record.number(1), record.number(2), record.number(4), record.number(6)});
      }
    } catch (const MalformedMessage&) {
      continue;
    }
  }
}

}  // namespace warpline
