#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "timeline/base/time.h"

namespace warpline {

/// duration = fixed + perBlock × blocks, in nanoseconds.
struct CostFit {
  double fixed = 0;
  double perBlock = 0;
  /// The share of the durations' variance that the line explains.
  double rSquared = 0;
};

/// The durations of a kernel's launches by the size of their grid.
class CostSamples {
 public:
  void add(std::int64_t blocks, Duration duration);

  /// The least-squares line, if it is good: three grid sizes or more (any two lie on a line), R² of 0.9 or more, a
  /// rising slope, and no fixed cost clearly below zero.
  [[nodiscard]] std::optional<CostFit> fit() const;

 private:
  struct Sums {
    double count = 0;
    double durations = 0;
    double squares = 0;
  };

  std::map<std::int64_t, Sums> byBlocks_;
};

}  // namespace warpline
