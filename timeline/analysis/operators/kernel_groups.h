#pragma once

#include <string>
#include <vector>

#include "timeline/analysis/operators/breakdown.h"
#include "timeline/table/table.h"

namespace warpline {

enum class GroupLevel : std::uint8_t { Module, Operator, Shape, Class, Function, Range, Kernel };

/// The kernels of one module, operator or the like.
struct KernelGroup {
  GroupLevel level = GroupLevel::Kernel;
  std::string name;
  /// Of a shape.
  std::string shapes;
  std::string types;
  KernelSums sums;
  /// Of a module: the time that is in none of its own modules.
  Duration ownTime;
  /// Of all kernel time in the scope.
  double sharePercent = 0;
  /// Those of the GPU and the type of its longest part, or 0.
  double peakTeraflops = 0;
  double peakGigabytesPerSecond = 0;
  RowTarget target;
  std::optional<std::size_t> parent;
};

/// A tree with those levels, each heaviest first.
[[nodiscard]] std::vector<KernelGroup> kernelGroupsOf(const ReportRequest& request, std::span<const GroupLevel> levels,
                                                      const Job& job);

}  // namespace warpline
