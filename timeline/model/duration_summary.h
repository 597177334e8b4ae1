#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "timeline/base/ids.h"
#include "timeline/base/parallel.h"
#include "timeline/base/time.h"

namespace warpline {

/// Exact statistics of a set of durations.
struct DurationSummary {
  std::int64_t count = 0;
  Duration total;
  Duration shortest;
  Duration longest;
  /// The middle two; the same where the count is odd.
  Duration lowMedian;
  Duration highMedian;
  /// By nearest rank: the shortest duration that at least this share of the set does not exceed.
  Duration p95;
  Duration p99;
  /// Of the sample, as Nsight Systems gives it; 0 for a single duration.
  double deviation = 0;
  /// The first event of the longest duration.
  EventRef longestEvent;

  [[nodiscard]] double mean() const { return count == 0 ? 0 : total.real() / static_cast<double>(count); }
  [[nodiscard]] double median() const { return (lowMedian + highMedian).real() / 2; }
};

/// Summarizes many groups of durations without copying or sorting the large ones: it narrows a histogram around each
/// quantile, so it may ask to see the same durations up to six times. A group costs 20 KiB, or half a byte for each
/// duration. summarizeGroups() drives it.
class DurationSummarizer {
 public:
  DurationSummarizer();
  DurationSummarizer(const DurationSummarizer& other);
  ~DurationSummarizer();

  /// Groups are numbered from 0, and should be numbered densely.
  void add(std::size_t group, Duration duration, EventRef event);
  /// Takes over what was added to a copy that was made at the start of this pass.
  void absorb(const DurationSummarizer& copy);
  /// Ends a pass.
  [[nodiscard]] bool needsAnotherPass();
  [[nodiscard]] std::size_t groupCount() const;
  [[nodiscard]] const DurationSummary& summary(std::size_t group) const;

 private:
  struct Group;

  std::vector<Group> groups_;
  bool isFirstPass_ = true;
};

/// Runs `visit(shard, summarizer)` for all shards in parallel, and again until the quantiles are exact.
[[nodiscard]] std::vector<DurationSummary> summarizeGroups(
    std::size_t shardCount, const std::function<void(Shard, DurationSummarizer&)>& visit);

}  // namespace warpline
