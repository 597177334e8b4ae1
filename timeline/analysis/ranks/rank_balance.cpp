#include "timeline/analysis/ranks/rank_balance.h"

#include <fmt/format.h>

#include <algorithm>

#include "timeline/analysis/ranks/collective_pairing.h"
#include "timeline/analysis/ranks/straggler_reason.h"
#include "timeline/base/text.h"
#include "timeline/base/time_spans.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

/// The waiting that one rank caused, as a mean over the other members of each collective.
struct Blame {
  Duration total;
  Duration largest;
  EventRef largestAt;
};

class Balancer {
 public:
  Balancer(const ReportRequest& request, const Job& job)
      : traces_(*request.traces),
        job_(job),
        ranks_(Ranks::of(traces_, job).all()),
        wanted_(request.scope),
        isWhole_(request.scope.isWhole()),
        scope_(resolveScope(traces_, request.scope, job)),
        blames_(ranks_.size()),
        longestWaits_(ranks_.size()) {
    balance_.ranks.resize(ranks_.size());
  }

  RankBalance run() {
    for (const Communicator& communicator : communicatorsOf(traces_, job_)) {
      for (std::int64_t i = 0; i < std::ssize(communicator.members[0].kernels); ++i) addCollective(communicator, i);
    }
    findStraggler();
    return std::move(balance_);
  }

 private:
  struct Arrival {
    EventRef kernel;
    TimeRange span;
    std::size_t rank = 0;
    /// Since the end of the rank's collective before this one.
    Duration pause;
  };

  void addCollective(const Communicator& communicator, std::int64_t position) {
    job_.throwIfCanceled();
    arrivals_.clear();
    for (const Communicator::Member& member : communicator.members) {
      const std::int64_t own = position + member.shift;
      if (own < 0 || own >= std::ssize(member.kernels)) return;
      const RankCollective& collective = member.kernels[own];
      if (!isWhole_ && !scope_[indexOf(member.trace)].takes(collective.kernel)) return;
      Arrival& arrival = arrivals_.emplace_back(Arrival{
          {member.trace, collective.kernel}, traces_.clock(member.trace).toShared(collective.span), member.rank});
      arrival.pause = collective.span.start -
                      (own > 0 ? member.kernels[own - 1].span.end : traces_[member.trace].facts().extent.start);
      // Without a common clock, all are taken to end together: the rank that came last then has the shortest kernel.
      if (!communicator.clocksAgree) arrival.span = {Time{} - arrival.span.length(), Time{}};
    }
    const Arrival& last =
        *std::ranges::max_element(arrivals_, {}, [](const Arrival& arrival) { return arrival.span.start; });
    Duration caused;
    for (const Arrival& arrival : arrivals_) {
      const std::size_t rank = arrival.rank;
      const Duration wait = std::min(last.span.start, arrival.span.end) - arrival.span.start;
      RankWaits& waits = balance_.ranks[rank];
      const Duration more = communicator.isPointToPoint ? lengthenWait(arrival.kernel, wait) : wait;
      waits.waiting = waits.waiting.value_or(Duration()) + more;
      if (communicator.isPointToPoint) waits.forNeighbors += more;
      if (wait >= longestWaits_[rank]) waits.target = {arrival.kernel};
      longestWaits_[rank] = std::max(longestWaits_[rank], wait);
      // A rank that is late because the collective before ended later on it is not slow.
      caused += std::min(wait, std::max(last.pause, Duration())) / (std::ssize(arrivals_) - 1);
    }
    ++balance_.collectives;
    balance_.usesDurations = balance_.usesDurations || !communicator.clocksAgree;
    // The stages of a pipeline wait for each other even where all are equally fast.
    if (communicator.isPointToPoint) return;
    Blame& blame = blames_[last.rank];
    blame.total += caused;
    if (caused > blame.largest) blame = {blame.total, caused, last.kernel};
    ++balance_.ranks[last.rank].timesLast;
    const Communicator::Member& first = communicator.members[0];
    TimeRange& hull = hulls_.try_emplace(first.trace, kNoTime).first->second;
    hull = hull.joinedWith(traces_.clock(first.trace).toShared(first.kernels[position + first.shift].span));
  }

  /// A kernel waits for all its messages at once. Returns how much longer `wait` is than its longest wait so far.
  Duration lengthenWait(EventRef kernel, Duration wait) {
    Duration& longest = messageWaits_[kernel];
    const Duration more = std::max(wait - longest, Duration());
    longest += more;
    return more;
  }

  /// One late arrival does not count, since ranks start their recordings at different times.
  [[nodiscard]] Duration recurringBlameOf(std::size_t rank) const {
    return blames_[rank].total - blames_[rank].largest;
  }
  [[nodiscard]] Duration waitingOf(std::size_t rank) const {
    return balance_.ranks[rank].waiting.value_or(Duration()) - balance_.ranks[rank].forNeighbors;
  }

  /// The slow ranks are the one that causes the most waiting, and those that wait hardly more than it does. They cause
  /// twice the waiting that any other rank does, and the median rank waits 2% of the time longer than they do.
  void findStraggler() {
    std::vector<std::size_t> paired;
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      if (balance_.ranks[rank].waiting) paired.push_back(rank);
    }
    if (paired.size() < 2 || hulls_.empty()) return;
    const auto blameOf = [this](std::size_t rank) { return recurringBlameOf(rank); };
    const std::size_t slowest = std::ranges::max(paired, {}, blameOf);
    std::ranges::stable_sort(paired, {}, [this](std::size_t rank) { return waitingOf(rank); });
    const std::size_t peer = paired[paired.size() / 2];
    Straggler slow{
        .ranks = {slowest}, .cost = waitingOf(peer) - waitingOf(slowest), .target = {blames_[slowest].largestAt}};
    Duration caused = blameOf(slowest);
    Duration mostOfOthers;
    for (const std::size_t rank : paired) {
      if (rank == slowest) continue;
      if (waitingOf(rank) - waitingOf(slowest) < slow.cost / 4) {
        slow.ranks.push_back(rank);
        caused += blameOf(rank);
      } else {
        mostOfOthers = std::max(mostOfOthers, blameOf(rank));
      }
    }
    std::vector<TimeRange> hulls;
    hulls.reserve(hulls_.size());
    for (const auto& [file, hull] : hulls_) hulls.push_back(hull);
    const Duration time = overlapOf(unionOf(std::move(hulls)), kAllTime);
    if (caused <= mostOfOthers * 2 || slow.cost.ns <= 0 || std::min(slow.cost, caused) * 50 < time) return;
    describe(slow, peer);
    balance_.straggler = std::move(slow);
  }

  void describe(Straggler& slow, std::size_t peer) const {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> titles;
    const std::string_view host = ranks_[slow.ranks[0]].host;
    bool isOneHost = !host.empty();
    std::vector<std::size_t> inOrder = slow.ranks;
    std::ranges::sort(inOrder);
    for (const std::size_t rank : inOrder) {
      std::ranges::copy(ranks_[rank].files, std::back_inserter(slow.files));
      slow.timesLast += balance_.ranks[rank].timesLast;
      isOneHost = isOneHost && ranks_[rank].host == host;
      if (titles.size() < kMostNamed)
        titles.push_back(titles.empty() ? oneLine(ranks_[rank].title) : inSentence(ranks_[rank]));
    }
    if (inOrder.size() > titles.size()) titles.push_back(fmt::format("{} more", inOrder.size() - titles.size()));
    const bool isWholeHost =
        isOneHost && slow.ranks.size() > 1 && std::ranges::count(ranks_, host, &Rank::host) == std::ssize(slow.ranks);
    slow.areSeveral = !isWholeHost && titles.size() > 1;
    slow.title = isWholeHost ? "Host " + oneLine(host, 60) : joined(titles, " and ");
    // One cycle of the profiler stands for all.
    const Rank& late = ranks_[slow.ranks[0]];
    const TraceId file = slow.target.event.value_or(EventRef{late.files[0]}).trace;
    const auto cycle = static_cast<std::size_t>(std::ranges::find(late.files, file) - late.files.begin());
    const std::vector<TraceId>& others = ranks_[peer].files;
    slow.reason =
        whyLater(traces_, eventsOfRank(traces_, late, file, wanted_, job_),
                 eventsOfRank(traces_, ranks_[peer], others[std::min(cycle, others.size() - 1)], wanted_, job_),
                 inSentence(ranks_[peer]), slow.cost / std::ssize(late.files), job_);
  }

  const TraceSet& traces_;
  const Job& job_;
  const std::vector<Rank>& ranks_;
  const Scope& wanted_;
  bool isWhole_;
  std::vector<ScopedEvents> scope_;
  RankBalance balance_;
  std::vector<Blame> blames_;
  std::vector<Duration> longestWaits_;
  std::vector<Arrival> arrivals_;
  std::map<EventRef, Duration> messageWaits_;
  /// Of the collectives, by the file of their first member.
  std::map<TraceId, TimeRange> hulls_;
};

}  // namespace

RankBalance rankBalanceOf(const ReportRequest& request, const Job& job) {
  return *request.traces->derived().get<RankBalance>(
      "rank balance", request.scope, job, [&] { return Balancer(request, job).run(); },
      [](const RankBalance& balance) { return bytesIn(balance.ranks); });
}

std::string describeStraggler(const RankBalance& balance) {
  const Straggler& slow = balance.straggler.value();
  return fmt::format("{} {} came last to {} of {}, and the median rank waited {} longer. {}", slow.title,
                     slow.areSeveral ? "are the stragglers: they" : "is the straggler: it", formatCount(slow.timesLast),
                     formatCount(balance.collectives, "collective"), formatDuration(slow.cost), slow.reason);
}

}  // namespace warpline
