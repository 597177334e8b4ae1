#include "timeline/model/duration_summary.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpline {
namespace {

constexpr int kBinBits = 10;
constexpr std::size_t kBins = std::size_t{1} << kBinBits;
/// The first histogram has 2^kMantissaBits bins for each power of two.
constexpr int kMantissaBits = 4;
constexpr std::size_t kLargestSorted = 512;

using Histogram = std::vector<std::uint32_t>;

std::size_t logarithmicBin(std::uint64_t value) {
  const int shift = std::max(static_cast<int>(std::bit_width(value)) - kMantissaBits - 1, 0);
  return (static_cast<std::size_t>(shift) << kMantissaBits) + (value >> shift);
}

void addTo(Histogram& sum, const Histogram& part) { std::ranges::transform(sum, part, sum.begin(), std::plus<>()); }

/// The search for the value of one rank, which lies among the 2^bits values from `lowest`.
struct Search {
  Duration DurationSummary::*result = nullptr;
  /// Counted from the first value in the window.
  std::uint64_t rank = 0;
  std::uint64_t lowest = 0;
  int bits = 0;
  /// The last one takes all values outside the window, which spares a branch that cannot be predicted.
  /// Empty where the search before this one has the same window.
  Histogram bins;
  /// Each bin spans 2^binBits values.
  int binBits = 0;

  std::size_t takeBinOfRank(const Histogram& counts) {
    std::size_t bin = 0;
    while (rank >= counts.at(bin)) rank -= counts[bin++];
    return bin;
  }
};

}  // namespace

struct DurationSummarizer::Group {
  DurationSummary summary;
  /// Deviations are taken from the first value, which keeps their squares small enough to be exact.
  Duration first;
  double sum = 0;
  double squares = 0;
  std::vector<Duration> values;
  Histogram bins;
  std::vector<Search> searches;

  void meet(Duration duration, EventRef event) {
    if (summary.count++ == 0) {
      first = summary.shortest = summary.longest = duration;
      summary.longestEvent = event;
    }
    summary.total = addSaturating(summary.total, duration);
    summary.shortest = std::min(summary.shortest, duration);
    if (duration > summary.longest) {
      summary.longest = duration;
      summary.longestEvent = event;
    }
    const double offset = (duration - first).real();
    sum += offset;
    squares += offset * offset;
    count(duration);
  }

  void count(Duration duration) {
    if (!bins.empty()) {
      ++bins[logarithmicBin(static_cast<std::uint64_t>(duration.ns))];
      return;
    }
    values.push_back(duration);
    if (values.size() >= kLargestSorted) turnToBins();
  }

  void turnToBins() {
    bins.resize(kBins);
    for (const Duration value : values) ++bins[logarithmicBin(static_cast<std::uint64_t>(value.ns))];
    values = std::vector<Duration>();
  }

  void absorbFirstPass(const Group& other) {
    if (other.summary.count == 0) return;
    if (summary.count == 0) {
      *this = other;
      return;
    }
    const auto n = static_cast<double>(other.summary.count);
    const double shift = (other.first - first).real();
    sum += other.sum + n * shift;
    squares += other.squares + 2 * shift * other.sum + n * shift * shift;
    summary.count += other.summary.count;
    summary.total = addSaturating(summary.total, other.summary.total);
    summary.shortest = std::min(summary.shortest, other.summary.shortest);
    if (std::pair(other.summary.longest, summary.longestEvent) >
        std::pair(summary.longest, other.summary.longestEvent)) {
      summary.longest = other.summary.longest;
      summary.longestEvent = other.summary.longestEvent;
    }
    if (!other.bins.empty()) {
      turnToBins();
      addTo(bins, other.bins);
    }
    for (const Duration value : other.values) count(value);
  }

  void endFirstPass() {
    if (summary.count == 0) return;
    const auto size = static_cast<std::uint64_t>(summary.count);
    const auto n = static_cast<double>(size);
    if (size > 1) summary.deviation = std::sqrt(std::max(squares - sum * sum / n, 0.0) / (n - 1));
    searches = {{&DurationSummary::lowMedian, (size - 1) / 2},
                {&DurationSummary::highMedian, size / 2},
                {&DurationSummary::p95, (size * 95 + 99) / 100 - 1},
                {&DurationSummary::p99, (size * 99 + 99) / 100 - 1}};
    std::ranges::sort(values);
    for (Search& search : searches) {
      if (bins.empty()) {
        search.lowest = static_cast<std::uint64_t>(values[search.rank].ns);
        continue;
      }
      const std::size_t bin = search.takeBinOfRank(bins);
      search.bits = std::max(static_cast<int>(bin >> kMantissaBits) - 1, 0);
      search.lowest = (bin - (static_cast<std::size_t>(search.bits) << kMantissaBits)) << search.bits;
    }
    values = std::vector<Duration>();
    bins = Histogram();
  }

  void narrowSearches() {
    const Histogram* counts = nullptr;
    for (Search& search : searches) {
      if (counts == nullptr || !search.bins.empty()) counts = &search.bins;
      search.lowest += search.takeBinOfRank(*counts) << search.binBits;
      search.bits = search.binBits;
    }
  }

  void prepareNextPass() {
    const Search* before = nullptr;
    for (Search& search : searches) {
      summary.*search.result = {static_cast<std::int64_t>(search.lowest)};
      // A large group can afford more bins, which often spares a whole pass.
      const int affordable =
          std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(summary.count) / 64)), kBinBits);
      search.binBits = std::max(search.bits - affordable, 0);
      const bool isTwin = before != nullptr && before->lowest == search.lowest && before->bits == search.bits;
      search.bins.assign(search.bits == 0 || isTwin ? 0 : (std::size_t{1} << (search.bits - search.binBits)) + 1, 0);
      before = &search;
    }
    std::erase_if(searches, [](const Search& search) { return search.bits == 0; });
    searches.shrink_to_fit();
  }
};

DurationSummarizer::DurationSummarizer() = default;
DurationSummarizer::DurationSummarizer(const DurationSummarizer& other) = default;
DurationSummarizer::~DurationSummarizer() = default;

void DurationSummarizer::add(std::size_t group, Duration duration, EventRef event) {
  if (isFirstPass_) {
    if (group >= groups_.size()) groups_.resize(group + 1);
    groups_[group].meet(duration, event);
    return;
  }
  for (Search& search : groups_[group].searches) {
    if (search.bins.empty()) continue;
    const std::uint64_t offset = static_cast<std::uint64_t>(duration.ns) - search.lowest;
    ++search.bins[std::min<std::uint64_t>(offset >> search.binBits, search.bins.size() - 1)];
  }
}

void DurationSummarizer::absorb(const DurationSummarizer& copy) {
  groups_.resize(std::max(groups_.size(), copy.groups_.size()));
  for (std::size_t i = 0; i < copy.groups_.size(); ++i) {
    if (isFirstPass_) groups_[i].absorbFirstPass(copy.groups_[i]);
    for (std::size_t s = 0; s < groups_[i].searches.size(); ++s)
      addTo(groups_[i].searches[s].bins, copy.groups_[i].searches[s].bins);
  }
}

bool DurationSummarizer::needsAnotherPass() {
  bool isSearching = false;
  for (Group& group : groups_) {
    if (isFirstPass_) {
      group.endFirstPass();
    } else {
      group.narrowSearches();
    }
    group.prepareNextPass();
    isSearching = isSearching || !group.searches.empty();
  }
  isFirstPass_ = false;
  return isSearching;
}

std::size_t DurationSummarizer::groupCount() const { return groups_.size(); }

const DurationSummary& DurationSummarizer::summary(std::size_t group) const { return groups_.at(group).summary; }

std::vector<DurationSummary> summarizeGroups(std::size_t shardCount,
                                             const std::function<void(Shard, DurationSummarizer&)>& visit) {
  DurationSummarizer whole;
  do {
    std::vector<DurationSummarizer> copies(shardCount - 1, whole);
    forEachShard(shardCount, [&](Shard shard) { visit(shard, shard.index == 0 ? whole : copies[shard.index - 1]); });
    for (const DurationSummarizer& copy : copies) whole.absorb(copy);
  } while (whole.needsAnotherPass());
  std::vector<DurationSummary> summaries(whole.groupCount());
  for (std::size_t i = 0; i < summaries.size(); ++i) summaries[i] = whole.summary(i);
  return summaries;
}

}  // namespace warpline
