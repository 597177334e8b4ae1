#include "timeline/model/trace_set.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <unordered_map>

#include "timeline/names/distinct_names.h"
#include "timeline/names/kernel_name.h"

namespace warpline {

TraceSet::TraceSet(std::vector<OpenTrace> traces) : traces_(std::move(traces)) {
  for (std::size_t i = 0; i < size(); ++i) ids_.push_back(idAt<TraceId>(i));
  if (!traces_.empty()) firstNames_ = traces_.front().trace->nameCount();
  if (size() < 2) return;
  mergeNames();
  separateShortNames();
}

void TraceSet::mergeNames() {
  std::array<std::unordered_map<std::string_view, SharedName>, kKindTitles.size()> known;
  sharedNames_.resize(size());
  std::size_t count = 0;
  for (const TraceId id : ids_) {
    const Trace& trace = (*this)[id];
    for (std::size_t i = 0; i < trace.nameCount(); ++i) {
      const auto name = idAt<NameId>(i);
      const auto [entry, isNew] =
          known.at(indexOf(trace.kindOf(name))).emplace(trace.fullName(name), idAt<SharedName>(count));
      if (isNew || id == TraceId{}) ++count;
      if (id == TraceId{}) continue;
      if (isNew) laterNames_.push_back({id, name});
      sharedNames_[indexOf(id)].push_back(entry->second);
    }
  }
}

void TraceSet::separateShortNames() {
  std::map<SharedName, std::array<bool, 2>> sidesOf;
  for (const TraceId id : ids_) {
    for (const KernelRecord& kernel : (*this)[id].kernels())
      sidesOf[shared(id, kernel.name)].at(indexOf(side(id))) = true;
  }
  std::map<std::string, std::vector<SharedName>> rivals;
  for (const auto& entry : sidesOf) rivals[shortKernelName(fullName(entry.first))].push_back(entry.first);
  for (const auto& [plain, names] : rivals) {
    // A kernel that has changed between two runs is no rival of itself.
    const auto& group = names;
    const auto countOn = [&](Side run) {
      return std::ranges::count_if(group, [&](SharedName name) { return sidesOf[name].at(indexOf(run)); });
    };
    if (countOn(Side::Before) < 2 && countOn(Side::After) < 2) continue;
    std::vector<std::string_view> fullNames(names.size());
    std::ranges::transform(names, fullNames.begin(), [this](SharedName name) { return fullName(name); });
    std::vector<std::string> distinct = distinctShortNames(plain, fullNames);
    for (std::size_t i = 0; i < names.size(); ++i) shortNames_[names[i]] = std::move(distinct[i]);
  }
}

std::vector<Notice> TraceSet::noticesOf(TraceId id) const {
  std::vector<Notice> notices;
  for (const Diagnostic& diagnostic : (*this)[id].diagnostics()) {
    Notice& notice = notices.emplace_back(Notice{diagnostic.problem, static_cast<std::int64_t>(diagnostic.count)});
    for (const NameId example : diagnostic.examples) {
      if (example != NameId::None) notice.examples.emplace_back((*this)[id].fullName(example));
    }
  }
  std::ranges::copy(traces_[indexOf(id)].runNotices, std::back_inserter(notices));
  return notices;
}

TimeRange TraceSet::joined(TimeRange TraceFacts::*range) const {
  std::optional<TimeRange> result;
  for (const OpenTrace& open : traces_) {
    const TimeRange own = open.clock.toShared(open.trace->facts().*range);
    result = result ? result->joinedWith(own) : own;
  }
  return result.value_or(TimeRange{});
}

NameId TraceSet::local(TraceId trace, SharedName name) const {
  if (trace == TraceId{}) return indexOf(name) < firstNames_ ? idAt<NameId>(indexOf(name)) : NameId::None;
  const std::vector<SharedName>& names = sharedNames_[indexOf(trace)];
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? NameId::None : idAt<NameId>(static_cast<std::size_t>(found - names.begin()));
}

TraceSet::NameHome TraceSet::homeOf(SharedName name) const {
  if (indexOf(name) < firstNames_) return {TraceId{}, idAt<NameId>(indexOf(name))};
  return laterNames_.at(indexOf(name) - firstNames_);
}

std::string_view TraceSet::fullName(SharedName name) const {
  const NameHome home = homeOf(name);
  return (*this)[home.trace].fullName(home.name);
}

std::string_view TraceSet::shortName(SharedName name) const {
  if (const auto found = shortNames_.find(name); found != shortNames_.end()) return found->second;
  const NameHome home = homeOf(name);
  return (*this)[home.trace].shortName(home.name);
}

EventKind TraceSet::kindOf(SharedName name) const {
  const NameHome home = homeOf(name);
  return (*this)[home.trace].kindOf(home.name);
}

NameTraits TraceSet::traitsOf(SharedName name) const {
  const NameHome home = homeOf(name);
  return (*this)[home.trace].traitsOf(home.name);
}

std::string TraceSet::title(TraceId id) const {
  const std::int32_t rank = (*this)[id].facts().rank;
  if (rank >= 0) return "Rank " + std::to_string(rank);
  const std::string& member = traces_[indexOf(id)].member;
  return member.empty() ? std::filesystem::path(path(id)).filename().string() : member;
}

std::vector<TraceId> tracesInOrder(const TraceSet& traces) {
  const auto hostOf = [&](TraceId id) { return traces[id].fullName(traces[id].facts().host); };
  // A rank that is unknown comes last.
  const auto rankOf = [&](TraceId id) { return static_cast<std::uint32_t>(traces[id].facts().rank); };
  std::map<std::string_view, std::pair<std::uint32_t, TraceId>> firstOfHost;
  for (const TraceId id : traces.ids()) {
    auto& first = firstOfHost.try_emplace(hostOf(id), rankOf(id), id).first->second;
    first = std::min(first, {rankOf(id), id});
  }
  std::vector<TraceId> order = traces.ids();
  std::ranges::stable_sort(
      order, {}, [&](TraceId id) { return std::tuple(traces.side(id), firstOfHost[hostOf(id)], rankOf(id)); });
  return order;
}

std::vector<TraceId> ranksInOrder(const TraceSet& traces) {
  std::vector<TraceId> order = tracesInOrder(traces);
  std::erase_if(order, [&](TraceId id) { return traces[id].isMemorySnapshot(); });
  return order;
}

bool hasOnlyMemorySnapshots(const TraceSet& traces) { return traces.size() > 0 && ranksInOrder(traces).empty(); }

bool hasMemorySnapshot(const TraceSet& traces) {
  return std::ranges::any_of(traces.ids(), [&](TraceId id) { return traces[id].isMemorySnapshot(); });
}

}  // namespace warpline
