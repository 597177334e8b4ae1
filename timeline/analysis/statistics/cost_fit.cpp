#include "timeline/analysis/statistics/cost_fit.h"

#include <Eigen/Core>
#include <Eigen/LU>

namespace warpline {

void CostSamples::add(std::int64_t blocks, Duration duration) {
  if (blocks <= 0) return;
  Sums& sums = byBlocks_[blocks];
  sums.count += 1;
  sums.durations += duration.real();
  sums.squares += duration.real() * duration.real();
}

std::optional<CostFit> CostSamples::fit() const {
  constexpr std::size_t kFewestSizes = 3;
  constexpr double kGoodFit = 0.9;
  if (byBlocks_.size() < kFewestSizes) return std::nullopt;
  // Blocks are scaled to at most 1, which keeps the normal equations well conditioned.
  const auto largest = static_cast<double>(byBlocks_.rbegin()->first);
  Eigen::Matrix2d normal = Eigen::Matrix2d::Zero();
  Eigen::Vector2d moments = Eigen::Vector2d::Zero();
  double squares = 0;
  for (const auto& [blocks, sums] : byBlocks_) {
    const Eigen::Vector2d terms(1, static_cast<double>(blocks) / largest);
    normal += sums.count * terms * terms.transpose();
    moments += sums.durations * terms;
    squares += sums.squares;
  }
  const Eigen::Vector2d line = normal.inverse() * moments;
  const double variation = squares - moments[0] * moments[0] / normal(0, 0);
  const CostFit result{line[0], line[1] / largest, 1 - (squares - line.dot(moments)) / variation};
  const Sums& smallest = byBlocks_.begin()->second;
  const bool isPlausible = result.perBlock > 0 && result.fixed >= -0.1 * smallest.durations / smallest.count;
  if (!(variation > 0 && result.rSquared >= kGoodFit && isPlausible)) return std::nullopt;
  return CostFit{std::max(result.fixed, 0.0), result.perBlock, std::min(result.rSquared, 1.0)};
}

}  // namespace warpline
