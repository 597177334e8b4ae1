#include "timeline/analysis/statistics/duration_fields.h"

namespace warpline {

GroupRecord groupRecord(const TraceSet& traces, const DurationSummary& durations) {
  return {
      .name = traces.nameOf(durations.longestEvent), .durations = durations, .target = {durations.longestEvent, true}};
}

std::vector<Field<GroupRecord>> groupFields(const ReportRequest& request, std::string_view nameTitle,
                                            std::string_view shareTitle) {
  using enum ColumnType;
  using Group = const GroupRecord&;
  const std::shared_ptr<const TraceSet> traces = request.traces;
  return {
      {{"short_name", nameTitle, Name}, [traces](Group g) { return std::string(traces->shortName(g.name)); }},
      {{"name", "Full name", Name, Shown::OnRequest},
       [traces](Group g) { return std::string(traces->fullName(g.name)); }},
      {{"share_percent", shareTitle, Share, Shown::Everywhere, "Of the total time of all rows"},
       [](Group g) { return g.sharePercent; }},
      {{"total_ns", "Total", Duration}, [](Group g) { return g.durations.total.ns; }},
      {{"count", "Count", Count}, [](Group g) { return g.durations.count; }},
      {{"median_ns", "Median", Duration}, [](Group g) { return g.durations.median(); }},
      {{"mean_ns", "Mean", Duration}, [](Group g) { return g.durations.mean(); }},
      {{"min_ns", "Min", Duration}, [](Group g) { return g.durations.shortest.ns; }},
      {{"max_ns", "Max", Duration}, [](Group g) { return g.durations.longest.ns; }},
      {{"p95_ns", "p95", Duration, Shown::Everywhere, "95% took no longer than this"},
       [](Group g) { return g.durations.p95.ns; }},
      {{"p99_ns", "p99", Duration, Shown::Everywhere, "99% took no longer than this"},
       [](Group g) { return g.durations.p99.ns; }},
      {{"stddev_ns", "Std dev", Duration, Shown::Everywhere, "Standard deviation of the sample"},
       [](Group g) { return g.durations.deviation; }},
  };
}

}  // namespace warpline
