#include "timeline/analysis/ranks/clock_fit.h"

#include <Eigen/Dense>
#include <set>

namespace warpline {
namespace {

constexpr std::size_t kFewestPairs = 3;
constexpr std::size_t kFewestForDrift = 8;
constexpr std::size_t kMostPairs = 96;
/// Crystals differ by some ten parts in a million; much more than that is a wrong pairing.
constexpr double kLargestDrift = 1e-3;
constexpr Duration kLargestError = kMicrosecond * 500;

double medianOf(Eigen::ArrayXd values) {
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values[values.size() / 2];
}

/// Theil and Sen's estimate, which outliers do not move.
double medianSlope(const Eigen::ArrayXd& x, const Eigen::ArrayXd& y) {
  std::vector<double> slopes;
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    for (Eigen::Index j = 0; j < i; ++j) {
      if (x[i] != x[j]) slopes.push_back((y[i] - y[j]) / (x[i] - x[j]));
    }
  }
  return slopes.empty() ? 0 : medianOf(Eigen::Map<const Eigen::ArrayXd>(slopes.data(), std::ssize(slopes)));
}

/// The communication kernel that a trace launches most often.
std::optional<SharedName> commonestCollective(const TraceSet& traces, TraceId id) {
  const KernelRecord* best = nullptr;
  for (const KernelRecord& kernel : traces[id].kernels()) {
    if (traces[id].traitsOf(kernel.name).isCommunication &&
        (best == nullptr || kernel.events.size() > best->events.size()))
      best = &kernel;
  }
  return best == nullptr ? std::nullopt : std::optional(traces.shared(id, best->name));
}

/// The launches of one kernel in one trace.
struct Series {
  const Trace& trace;
  const ClockMap& clock;
  Column<EventId> launches;

  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(launches.size()); }
  [[nodiscard]] Time end(std::int64_t i) const { return trace.event(launches[i]).end(); }
};

/// Pairs each launch of `first` with the one `shift` later in `own`.
std::optional<ClockFit> fitShifted(const Series& first, const Series& own, std::int64_t shift) {
  const std::int64_t from = std::max<std::int64_t>(-shift, 0);
  const std::int64_t count = std::min(first.size(), own.size() - shift) - from;
  if (2 * count < std::min(first.size(), own.size())) return std::nullopt;
  std::vector<TimePair> pairs;
  for (std::int64_t i = from; i < from + count; i += count / static_cast<std::int64_t>(kMostPairs) + 1)
    pairs.push_back({own.end(i + shift), first.clock.toShared(first.end(i))});
  const std::optional<ClockFit> fit = fitClock(pairs);
  if (!fit || std::abs(fit->clock.drift) > kLargestDrift) return std::nullopt;
  const Duration spacing = (first.end(first.size() - 1) - first.end(0)) / first.size();
  return fit->error <= std::min(kLargestError, spacing / 10) ? fit : std::nullopt;
}

/// Ranks may have begun or ended their recordings at different collectives.
std::optional<ClockFit> fitSeries(const Series& first, const Series& own, bool hasWallClock) {
  if (first.size() == 0 || own.size() == 0) return std::nullopt;
  std::set<std::int64_t> shifts{0, own.size() - first.size()};
  if (hasWallClock) {
    const Time middle = own.clock.toLocal(first.clock.toShared(first.end(first.size() / 2)));
    const std::int64_t later =
        own.launches.partitionPoint([&](EventId id) { return own.trace.event(id).end() < middle; });
    shifts.insert({later - first.size() / 2, later - first.size() / 2 - 1});
  }
  std::optional<ClockFit> best;
  for (const std::int64_t shift : shifts) {
    const std::optional<ClockFit> fit = fitShifted(first, own, shift);
    if (fit && (!best || std::pair(fit->error, shift != 0) < std::pair(best->error, true))) best = fit;
  }
  return best;
}

}  // namespace

std::optional<ClockFit> fitClock(std::span<const TimePair> pairs) {
  if (pairs.size() < kFewestPairs) return std::nullopt;
  // Doubles hold only what is left after a whole offset is taken out.
  const TimePair pivot = pairs[pairs.size() / 2];
  const Duration base = pivot.wanted - pivot.own;
  Eigen::ArrayXd x(pairs.size());
  Eigen::ArrayXd y(pairs.size());
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    x[i] = (pairs[i].own - pivot.own).real();
    y[i] = (pairs[i].wanted - pairs[i].own - base).real();
  }
  const bool drifts = pairs.size() >= kFewestForDrift;
  double drift = drifts ? medianSlope(x, y) : 0;
  double offset = medianOf(y - drift * x);
  if (const double reach = x.abs().maxCoeff(); drifts && reach > 0) {
    // Least squares is the more exact, once it is given only the pairs near the robust line.
    const Eigen::ArrayXd distances = (y - drift * x - offset).abs();
    const Eigen::ArrayXd isNear = (distances <= 4 * medianOf(distances) + 1).cast<double>();
    Eigen::MatrixX2d design(x.size(), 2);
    design << isNear.matrix(), (isNear * x / reach).matrix();
    const Eigen::Vector2d line = (design.transpose() * design).ldlt().solve(design.transpose() * y.matrix());
    offset = line[0];
    drift = line[1] / reach;
  }
  return ClockFit{{base + Duration{std::llround(offset)}, drift, pivot.own},
                  {std::llround(medianOf((y - drift * x - offset).abs()))}};
}

std::vector<OpenTrace> alignByCollectives(const TraceSet& traces) {
  std::vector<OpenTrace> aligned = traces.members();
  const std::optional<SharedName> name = traces.size() < 2 ? std::nullopt : commonestCollective(traces, TraceId{});
  if (!name) return aligned;
  const auto seriesOf = [&](TraceId id) {
    return Series{traces[id], traces.clock(id), traces[id].launchesOf(traces.local(id, *name))};
  };
  parallelFor(traces.size() - 1, [&](std::size_t i) {
    OpenTrace& trace = aligned[i + 1];
    const std::optional<ClockFit> fit =
        fitSeries(seriesOf(TraceId{}), seriesOf(idAt<TraceId>(i + 1)), trace.placement == Placement::WallClock);
    if (!fit) return;
    trace.clock = fit->clock;
    trace.clockError = fit->error;
    trace.placement = Placement::Collectives;
  });
  if (std::ranges::count(aligned, Placement::Collectives, &OpenTrace::placement) > 0)
    aligned[0].placement = Placement::Collectives;
  return aligned;
}

}  // namespace warpline
