#include "timeline/analysis/steps/kernel_period.h"

#include <deque>
#include <map>
#include <optional>

#include "timeline/model/lane_merge.h"

namespace warpline {
namespace {

constexpr std::size_t kLargestSample = 200'000;
constexpr double kLeastMatch = 0.8;

template <typename Visit>
void forEachKernel(const Trace& trace, RowId stream, const Job& job, Visit visit) {
  std::vector<LanePart> parts;
  for (const Lane lane : trace.lanesOf(stream)) parts.push_back({lane, {0, lane.size()}});
  const std::span<const EventKind> kinds = trace.nameKinds();
  mergeByStart(parts, [&](std::uint32_t /*part*/, const Event& event) {
    job.poll(indexOf(event.id));
    if (kinds[indexOf(event.name)] == EventKind::Kernel) visit(event);
  });
}

/// The share of the kernels that have the same name as the one `period` later; 0 once it is sure to be too low.
double matchAt(std::span<const Event> sample, std::size_t period) {
  const std::size_t pairs = sample.size() - period;
  std::size_t misses = 0;
  for (std::size_t i = 0; i < pairs; ++i) {
    if (sample[i].name != sample[i + period].name &&
        static_cast<double>(++misses) > (1 - kLeastMatch) * static_cast<double>(pairs))
      return 0;
  }
  return 1 - static_cast<double>(misses) / static_cast<double>(pairs);
}

/// A model's layers repeat too, but less faithfully than its steps. So the best match wins, and of equals the shortest.
std::optional<std::size_t> periodOf(std::span<const Event> sample) {
  constexpr std::size_t kNamesTried = 24;
  constexpr std::size_t kDistancesTried = 8;
  std::map<NameId, std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < sample.size(); ++i) places[sample[i].name].push_back(i);
  std::vector<std::span<const std::size_t>> rarestFirst;
  for (const auto& [name, where] : places) {
    if (where.size() > 1) rarestFirst.emplace_back(where);
  }
  std::ranges::stable_sort(rarestFirst, {}, [](std::span<const std::size_t> where) { return where.size(); });
  rarestFirst.resize(std::min(rarestFirst.size(), kNamesTried));
  std::map<std::size_t, double> matches;
  double best = kLeastMatch;
  for (std::span<const std::size_t> where : rarestFirst) {
    where = where.subspan((where.size() - 1) / 3);
    for (std::size_t i = 1; i < std::min(where.size(), kDistancesTried + 1); ++i) {
      const std::size_t period = where[i] - where[0];
      if (2 * period <= sample.size() + 1 && !matches.contains(period))
        best = std::max(best, matches[period] = matchAt(sample, period));
    }
  }
  const auto found = std::ranges::find_if(matches, [best](const auto& entry) { return entry.second >= best - 0.003; });
  return found == matches.end() || found->first < 2 ? std::nullopt : std::optional(found->first);
}

/// A step is known by its rarest kernel.
struct Anchor {
  NameId name = NameId::None;
  std::size_t timesInStep = 0;
  /// How many kernels into the step it first comes.
  std::size_t offset = 0;
};

/// A step is taken to start after the longest pause, summed over all steps so that no single stall decides.
std::optional<Anchor> anchorOf(std::span<const Event> sample, std::size_t period) {
  const std::span<const Event> one = sample.subspan((sample.size() - period) / 2, period);
  std::map<NameId, std::size_t> counts;
  for (const Event& kernel : one) ++counts[kernel.name];
  if (counts.size() < 2) return std::nullopt;
  std::map<NameId, std::size_t> inSample;
  for (const Event& kernel : sample) ++inSample[kernel.name];
  // One that comes in some steps only would miss the others.
  const auto rarest = std::ranges::min_element(counts, {}, [&](const auto& entry) {
    return std::pair(inSample[entry.first] * 10 < entry.second * (sample.size() / period) * 9, entry.second);
  });
  std::vector<double> pauses(period);
  std::size_t sinceAnchor = period;
  std::size_t seen = 0;
  for (std::size_t i = 1; i < sample.size(); ++i, ++sinceAnchor) {
    if (sample[i].name == rarest->first && seen++ % rarest->second == 0) sinceAnchor = 0;
    if (sinceAnchor < period)
      pauses[sinceAnchor] += std::sqrt(std::max((sample[i].start - sample[i - 1].end()).real(), 0.0));
  }
  const auto first = static_cast<std::size_t>(std::ranges::max_element(pauses) - pauses.begin());
  return Anchor{rarest->first, rarest->second, rarest->second > 1 ? 0 : (period - first) % period};
}

}  // namespace

std::vector<TimeRange> findRepeats(const Trace& trace, RowId stream, const Job& job) {
  // The first third may be set-up and warm-up.
  const std::size_t skipped = trace.row(stream).kernels / 3;
  std::vector<Event> sample;
  std::size_t position = 0;
  forEachKernel(trace, stream, job, [&](const Event& kernel) {
    if (position++ >= skipped && sample.size() < kLargestSample) sample.push_back(kernel);
  });
  const std::optional<std::size_t> period = periodOf(sample);
  const std::optional<Anchor> anchor = period ? anchorOf(sample, *period) : std::nullopt;
  if (!anchor) return {};

  std::vector<TimeRange> repeats;
  std::deque<Time> recent;
  std::size_t seen = 0;
  std::size_t length = 0;
  forEachKernel(trace, stream, job, [&](const Event& kernel) {
    recent.push_back(kernel.start);
    if (recent.size() > anchor->offset + 1) recent.pop_front();
    if (kernel.name == anchor->name && seen++ % anchor->timesInStep == 0 &&
        (repeats.empty() || length > anchor->offset + *period / 2)) {
      if (!repeats.empty()) repeats.back().end = recent.front();
      repeats.push_back({recent.front(), kernel.end()});
      length = anchor->offset;
    }
    if (!repeats.empty() && ++length <= *period) repeats.back().end = std::max(repeats.back().end, kernel.end());
  });
  if (!repeats.empty() && length < *period) repeats.pop_back();
  return repeats.size() < 3 ? std::vector<TimeRange>() : repeats;
}

}  // namespace warpline
