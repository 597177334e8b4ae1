#include "timeline/analysis/ranks/clock_fit.h"

#include <Eigen/Dense>

namespace warpline {
namespace {

constexpr std::size_t kFewestPairs = 3;
constexpr std::size_t kFewestForDrift = 8;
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

ClockFit fitOffset(std::span<const TimePair> pairs) {
  const Duration base = pairs[0].wanted - pairs[0].own;
  Eigen::ArrayXd y(pairs.size());
  for (Eigen::Index i = 0; i < y.size(); ++i) y[i] = (pairs[i].wanted - pairs[i].own - base).real();
  const double offset = medianOf(y);
  return {{base + Duration{std::llround(offset)}}, {std::llround(medianOf((y - offset).abs()))}};
}

}  // namespace warpline
