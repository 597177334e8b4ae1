#pragma once

#include <span>

#include "timeline/counters/kernel_counters.h"
#include "timeline/model/trace.h"
#include "timeline/names/stack_frame.h"

namespace warpline {

/// The samples that one line of a kernel has caused. It looks into the trace.
struct HotLine {
  /// Without a file where the code has no lines.
  StackFrame place;
  double percent = 0;
  /// In plain words, the largest first. They add up to `percent`.
  std::vector<StallShare> reasons;
  /// The other line at which the warps wait for most of that, if there is one.
  std::optional<StackFrame> waitsAt;

  /// "Waiting for global memory 40%, queue to memory full 12%; the warps wait at line 89".
  [[nodiscard]] std::string describeReasons() const;
};

/// What the samples of one kernel say. All shares are of its samples, and so of its warps' time.
struct SampleProfile {
  /// A part of the samples, and the line that has the most of it.
  struct Share {
    double percent = 0;
    StackFrame place;
  };

  double samples = 0;
  /// The heaviest first.
  std::vector<HotLine> lines;
  /// Of the whole kernel, the largest first.
  std::vector<StallShare> reasons;
  /// By InstructionKind, without the waits at barriers.
  std::array<Share, kInstructionKeys.size()> byInstruction{};
  /// The waits at barriers for warps that compute, and not for those that load.
  Share atBarriers;

  [[nodiscard]] const Share& of(InstructionKind kind) const { return byInstruction.at(indexOf(kind)); }
  [[nodiscard]] bool hasLines() const {
    return std::ranges::any_of(lines, [](const HotLine& line) { return line.place.line > 0; });
  }
  /// It must have lines.
  [[nodiscard]] const StackFrame& hottestPlace() const {
    return std::ranges::find_if(lines, [](const HotLine& line) { return line.place.line > 0; })->place;
  }
  /// Whether the kinds of its instructions are known.
  [[nodiscard]] bool hasCode() const { return of(InstructionKind::Unknown).percent < 50; }
};

/// `samples` are all those of one kernel in that trace. Its counters may be empty.
[[nodiscard]] SampleProfile sampleProfileOf(const Trace& trace, std::vector<KernelSample> samples,
                                            const KernelCounters& counters);

inline constexpr std::string_view kHowToGetLines = "Compile it with -lineinfo to see which lines take the time.";

}  // namespace warpline
