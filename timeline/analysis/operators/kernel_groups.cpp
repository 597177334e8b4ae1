#include "timeline/analysis/operators/kernel_groups.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "timeline/names/kernel_name.h"

namespace warpline {
namespace {

/// For RowTarget::field: what the kernels of a group at this level have in common.
std::string_view fieldOf(GroupLevel level) {
  if (level == GroupLevel::Kernel) return "";
  if (level == GroupLevel::Range) return "range";
  return level == GroupLevel::Class ? "class" : "group";
}

class Grouper {
 public:
  Grouper(const ReportRequest& request, RangeSplit split, const Job& job)
      : request_(request), traces_(*request.traces), job_(job), breakdown_(breakdownOf(request, job, split)) {
    for (const Breakdown::Part& part : breakdown_->parts) total_ = addSaturating(total_, part.sums.time);
  }

  std::vector<KernelGroup> group(std::span<const GroupLevel> levels) {
    std::vector<std::uint32_t> all(breakdown_->parts.size());
    std::iota(all.begin(), all.end(), 0);
    addLevel(all, levels, std::nullopt);
    return std::move(rows_);
  }

 private:
  /// A name, shapes and types.
  using Key = std::array<std::string_view, 3>;

  std::vector<Key> keysOf(const Breakdown::Part& part, GroupLevel level) {
    const Trace& trace = traces_[part.trace];
    const std::string_view name = part.shape->name.empty() ? "(no operator)" : part.shape->name;
    if (level == GroupLevel::Operator) return {{name}};
    if (level == GroupLevel::Shape) return {{name, part.shape->shapes, part.shape->types}};
    if (level == GroupLevel::Class) return {{kKernelClassKeys.at(indexOf(trace.traitsOf(part.kernel).kernelClass))}};
    if (level == GroupLevel::Range) return {{part.range.empty() ? "(no range)" : part.range}};
    const SharedName kernel = traces_.shared(part.trace, part.kernel);
    if (level == GroupLevel::Kernel) return {{traces_.shortName(kernel)}};
    if (level == GroupLevel::Function) {
      const auto [function, isNew] = functions_.try_emplace(kernel);
      if (isNew) function->second = kernelFunctionName(traces_.fullName(kernel));
      return {{function->second}};
    }
    if (part.modules->empty()) return {{"(no module)"}};
    std::vector<Key> keys;
    for (const std::string_view outer : *part.modules) {
      if (std::ranges::count(keys, Key{outer}) == 0) keys.push_back({outer});
    }
    return keys;
  }

  [[nodiscard]] KernelGroup rowOf(const Key& key, std::vector<std::uint32_t> parts, GroupLevel level) const {
    KernelGroup row{level, std::string(key[0]), std::string(key[1]), std::string(key[2])};
    const Breakdown::Part* longest = &breakdown_->parts[parts[0]];
    for (const std::uint32_t index : parts) {
      const Breakdown::Part& part = breakdown_->parts[index];
      row.sums.add(part.sums);
      if (part.modules->empty() || part.modules->back() == key[0])
        row.ownTime = addSaturating(row.ownTime, part.sums.time);
      if (part.sums.time > longest->sums.time) longest = &part;
    }
    if (row.sums.mayHideFlops()) row.sums.flops = row.sums.computeTime = kUnknownFigure;
    if (level == GroupLevel::Shape && longest->precision) {
      const GpuPeaks peaks = peaksOf(request_, traces_[longest->trace], longest->gpu);
      row.peakTeraflops = peaks.teraflops.at(indexOf(*longest->precision));
      row.peakGigabytesPerSecond = peaks.gigabytesPerSecond;
    }
    row.sharePercent = percentOf(row.sums.time, total_);
    row.target = {.event = row.sums.longest,
                  .isGroup = true,
                  .field = fieldOf(level),
                  .group = std::make_shared<const EventGroup>(EventGroup{
                      row.name + (row.shapes.empty() ? "" : " " + row.shapes), breakdown_->partOf, std::move(parts)})};
    return row;
  }

  void addLevel(std::span<const std::uint32_t> parts, std::span<const GroupLevel> levels,
                std::optional<std::size_t> parent) {
    job_.throwIfCanceled();
    std::map<Key, std::vector<std::uint32_t>> members;
    for (const std::uint32_t part : parts) {
      for (const Key& key : keysOf(breakdown_->parts[part], levels[0])) members[key].push_back(part);
    }
    // Where no shapes were recorded, that level would only repeat the operator.
    if (parent && levels[0] == GroupLevel::Shape && members.size() == 1 && members.begin()->first[1].empty())
      return addLevel(parts, levels.subspan(1), parent);
    std::vector<KernelGroup> rows;
    rows.reserve(members.size());
    for (auto& [key, own] : members) rows.push_back(rowOf(key, std::move(own), levels[0]));
    std::ranges::stable_sort(rows, std::greater<>(), [](const KernelGroup& row) { return row.sums.time; });
    for (KernelGroup& row : rows) {
      row.parent = parent;
      const std::shared_ptr<const EventGroup> group = rows_.emplace_back(std::move(row)).target.group;
      if (levels.size() > 1) addLevel(group->parts, levels.subspan(1), rows_.size() - 1);
    }
  }

  const ReportRequest& request_;
  const TraceSet& traces_;
  const Job& job_;
  std::shared_ptr<const Breakdown> breakdown_;
  Duration total_;
  std::map<SharedName, std::string> functions_;
  std::vector<KernelGroup> rows_;
};

}  // namespace

std::vector<KernelGroup> kernelGroupsOf(const ReportRequest& request, std::span<const GroupLevel> levels,
                                        const Job& job) {
  const RangeSplit split = std::ranges::count(levels, GroupLevel::Range) > 0 ? RangeSplit::With : RangeSplit::Without;
  return Grouper(request, split, job).group(levels);
}

}  // namespace warpline
