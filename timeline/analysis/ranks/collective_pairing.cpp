#include "timeline/analysis/ranks/collective_pairing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "timeline/analysis/ranks/clock_fit.h"
#include "timeline/analysis/ranks/rank_list.h"
#include "timeline/base/parallel.h"

namespace warpline {
namespace {

constexpr std::int64_t kMostPairs = 96;
/// Crystals differ by some ten parts in a million; much more than that is a wrong pairing.
constexpr double kLargestDrift = 1e-3;
constexpr Duration kLargestError = kMicrosecond * 500;

/// One rank's collectives on one communicator.
struct RankCollectives {
  const OpenTrace& file;
  std::span<const RankCollective> kernels;

  [[nodiscard]] std::int64_t size() const { return std::ssize(kernels); }
  [[nodiscard]] TimeRange span(std::int64_t i) const { return kernels[i].span; }
};

/// Each of `own`'s collectives on its own clock, with its partner on the shared clock.
class PairSample {
 public:
  PairSample(const RankCollectives& first, const RankCollectives& own, std::int64_t shift) {
    // Overlap is the only evidence for any other pairing than that of two whole lists.
    if (shift == 0 && first.size() == own.size()) {
      mayEndFirst_ = own.kernels[0].isSend != 0;
      partnerMayEndFirst_ = first.kernels[0].isSend != 0;
    }
    const std::int64_t from = std::max<std::int64_t>(-shift, 0);
    const std::int64_t count = std::min(first.size(), own.size() - shift) - from;
    if (2 * count < std::min(first.size(), own.size())) return;
    for (std::int64_t i = from; i < from + count; i += count / kMostPairs + 1) {
      const auto& [mine, theirs] = spans_.emplace_back(own.span(i + shift), first.file.clock.toShared(first.span(i)));
      ends_.push_back({mine.end, theirs.end});
    }
    spacing_ = (first.span(first.size() - 1).end - first.span(0).end) / first.size();
  }

  /// No rank finishes before all have begun, so partners overlap. Only a send need not wait for its receive.
  [[nodiscard]] bool overlapsUnder(const ClockMap& clock) const {
    constexpr Duration kSlack = kMicrosecond * 10;
    const auto overlapping = std::ranges::count_if(spans_, [&](const auto& pair) {
      const TimeRange mine = clock.toShared(pair.first);
      return (partnerMayEndFirst_ || mine.start <= pair.second.end + kSlack) &&
             (mayEndFirst_ || pair.second.start <= mine.end + kSlack);
    });
    return !spans_.empty() && 5 * overlapping >= 4 * std::ssize(spans_);
  }

  /// The median distance of the ends.
  [[nodiscard]] Duration errorUnder(const ClockMap& clock) const {
    std::vector<Duration> distances;
    distances.reserve(ends_.size());
    for (const TimePair& pair : ends_) distances.push_back({std::abs((clock.toShared(pair.own) - pair.wanted).ns)});
    std::ranges::sort(distances);
    return distances[distances.size() / 2];
  }

  [[nodiscard]] bool isPrecise(Duration error) const { return error <= std::min(kLargestError, spacing_ / 10); }

  /// A clock under which they overlap. Where the ends scatter, a drift would only follow the scatter.
  [[nodiscard]] std::optional<ClockFit> fit() const {
    const std::optional<ClockFit> line = fitClock(ends_);
    if (!line) return std::nullopt;
    const bool isSound = std::abs(line->clock.drift) <= kLargestDrift && isPrecise(line->error);
    const ClockFit chosen = isSound ? *line : fitOffset(ends_);
    return overlapsUnder(chosen.clock) ? std::optional(chosen) : std::nullopt;
  }

 private:
  std::vector<std::pair<TimeRange, TimeRange>> spans_;
  std::vector<TimePair> ends_;
  Duration spacing_;
  bool mayEndFirst_ = false;
  bool partnerMayEndFirst_ = false;
};

/// Empty for a file that is not known to share its clock with any other.
std::string_view clockHostOf(const OpenTrace& file) {
  return file.trace->facts().hasWallClock == 0 ? "" : file.trace->fullName(file.trace->facts().host);
}

struct Pairing {
  std::int64_t shift = 0;
  bool clocksAgree = false;
};

std::optional<Pairing> pairWithFirst(const RankCollectives& first, const RankCollectives& own) {
  const Time middle = own.file.clock.toLocal(first.file.clock.toShared(first.span(first.size() / 2).end));
  const std::int64_t later =
      std::ranges::partition_point(own.kernels, [&](const RankCollective& one) { return one.span.end < middle; }) -
      own.kernels.begin();
  std::vector<std::int64_t> shifts;
  for (const std::int64_t shift :
       {std::int64_t{0}, own.size() - first.size(), later - first.size() / 2, later - first.size() / 2 - 1}) {
    if (std::ranges::count(shifts, shift) == 0) shifts.push_back(shift);
  }
  const bool isOneFile = &own.file == &first.file;
  const bool isPlaced = isOneFile || own.file.placement != Placement::OwnClock;
  const bool isOneHost =
      isOneFile || (isPlaced && !clockHostOf(own.file).empty() && clockHostOf(own.file) == clockHostOf(first.file));
  std::optional<Pairing> best;
  Duration bestError;
  for (const std::int64_t shift : shifts) {
    const PairSample sample(first, own, shift);
    const bool overlaps = isPlaced && sample.overlapsUnder(own.file.clock);
    const bool agree = overlaps && (isOneHost || sample.isPrecise(sample.errorUnder(own.file.clock)));
    if (overlaps && (isOneHost || shift == 0)) return Pairing{shift, agree};
    const std::optional<ClockFit> fit = isOneFile ? std::nullopt : sample.fit();
    if (!fit && !overlaps) continue;
    // Steps that are all alike fit under any shift, so a later one in the list must be clearly better.
    const Duration error = fit ? fit->error : sample.errorUnder(own.file.clock);
    if (best && (error * 2 >= bestError || !(overlaps || sample.isPrecise(error)))) continue;
    best = {shift, agree};
    bestError = error;
  }
  return best;
}

/// Marks, for each rank but the first member's, the file that begins nearest to that member.
std::vector<bool> nearestOfEachRank(const TraceSet& traces, std::span<const Communicator::Member> members) {
  const auto distanceOf = [&](std::size_t i) {
    const auto startOf = [&](const Communicator::Member& member) {
      return traces.clock(member.trace).toShared(member.kernels[0].span.start);
    };
    return std::abs((startOf(members[i]) - startOf(members[0])).ns);
  };
  std::map<std::size_t, std::size_t> nearest;
  for (std::size_t i = 0; i < members.size(); ++i) {
    std::size_t& best = nearest.try_emplace(members[i].rank, i).first->second;
    if (distanceOf(i) < distanceOf(best)) best = i;
  }
  std::vector<bool> isNearest(members.size());
  for (const auto& [rank, i] : nearest) isNearest[i] = rank != members[0].rank;
  return isNearest;
}

std::vector<Communicator> pairAll(const TraceSet& traces, const Job& job) {
  const Ranks& ranks = Ranks::of(traces, job);
  if (ranks.all().size() < 2) return {};
  std::vector<const CollectiveLists*> lists(traces.size());
  parallelFor(traces.size(), [&](std::size_t i) { lists[i] = &collectivesOf(traces[idAt<TraceId>(i)], job); });
  std::map<std::pair<Side, std::string_view>, std::vector<Communicator::Member>> candidates;
  for (const TraceId id : traces.ids()) {
    for (const auto& [key, kernels] : *lists[indexOf(id)])
      candidates[{traces.side(id), key.first}].push_back(
          {id, kernels, 0, ranks.positionOf(id, key.second).value_or(0)});
  }
  std::vector<Communicator> found;
  const auto ofMember = [&](const Communicator::Member& member) {
    return RankCollectives{traces.members()[indexOf(member.trace)], member.kernels};
  };
  for (auto& entry : candidates) {
    // Where a kernel stands for a communicator, several groups of ranks may each have their own.
    constexpr int kMostGroups = 16;
    std::vector<Communicator::Member>& rest = entry.second;
    for (int unshared = 0; rest.size() > 1 && unshared < kMostGroups;) {
      const std::vector<bool> isCandidate = nearestOfEachRank(traces, rest);
      // Each cycle of the profiler has communicators of its own, however many there are.
      unshared += std::ranges::count(rest, rest[0].rank, &Communicator::Member::rank) == 1 ? 1 : 0;
      std::vector<std::optional<Pairing>> pairings(rest.size());
      parallelFor(rest.size() - 1, [&](std::size_t i) {
        job.throwIfCanceled();
        if (isCandidate[i + 1]) pairings[i + 1] = pairWithFirst(ofMember(rest[0]), ofMember(rest[i + 1]));
      });
      Communicator communicator{.members = {rest[0]}, .isPointToPoint = entry.first.second.starts_with(kPointToPoint)};
      std::vector<Communicator::Member> unpaired;
      for (std::size_t i = 1; i < rest.size(); ++i) {
        (pairings[i] ? communicator.members : unpaired)
            .push_back({rest[i].trace, rest[i].kernels, pairings[i] ? pairings[i]->shift : 0, rest[i].rank});
        communicator.clocksAgree = communicator.clocksAgree && (!pairings[i] || pairings[i]->clocksAgree);
      }
      if (communicator.members.size() > 1) found.push_back(std::move(communicator));
      rest = std::move(unpaired);
    }
  }
  std::ranges::stable_sort(found, std::greater<>(),
                           [](const Communicator& one) { return one.members[0].kernels.size(); });
  return found;
}

/// Places host after host, outward from the first file's.
class HostPlacer {
 public:
  explicit HostPlacer(const TraceSet& traces) : files_(traces.members()), isPlaced_(files_.size()) {
    moveHost(0, std::nullopt);
  }

  /// Places the one of the two that is not placed yet. False if there is no such one.
  bool place(const Communicator::Member& one, const Communicator::Member& other) {
    if (isPlaced_[indexOf(one.trace)] == isPlaced_[indexOf(other.trace)]) return false;
    const auto& [anchor, moved] = isPlaced_[indexOf(one.trace)] ? std::tie(one, other) : std::tie(other, one);
    OpenTrace& fixed = files_[indexOf(anchor.trace)];
    const OpenTrace& file = files_[indexOf(moved.trace)];
    const PairSample sample({fixed, anchor.kernels}, {file, moved.kernels}, moved.shift - anchor.shift);
    std::optional<ClockFit> fit = sample.fit();
    // Where the ends scatter, a wall clock that may be right is better than the fit.
    if (fit && !sample.isPrecise(fit->error) && file.placement == Placement::WallClock &&
        sample.overlapsUnder(file.clock))
      fit.reset();
    if (fit) fixed.placement = Placement::Collectives;
    moveHost(indexOf(moved.trace), fit);
    return true;
  }

  [[nodiscard]] std::vector<OpenTrace> take() { return std::move(files_); }

 private:
  void moveHost(std::size_t fitted, const std::optional<ClockFit>& fit) {
    const std::string_view host = files_[fitted].placement == Placement::OwnClock ? "" : clockHostOf(files_[fitted]);
    const Duration offset = files_[fitted].clock.offset;
    for (std::size_t i = 0; i < files_.size(); ++i) {
      OpenTrace& file = files_[i];
      if (i != fitted && (host.empty() || clockHostOf(file) != host)) continue;
      isPlaced_[i] = true;
      if (!fit) continue;
      const Duration ahead = file.clock.offset - offset;
      file.clock = {fit->clock.offset + ahead, fit->clock.drift, fit->clock.pivot - ahead};
      file.clockError = fit->error;
      file.placement = Placement::Collectives;
    }
  }

  std::vector<OpenTrace> files_;
  std::vector<bool> isPlaced_;
};

}  // namespace

const std::vector<Communicator>& communicatorsOf(const TraceSet& traces, const Job& job) {
  return traces.derived().single<std::vector<Communicator>>("communicators", job, [&] { return pairAll(traces, job); });
}

std::vector<OpenTrace> alignByCollectives(const TraceSet& traces, const Job& job) {
  HostPlacer placer(traces);
  for (bool hasPlaced = true; std::exchange(hasPlaced, false);) {
    for (const Communicator& communicator : communicatorsOf(traces, job)) {
      for (const Communicator::Member& member : communicator.members)
        hasPlaced = placer.place(communicator.members[0], member) || hasPlaced;
    }
  }
  return placer.take();
}

}  // namespace warpline
