#pragma once

#include <string>
#include <vector>

#include "timeline/table/report_request.h"

namespace warpline {

struct FlameOptions {
  /// In place of the time of kernels, the time between them, by what the thread that launched the next one was in.
  bool isOfIdleTime = false;
  /// The innermost frames are the roots.
  bool isBottomUp = false;
  /// The frames of CUDA, PyTorch, JAX and Python itself are kept.
  bool showsFramework = false;
  /// In place of either time, that of the host's stacks on the critical path; or all of theirs, where there is no path.
  bool isOfHost = false;
};

struct FlameNode {
  std::string name;
  /// Of the same name; the longest of a kernel's launches.
  EventRef example;
  Duration total;
  /// Where it begins, among all the time.
  Duration offset;
  int depth = 0;
  bool isModule = false;
};

/// Each node comes before its children, and those come heaviest first. The first node is all of the time. O(events).
[[nodiscard]] std::vector<FlameNode> flameGraphOf(const ReportRequest& request, FlameOptions options, const Job& job);

}  // namespace warpline
