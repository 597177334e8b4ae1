#include "timeline/analysis/comparison/group_changes.h"

#include <cmath>
#include <map>

#include "timeline/analysis/replay/verdict.h"

namespace warpline {
namespace {

struct GroupChange {
  std::string name;
  /// Before and after.
  std::array<double, 2> time{};
};

}  // namespace

TablePtr groupChangeTable(const Comparison& runs, GroupLevel level, const Job& job) {
  std::map<std::string, GroupChange> byName;
  for (const Run* run : {&runs.before, &runs.after}) {
    const ReportRequest request = runs.haveSteps() ? steadyPartOf(run->request, job) : run->request;
    for (const KernelGroup& group : kernelGroupsOf(request, std::array{level}, job))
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
      std::move(rows));
}

}  // namespace warpline
