#include "timeline/analysis/ranks/rank_balance.h"

#include <fmt/format.h>

#include <algorithm>

#include "timeline/analysis/ranks/collective_pairing.h"
#include "timeline/analysis/ranks/straggler_reason.h"
#include "timeline/base/text.h"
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
        isWhole_(request.scope.isWhole()),
        scope_(resolveScope(traces_, request.scope, job)),
        blames_(traces_.size()),
        longestWaits_(traces_.size()) {
    balance_.ranks.resize(traces_.size());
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
  };

  void addCollective(const Communicator& communicator, std::int64_t position) {
    job_.throwIfCanceled();
    arrivals_.clear();
    for (const Communicator::Member& member : communicator.members) {
      const std::int64_t own = position + member.shift;
      if (own < 0 || own >= std::ssize(member.kernels)) return;
      const RankCollective& collective = member.kernels[own];
      if (!isWhole_ && !scope_[indexOf(member.trace)].takes(collective.kernel)) return;
      Arrival& arrival = arrivals_.emplace_back(
          Arrival{{member.trace, collective.kernel}, traces_.clock(member.trace).toShared(collective.span)});
      // Without a common clock, all are taken to end together: the rank that came last then has the shortest kernel.
      if (!communicator.clocksAgree) arrival.span = {Time{} - arrival.span.length(), Time{}};
    }
    const Arrival& last =
        *std::ranges::max_element(arrivals_, {}, [](const Arrival& arrival) { return arrival.span.start; });
    Duration caused;
    for (const Arrival& arrival : arrivals_) {
      const std::size_t rank = indexOf(arrival.kernel.trace);
      const Duration wait = std::min(last.span.start, arrival.span.end) - arrival.span.start;
      RankWaits& waits = balance_.ranks[rank];
      waits.waiting = waits.waiting.value_or(Duration()) + wait;
      if (wait >= longestWaits_[rank]) waits.target = {arrival.kernel};
      longestWaits_[rank] = std::max(longestWaits_[rank], wait);
      caused += wait / (std::ssize(arrivals_) - 1);
    }
    Blame& blame = blames_[indexOf(last.kernel.trace)];
    blame.total += caused;
    if (caused > blame.largest) blame = {blame.total, caused, last.kernel};
    ++balance_.ranks[indexOf(last.kernel.trace)].timesLast;
    ++balance_.collectives;
    balance_.usesDurations = balance_.usesDurations || !communicator.clocksAgree;
    const Communicator::Member& first = communicator.members[0];
    hull_ = hull_.joinedWith(traces_.clock(first.trace).toShared(first.kernels[position + first.shift].span));
  }

  /// It causes twice the waiting that any other rank does, and the median rank waits 2% of the time longer than it.
  /// One late arrival does not count, since ranks start their recordings at different times.
  void findStraggler() {
    std::vector<TraceId> paired;
    std::ranges::copy_if(traces_.ids(), std::back_inserter(paired),
                         [&](TraceId id) { return balance_.ranks[indexOf(id)].waiting.has_value(); });
    if (paired.size() < 2) return;
    const auto recurring = [&](TraceId id) { return blames_[indexOf(id)].total - blames_[indexOf(id)].largest; };
    const auto waitingOf = [&](TraceId id) { return balance_.ranks[indexOf(id)].waiting.value_or(Duration()); };
    std::ranges::stable_sort(paired, std::greater<>(), recurring);
    const TraceId slow = paired[0];
    if (recurring(slow) <= recurring(paired[1]) * 2) return;
    std::ranges::stable_sort(paired, {}, waitingOf);
    const TraceId peer = paired[paired.size() / 2];
    const Duration cost = waitingOf(peer) - waitingOf(slow);
    if (std::min(cost, recurring(slow)) * 50 < hull_.length()) return;
    balance_.straggler = {slow,
                          cost,
                          whyLater(traces_, scope_[indexOf(slow)], scope_[indexOf(peer)], cost, job_),
                          {blames_[indexOf(slow)].largestAt}};
  }

  const TraceSet& traces_;
  const Job& job_;
  bool isWhole_;
  std::vector<ScopedEvents> scope_;
  RankBalance balance_;
  std::vector<Blame> blames_;
  std::vector<Duration> longestWaits_;
  std::vector<Arrival> arrivals_;
  TimeRange hull_ = kNoTime;
};

}  // namespace

RankBalance rankBalanceOf(const ReportRequest& request, const Job& job) {
  return *request.traces->derived().get<RankBalance>(
      "rank balance", request.scope, job, [&] { return Balancer(request, job).run(); },
      [](const RankBalance& balance) { return bytesIn(balance.ranks); });
}

std::string describeStraggler(const TraceSet& traces, const RankBalance& balance) {
  const Straggler& straggler = balance.straggler.value();
  return fmt::format("{} is the straggler: it came last to {} of {}, and the median rank waited {} longer. {}",
                     oneLine(traces.title(straggler.trace)),
                     formatCount(balance.ranks[indexOf(straggler.trace)].timesLast),
                     formatCount(balance.collectives, "collective"), formatDuration(straggler.cost), straggler.reason);
}

}  // namespace warpline
