#include "views/rows/line_text.h"

#include <fmt/core.h>

#include "timeline/base/text.h"
#include "timeline/base/units.h"

namespace warpline {
namespace {

constexpr std::size_t kLongestTitle = 120;

std::string foldTitle(const Trace& trace, const RowChoices& choices, const Line& line) {
  const RowKind parent = trace.row(line.key.row.row).kind;
  std::string noun = parent == RowKind::Process ? "thread" : "counter";
  if (parent == RowKind::Context) noun = choices.byKernel.contains(line.key.row) ? "kernel" : "stream";
  if (parent == RowKind::Root) noun = trace.facts().rank >= 0 ? "rank" : "file";
  if (line.folded == 0) return "All " + formatCount(static_cast<std::int64_t>(line.unfolded), noun);
  const auto count = static_cast<std::int64_t>(line.folded);
  return line.foldedActive == 0 ? formatCount(count, noun) + " without GPU work" : formatCount(count, "more " + noun);
}

std::string rowTitle(const TraceSet& traces, RowRef ref) {
  const Trace& trace = traces[ref.trace];
  const Row& row = trace.row(ref.row);
  std::string title = trace.title(ref.row);
  // Contexts of different processes may have the same id.
  if (row.kind == RowKind::Context && row.process != RowId::None) {
    const auto isOthers = [&](RowId id) {
      return trace.row(id).process != row.process && trace.row(id).process != RowId::None;
    };
    if (std::ranges::any_of(trace.children(row.parent), isOthers))
      title += fmt::format(" · pid {}", trace.row(row.process).number);
  }
  if (traces.size() > 1 && row.parent == kRootRow) {
    std::string run = runTitleOf(traces, ref.trace);
    if (trace.facts().rank >= 0 && trace.facts().host != NameId::None)
      run += fmt::format(" on {}", trace.fullName(trace.facts().host));
    title = run + " · " + title;
  }
  return oneLine(title, kLongestTitle);
}

std::string shareText(double percent) { return percent > 0 && percent < 0.5 ? "<1%" : fmt::format("{:.0f}%", percent); }

}  // namespace

double percentOfRun(const TraceSet& traces, TraceId trace, Duration kernelTime) {
  Duration total;
  for (const OpenTrace& open : traces.members()) {
    if (open.side == traces.side(trace)) total = addSaturating(total, open.trace->facts().totals.kernelTime);
  }
  return percentOf(kernelTime, total);
}

std::string runTitleOf(const TraceSet& traces, TraceId trace) {
  if (!traces.isComparison()) return traces.title(trace);
  return (traces.side(trace) == Side::Before ? "Before: " : "After: ") + traces.title(trace);
}

std::string titleOf(const TraceSet& traces, const RowChoices& choices, const Line& line) {
  const RowRef row = line.key.row;
  switch (line.key.role) {
    case LineRole::HiddenRows:
      if (!choices.only) return formatCount(std::ssize(choices.hidden), "hidden row");
      return keepsGpus(traces, *choices.only) ? "Other threads are hidden" : "Other rows are hidden";
    case LineRole::Fold:
      return foldTitle(traces[row.trace], choices, line);
    case LineRole::Kernel:
      return oneLine(traces[row.trace].shortName(line.key.kernel), kLongestTitle);
    case LineRole::Projection:
      return line.isPinned ? rowTitle(traces, row) + " › Ranges" : "Ranges on the GPU";
    case LineRole::Idle:
      return line.isPinned ? rowTitle(traces, row) + " › Idle" : "Idle, by cause";
    case LineRole::Row:
      break;
  }
  const Row& self = traces[row.trace].row(row.row);
  const bool needsParent = line.isPinned && self.kind > RowKind::Stream && self.kind != RowKind::Thread;
  return (needsParent ? rowTitle(traces, {row.trace, self.parent}) + " › " : "") + rowTitle(traces, row);
}

std::string noteOf(const TraceSet& traces, const ExtraLanes& extra, const Line& line) {
  if (traces.isPreview()) return {};
  if (line.key.role == LineRole::Kernel) {
    const auto kernel =
        std::ranges::find(extra.kernelsOf(line.key.row), line.key.kernel, &ExtraLanes::NamedLanes::name);
    return traces[line.key.row.trace].kindOf(line.key.kernel) == EventKind::Kernel
               ? shareText(percentOfRun(traces, line.key.row.trace, kernel->time))
               : "";
  }
  if (line.key.role != LineRole::Row) return {};
  const Row& row = traces[line.key.row.trace].row(line.key.row.row);
  if (row.kind == RowKind::Thread)
    return row.label != NameId::None && row.number != kUnknown ? std::to_string(row.number) : "";
  if (row.kind != RowKind::Gpu && row.kind != RowKind::Context && row.kind != RowKind::Stream) return {};
  if (row.kernels == 0) return row.work == 0 ? "no work" : "no kernels";
  const double percent = percentOfRun(traces, line.key.row.trace, row.kernelTime);
  return row.kernels < 10 && percent < 0.5 ? formatCount(row.kernels, "kernel") : shareText(percent);
}

std::string pathOf(const TraceSet& traces, RowRef row) {
  const RowId parent = traces[row.trace].row(row.row).parent;
  return (parent == kRootRow ? "" : pathOf(traces, {row.trace, parent}) + " › ") + rowTitle(traces, row);
}

}  // namespace warpline
