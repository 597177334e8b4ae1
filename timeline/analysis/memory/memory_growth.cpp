#include "timeline/analysis/memory/memory_growth.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "timeline/analysis/memory/block_lines.h"

namespace warpline {
namespace {

/// The moments at which the program came to one site.
struct SiteVisits {
  std::vector<Time> times;
  /// The numbers of the allocations at the first and at the last of them.
  std::size_t first = 0;
  std::size_t last = 0;
  /// The share of all allocations that the loop makes, with its last turn.
  double percent = 0;
};

/// The sites of one loop are visited equally often, but for one visit where the history begins or ends within a step.
/// Of the loops that make half of the allocations, that with the most sites is taken, and of two such the outer one.
SiteVisits stepStartsOf(const Trace& trace, const BlockLines& lines, RowId counter, Time end) {
  std::map<std::uint32_t, SiteVisits> visits;
  std::optional<std::uint32_t> previous;
  std::size_t allocations = 0;
  for (const Allocation& block : trace.allocations()) {
    // The blocks from before the history all begin with the trace, in no order.
    if (block.counter != counter || block.span.start > end || block.span.start == trace.facts().extent.start) continue;
    ++allocations;
    const std::optional<std::uint32_t> site = lines.siteOf(block);
    if (!site || site == previous) continue;
    previous = site;
    SiteVisits& visited = visits.try_emplace(*site, SiteVisits{.first = allocations}).first->second;
    visited.times.push_back(block.span.start);
    visited.last = allocations;
  }
  std::vector<SiteVisits> loops;
  std::map<std::size_t, std::size_t> sitesByVisits;
  for (auto& entry : visits) {
    SiteVisits& site = entry.second;
    if (site.times.size() < 2) continue;
    const auto turns = static_cast<double>(site.times.size());
    site.percent =
        100 * static_cast<double>(site.last - site.first) * turns / (turns - 1) / static_cast<double>(allocations);
    if (site.percent < 50) continue;
    ++sitesByVisits[site.times.size()];
    loops.push_back(std::move(site));
  }
  const auto merit = [&](const SiteVisits& site) {
    const std::size_t count = site.times.size();
    return std::tuple(sitesByVisits[count] + sitesByVisits[count - 1], -std::ssize(site.times), -site.times.front().ns);
  };
  return loops.empty() ? SiteVisits() : *std::ranges::max_element(loops, {}, merit);
}

/// At most this many of `times`, evenly spread, with the first and the last.
std::vector<Time> thinnedOut(std::span<const Time> times) {
  constexpr std::size_t kMostCompared = 60;
  std::vector<Time> kept(std::min(times.size(), kMostCompared));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = times[i * (times.size() - 1) / (kept.size() - 1)];
  return kept;
}

/// Whether the floor rises from each third to the next, and goes on rising in the last. That holds neither for what is
/// collected and dropped again and again, nor for a cache that has become full.
bool risesThroughout(std::span<const double> values) {
  const auto floorOf = [values](std::size_t third) {
    const std::size_t first = third * values.size() / 3;
    return std::ranges::min(values.subspan(first, (third + 1) * values.size() / 3 - first));
  };
  const double beforeLastThird = values[2 * values.size() / 3 - 1];
  return floorOf(0) < floorOf(1) && floorOf(1) < floorOf(2) &&
         values.back() > (values.size() < 9 ? values[values.size() - 2] : std::max(floorOf(2), beforeLastThird));
}

/// What one line has alive just before each of the compared moments.
struct LineHoldings {
  std::vector<double> bytes;
  std::vector<double> blocks;
  MemoryGrowth::Line atEnd;

  [[nodiscard]] bool grows() const {
    // A few batches may well be larger and larger by chance, so one tensor that grows needs more evidence.
    constexpr std::size_t kFewestWithoutMoreBlocks = 7;
    return risesThroughout(bytes) &&
           (risesThroughout(blocks) || (bytes.size() >= kFewestWithoutMoreBlocks && std::ranges::is_sorted(bytes)));
  }

  [[nodiscard]] bool isFreed() const { return atEnd.bytes <= (bytes.front() + bytes.back()) / 2; }
};

}  // namespace

MemoryGrowth memoryGrowthOf(const Trace& trace, RowId counter, Time end, const Job& job) {
  const BlockLines& lines = BlockLines::of(trace, job);
  const SiteVisits starts = stepStartsOf(trace, lines, counter, end);
  MemoryGrowth growth{.steps = std::ssize(starts.times), .percent = starts.percent};
  if (growth.steps < MemoryGrowth::kFewestSteps) return growth;
  const std::vector<Time> moments = thinnedOut(std::span(starts.times).subspan(1));

  std::map<std::uint32_t, LineHoldings> byLine;
  for (const Allocation& block : trace.allocations()) {
    if (block.counter != counter) continue;
    job.throwIfCanceled();
    LineHoldings& held = byLine[lines.lineOf(block)];
    held.bytes.resize(moments.size());
    held.blocks.resize(moments.size());
    for (auto moment = std::ranges::upper_bound(moments, block.span.start);
         moment != moments.end() && *moment < block.span.end; ++moment) {
      held.bytes[moment - moments.begin()] += static_cast<double>(block.bytes);
      ++held.blocks[moment - moments.begin()];
    }
    if (!block.span.contains(end)) continue;
    held.atEnd.bytes += static_cast<double>(block.bytes);
    ++held.atEnd.blocks;
  }
  for (const auto& [line, held] : byLine) {
    const double rise = held.bytes.back() - held.bytes.front();
    growth.rise += rise;
    if (!held.grows()) continue;
    const double perStep = rise / static_cast<double>(growth.steps - 2);
    if (!held.isFreed())
      growth.lines.push_back({line, perStep, held.atEnd.bytes, held.atEnd.blocks});
    else if (growth.percent >= MemoryGrowth::kMainLoopPercent)
      growth.lines.push_back({.line = line,
                              .bytesPerStep = perStep,
                              .bytes = held.bytes.back(),
                              .blocks = static_cast<std::int64_t>(held.blocks.back()),
                              .isFreed = true});
  }
  // One line may only be replacing the blocks of another.
  if (growth.rise <= 0) growth.lines.clear();
  std::ranges::stable_sort(growth.lines, std::greater<>(), &MemoryGrowth::Line::bytesPerStep);
  return growth;
}

std::optional<TimeRange> afterWarmUpOfSnapshot(const Trace& trace, const Job& job) {
  if (trace.allocations().empty()) return std::nullopt;
  const Time end = trace.facts().extent.end;
  const RowId counter = trace.allocations()[trace.allocations().size() - 1].counter;
  const SiteVisits starts = stepStartsOf(trace, BlockLines::of(trace, job), counter, end);
  if (std::ssize(starts.times) < MemoryGrowth::kFewestSteps || starts.percent < MemoryGrowth::kMainLoopPercent)
    return std::nullopt;
  return TimeRange{starts.times[1], end};
}

}  // namespace warpline
