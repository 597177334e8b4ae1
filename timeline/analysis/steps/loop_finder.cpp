#include "timeline/analysis/steps/loop_finder.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "timeline/analysis/steps/step.h"

namespace warpline {
namespace {

/// Turns that differ in their items, as with dynamic shapes, must be this many not to be alike by chance.
constexpr std::size_t kFewestUnequalTurns = 5;
/// A whole training or inference step has at least this many items.
constexpr std::size_t kFewestItemsOfModel = 20;

constexpr std::uint64_t kHashFactor = 0x9E3779B97F4A7C15;

std::uint64_t hashOfName(NameId name) {
  const std::uint64_t mixed = (std::uint64_t{indexOf(name)} + 1) * kHashFactor;
  return mixed ^ (mixed >> 29);
}

/// Sums over the items of a turn. There is a candidate for every kernel of a turn, so none may walk through its items.
struct TurnTotals {
  /// Turns with the same items have the same checksum.
  std::uint64_t checksum = 0;
  std::uint32_t kernels = 0;
  std::uint32_t signsOfStep = 0;
};

class RunningTotals {
 public:
  explicit RunningTotals(std::span<const StreamItem> items) : before_(items.size() + 1) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      before_[i + 1] = {before_[i].checksum + hashOfName(items[i].name),
                        before_[i].kernels + (items[i].isKernel ? 1 : 0),
                        before_[i].signsOfStep + (items[i].isSignOfStep ? 1 : 0)};
    }
  }

  TurnTotals of(IndexRange turn) const {
    const TurnTotals& first = before_[turn.first];
    const TurnTotals& last = before_[turn.last];
    return {last.checksum - first.checksum, last.kernels - first.kernels, last.signsOfStep - first.signsOfStep};
  }

 private:
  std::vector<TurnTotals> before_;
};

/// The loop that results from cutting the items at `cuts`, if the pieces are alike.
std::optional<Loop> loopAt(std::span<const StreamItem> items, const RunningTotals& totals,
                           std::span<const std::uint32_t> cuts) {
  if (cuts.size() < 3) return std::nullopt;
  std::vector<std::uint32_t> lengths;
  lengths.reserve(cuts.size());
  for (std::size_t i = 1; i < cuts.size(); ++i) lengths.push_back(cuts[i] - cuts[i - 1]);
  const std::uint32_t typical = medianOf(std::move(lengths));

  Loop loop;
  std::map<std::uint64_t, std::size_t> counts;
  std::vector<Duration> durations;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const IndexRange turn{cuts[i - 1], cuts[i]};
    if (!isLikeTurn(turn.size(), typical)) continue;
    loop.extent = {durations.empty() ? turn.first : loop.extent.first, turn.last};
    durations.push_back(items[turn.last].span.start - items[turn.first].span.start);
    const std::size_t equal = ++counts[totals.of(turn).checksum];
    if (equal < loop.equalTurns) continue;
    loop.equalTurns = equal;
    loop.turn = turn;
  }
  loop.turns = durations.size();
  const auto pieces = static_cast<std::size_t>(std::ranges::lower_bound(cuts, loop.extent.last) -
                                               std::ranges::lower_bound(cuts, loop.extent.first));
  const bool isRegular = loop.turns >= kFewestUnequalTurns ? 3 * loop.turns >= 2 * pieces : loop.equalTurns == pieces;
  if (!isRegular || loop.turns < 2) return std::nullopt;
  // Copies alone are the upload of a model's weights, however long they take.
  if (totals.of(loop.turn).kernels == 0) return std::nullopt;
  // The items before the first cut and after the last add up to one more turn.
  loop.time = medianOf(std::move(durations)) * static_cast<std::int64_t>(loop.turns + 1);
  return loop;
}

std::vector<Loop> candidatesIn(std::span<const StreamItem> items, const RunningTotals& totals) {
  std::vector<Loop> loops;
  // Longer anchors are for loops that use each kernel in several places, as a multigrid cycle does.
  for (const std::size_t length : {1U, 2U, 8U, 32U}) {
    RecentItems recent(length);
    std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> cuts;
    for (std::uint32_t i = 0; i < items.size(); ++i) cuts[recent.add(items[i].name)].push_back(i);
    for (const auto& [hash, positions] : cuts) {
      if (const std::optional<Loop> loop = loopAt(items, totals, positions))
        loops.emplace_back(*loop).anchor = {length, hash};
    }
  }
  std::ranges::sort(loops, {}, [](const Loop& loop) { return std::pair(loop.anchor.length, loop.extent.first); });
  return loops;
}

bool overlap(const Loop& a, const Loop& b) {
  const IndexRange both{std::max(a.extent.first, b.extent.first), std::min(a.extent.last, b.extent.last)};
  return !both.empty() && 2 * both.size() >= std::min(a.extent.size(), b.extent.size());
}

/// A turn that runs a model on new data is a step, even if something else comes after every few of them.
bool isWholeStep(const RunningTotals& totals, const Loop& loop) {
  return loop.turn.size() >= kFewestItemsOfModel && 3 * loop.equalTurns >= 2 * loop.turns &&
         totals.of(loop.turn).signsOfStep > 0;
}

/// Of the candidates that stand for the same stretch of the run as `longest`, the one whose turn is the step.
Loop outermostOf(const RunningTotals& totals, std::span<const Loop> candidates, const Loop& longest) {
  std::vector<Loop> rivals;
  for (const Loop& loop : candidates) {
    if (overlap(loop, longest) && loop.time >= longest.time / 2) rivals.push_back(loop);
  }
  std::ranges::stable_sort(rivals, {}, [](const Loop& loop) { return loop.turn.size(); });
  const auto whole = std::ranges::find_if(rivals, [&](const Loop& loop) { return isWholeStep(totals, loop); });
  const std::size_t length = (whole == rivals.end() ? rivals.back() : *whole).turn.size();
  std::erase_if(rivals, [length](const Loop& loop) { return !isLikeTurn(loop.turn.size(), length); });
  return *std::ranges::max_element(rivals, {}, &Loop::turns);
}

}  // namespace

RecentItems::RecentItems(std::size_t length) : values_(length) {
  for (std::size_t i = 1; i < length; ++i) oldestWeight_ *= kHashFactor;
}

std::uint64_t RecentItems::add(NameId name) {
  values_.push_back(hashOfName(name));
  hash_ = (hash_ - values_.front() * oldestWeight_) * kHashFactor + values_.back();
  values_.pop_front();
  return hash_;
}

std::vector<Loop> findLoops(std::span<const StreamItem> items) {
  const RunningTotals totals(items);
  std::vector<Loop> candidates = candidatesIn(items, totals);
  std::vector<Loop> loops;
  while (!candidates.empty()) {
    const Loop longest = *std::ranges::max_element(candidates, {}, &Loop::time);
    // A loop of less than a tenth of the first one's time is not worth naming.
    if (!loops.empty() && longest.time < loops.front().time / 10) break;
    loops.push_back(outermostOf(totals, candidates, longest));
    std::erase_if(candidates, [&](const Loop& loop) { return overlap(loop, longest) || overlap(loop, loops.back()); });
  }
  return loops;
}

}  // namespace warpline
