#pragma once

#include <optional>
#include <string>
#include <vector>

#include "timeline/model/trace_set.h"

namespace warpline {

/// A frame of a stack, or a kernel's definition.
struct SourcePlace {
  /// As the trace has it. Empty, and 0, for code without lines.
  std::string file;
  int line = 0;
  std::string function;
  /// "train.py:88", or "libapp.so+0x1a2b".
  std::string title;
  bool isOwn = false;
};

/// Where an event comes from in the program's code.
struct EventSource {
  /// Innermost first.
  std::vector<SourcePlace> frames;
  /// The position of the frame that stands for the event: see SourceLines::choose().
  std::optional<std::size_t> chosen;
  /// What happened there: "Launched at", "Captured at".
  std::string relation;
  std::optional<SourcePlace> definition;
  /// For work in a graph, the ranges that it was captured in, outermost first.
  std::vector<EventRef> capturedIn;
  /// What keeps the lines from being exact, or from being known.
  std::string note;

  [[nodiscard]] bool isEmpty() const { return frames.empty() && !definition && capturedIn.empty(); }
};

[[nodiscard]] EventSource sourceOf(const TraceSet& traces, EventRef event, const Job& job);

}  // namespace warpline
