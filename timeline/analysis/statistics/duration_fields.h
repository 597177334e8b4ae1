#pragma once

#include <vector>

#include "timeline/table/report_request.h"
#include "timeline/table/table.h"

namespace warpline {

/// What the rows of every table of statistics have.
struct GroupRecord {
  SharedName name = SharedName::None;
  DurationSummary durations;
  double sharePercent = 0;
  RowTarget target;
  std::optional<std::size_t> parent;
};

[[nodiscard]] GroupRecord groupRecord(const TraceSet& traces, const DurationSummary& durations);

/// Sorts flat records by their total, heaviest first, and sets each one's share of all.
template <typename Record>
void rankByTotal(const TraceSet& traces, std::vector<Record>& records) {
  Duration total;
  for (const Record& record : records) total = addSaturating(total, record.durations.total);
  for (Record& record : records) record.sharePercent = percentOf(record.durations.total, total);
  std::ranges::stable_sort(records, [&](const Record& a, const Record& b) {
    if (a.durations.total != b.durations.total) return a.durations.total > b.durations.total;
    return traces.fullName(a.name) < traces.fullName(b.name);
  });
}

/// The columns of a GroupRecord: its names, then its share and statistics.
[[nodiscard]] std::vector<Field<GroupRecord>> groupFields(const ReportRequest& request, std::string_view nameTitle,
                                                          std::string_view shareTitle);

template <typename Record>
[[nodiscard]] std::vector<Field<Record>> groupFieldsFor(const ReportRequest& request, std::string_view nameTitle,
                                                        std::string_view shareTitle = "Of kernel time") {
  std::vector<Field<Record>> fields;
  for (Field<GroupRecord>& field : groupFields(request, nameTitle, shareTitle))
    fields.push_back({field.info, std::move(field.value)});
  return fields;
}

}  // namespace warpline
