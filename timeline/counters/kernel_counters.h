#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// Hardware metrics by name. Each is the mean of the launches that have measured it.
class Metrics {
 public:
  void add(std::string_view name, double value);
  [[nodiscard]] std::optional<double> operator[](std::string_view name) const;

 private:
  /// A sum and a count.
  std::map<std::string, std::pair<double, double>, std::less<>> sums_;
};

/// The busiest of the units that compute, or of those that move data.
struct Throughput {
  /// Of its peak, over the kernel's whole time.
  double percent = 0;
  /// As a sentence has it: "DRAM bandwidth".
  std::string_view unit;
  /// Enough units were measured that no other can be near its limit.
  bool isComplete = false;
};

inline constexpr std::string_view kL2Bandwidth = "L2 bandwidth";

struct StallShare {
  std::string_view title;
  double percent = 0;
};

/// Where a kernel stands between the peaks of its GPU. Tensor cores and 16-bit arithmetic are not counted.
struct RooflinePoint {
  double flopsPerByte = 0;
  double flopsPerSecond = 0;
  /// For single precision.
  double peakFlopsPerSecond = 0;
  double peakBytesPerSecond = 0;
};

/// How much of the sectors that a kernel's loads or stores touch they use.
struct SectorUse {
  double percent = 0;
  double sectors = 0;
  /// For each instruction of a warp. A load of one value for all its threads uses little of its one sector.
  std::optional<double> sectorsPerRequest;
};

/// What metrics say of a kernel. What was not measured is empty.
struct KernelCounters {
  std::optional<double> nanoseconds;
  std::optional<double> achievedOccupancy;
  std::optional<double> theoreticalOccupancy;
  /// The share of the time in which an SM had any warp.
  std::optional<double> activeSmPercent;
  std::optional<Throughput> compute;
  std::optional<Throughput> memory;
  std::optional<double> issuePercent;
  std::optional<double> dramPercent;
  std::optional<double> l1Percent;
  /// The bytes that its threads load, for each that DRAM moves.
  std::optional<double> loadsPerDramByte;
  std::optional<SectorUse> loads;
  std::optional<SectorUse> stores;
  /// Of the passes through the L1 and shared memory, those that bank conflicts have added.
  std::optional<double> conflictPercent;
  /// Of 32.
  std::optional<double> activeThreads;
  /// Of the sectors of local and global memory together.
  std::optional<double> localPercent;
  /// Of a warp's time, largest first. They add up to 100.
  std::vector<StallShare> stalls;
  std::optional<RooflinePoint> roofline;

  /// Of loads and stores together.
  [[nodiscard]] std::optional<double> usedBytesPercent() const;
};

[[nodiscard]] KernelCounters countersOf(const Metrics& metrics);

}  // namespace warpline
