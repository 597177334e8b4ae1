#include <cmath>
#include <map>

#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/analysis/operators/kernel_groups.h"
#include "timeline/table/report.h"

namespace warpline {
namespace {

struct GroupChange {
  std::string name;
  /// Before and after.
  std::array<double, 2> time{};
};

template <GroupLevel Level>
TablePtr groupChangeTable(const ReportRequest& both, const Job& job) {
  const Comparison runs = compareRuns(both, job);
  std::map<std::string, GroupChange> byName;
  for (const Run* run : {&runs.before, &runs.after}) {
    const ReportRequest& request = runs.haveSteps() ? run->steady : run->request;
    for (const KernelGroup& group : kernelGroupsOf(request, std::array{Level}, job))
      byName.try_emplace(group.name, GroupChange{group.name}).first->second.time.at(run == &runs.after ? 1 : 0) =
          runs.haveSteps() ? group.sharePercent / 100 * runs.kernelTimeOf(*run) : group.sums.time.real();
  }
  std::vector<GroupChange> rows;
  rows.reserve(byName.size());
  for (auto& entry : byName) rows.push_back(std::move(entry.second));
  using enum ColumnType;
  using G = const GroupChange&;
  const auto whole = [](double time) { return std::int64_t{std::llround(time)}; };
  std::ranges::stable_sort(rows, std::greater<>(), [](G g) { return std::abs(g.time[1] - g.time[0]); });
  return makeTable<GroupChange>(
      {
          {{"name", "Name", Name}, [](G g) { return g.name; }},
          {{"change_ns", runs.haveSteps() ? "Change per step" : "Change", DurationChange},
           [whole](G g) { return whole(g.time[1]) - whole(g.time[0]); }},
          {{"change_percent", "In percent", PercentChange},
           [](G g) { return g.time[0] > 0 ? Value(growthPercentOf(g.time[0], g.time[1])) : Value(); }},
          {{"kernel_time_ns_before", "Before", Duration}, [whole](G g) { return whole(g.time[0]); }},
          {{"kernel_time_ns_after", "After", Duration}, [whole](G g) { return whole(g.time[1]); }},
          {{"per", "Per", Text, Shown::OnRequest},
           [hasSteps = runs.haveSteps()](G) { return std::string(hasSteps ? "step" : "run"); }},
      },
      std::move(rows), describeComparison(runs));
}

}  // namespace

Report operatorDiffReport() {
  return {
      .command = "diff", .by = "operator", .tabulate = groupChangeTable<GroupLevel::Operator>, .isComparison = true};
}

Report moduleDiffReport() {
  return {.command = "diff", .by = "module", .tabulate = groupChangeTable<GroupLevel::Module>, .isComparison = true};
}

Report classDiffReport() {
  return {.command = "diff", .by = "class", .tabulate = groupChangeTable<GroupLevel::Class>, .isComparison = true};
}

}  // namespace warpline
