#include "views/rows/row_layout.h"

#include <algorithm>
#include <utility>

#include "timeline/base/text.h"

namespace warpline {
namespace {

/// Whether the row is of a kind that folds behind "Show more".
bool canFold(const Trace& trace, RowId row) {
  const RowKind kind = trace.row(row).kind;
  return kind == RowKind::Thread || kind == RowKind::Stream || trace.row(trace.row(row).parent).kind == RowKind::Group;
}

constexpr int kHeading = 22;
constexpr int kSlim = 18;
constexpr int kCounter = 28;
constexpr int kContext = 40;
constexpr int kStream = 28;
constexpr double kThinLaneShare = 0.3;

/// A row of nested events shows only its top lanes while it is closed, and starts open if it has few enough.
struct Nesting {
  std::uint32_t lanesWhenClosed;
  std::uint32_t opensUpTo;
};

Nesting nestingOf(RowKind kind) { return kind == RowKind::Ranges ? Nesting{2, 3} : Nesting{1, 0}; }

Duration busyTimeOf(const Lane& lane) { return lane.total({0, lane.size()}); }

std::uint32_t countThinLanes(const LaneList& lanes) {
  constexpr int kTimesLess = 20;
  std::uint32_t thin = 0;
  while (thin + 1 < lanes.size() && busyTimeOf(lanes[lanes.size() - 1 - thin]) < busyTimeOf(lanes[0]) / kTimesLess)
    ++thin;
  return thin;
}

/// Gives a line of events that overlap its height. `single` is that of a line with one lane.
void fitLanes(Line& line, int single) {
  line.thinLanes = countThinLanes(line.lanes);
  const double lanes = std::max(line.laneOffset(line.lanes.size()), 1.0);
  const double each = std::clamp(108 / lanes, 3.0, std::min(single - 2.0, 24.0));
  line.height = static_cast<int>(std::clamp<double>(2 + lanes * each, single, kTallestLine));
}

/// A context or a stream that works for under a hundredth of the trace's kernel time needs little room.
bool hasLittleWork(const Trace& trace, const LaneList& lanes) {
  return lanes.size() == 0 || busyTimeOf(lanes[0]) < trace.facts().totals.kernelTime / 100;
}

/// The one context of a GPU that has work, or RowId::None if there are several or none.
RowId onlyWorkingContext(const Trace& trace, RowId gpu) {
  const std::span<const RowId> children = trace.children(gpu);
  const auto works = [&](RowId id) { return trace.row(id).kind == RowKind::Context && trace.row(id).work > 0; };
  return std::ranges::count_if(children, works) == 1 ? *std::ranges::find_if(children, works) : RowId::None;
}

/// Whether there are so many GPUs with work that each starts as one compact line.
bool hasManyGpus(const TraceSet& traces) {
  constexpr std::ptrdiff_t kFewGpus = 3;
  std::ptrdiff_t count = 0;
  for (const OpenTrace& open : traces.members())
    count +=
        std::ranges::count_if(open.trace->gpus(), [&](const Gpu& gpu) { return open.trace->row(gpu.row).work > 0; });
  return count > kFewGpus;
}

class Layout {
 public:
  Layout(const TraceSet& traces, const ExtraLanes& extra, const RowChoices& choices, std::string_view filter)
      : traces_(traces),
        extra_(extra),
        choices_(choices),
        filter_(lowerCase(trimmed(filter))),
        hasManyGpus_(hasManyGpus(traces)) {}

  std::vector<Line> run() {
    for (const LineKey& key : choices_.pinned) addPinned(key);
    addTraces({.matches = filter_.empty(), .isChosen = !choices_.only});
    if (choices_.hidesRows()) add({.key = {.role = LineRole::HiddenRows}, .height = kHeading});
    return std::move(lines_);
  }

 private:
  /// What a row inherits: whether it or a row above it matches the filter, or is the one to show alone.
  struct Inherited {
    bool matches;
    bool isChosen;
  };

  [[nodiscard]] const Row& rowOf(RowRef row) const { return traces_[row.trace].row(row.row); }

  void add(const Line& line) { lines_.push_back(line); }

  [[nodiscard]] bool isOpen(const LineKey& key, bool byDefault) const {
    const auto chosen = choices_.open.find(key);
    return chosen == choices_.open.end() ? byDefault : chosen->second;
  }

  [[nodiscard]] Line nestedLine(const LineKey& key, LaneList lanes, Nesting nesting) const {
    Line line{.key = key, .lanes = lanes};
    if (lanes.size() > nesting.lanesWhenClosed)
      line.expander = isOpen(key, lanes.size() <= nesting.opensUpTo) ? Expander::Open : Expander::Closed;
    if (line.expander == Expander::Closed) line.lanes.numbers.last = lanes.numbers.first + nesting.lanesWhenClosed;
    line.height = 2 + static_cast<int>(std::min<std::uint32_t>(line.lanes.size(), 100'000)) * (kSlim - 2);
    return line;
  }

  /// While it is closed, it shows the two outer levels, with the lanes that their overlap needs.
  [[nodiscard]] Line projectionLine(RowRef context) const {
    constexpr std::uint32_t kMostLanes = 5;
    return nestedLine({context, LineRole::Projection}, extra_.projectedOn(context),
                      {std::min(extra_.projectedOn(context, 2).size(), kMostLanes), 0});
  }

  /// A closed thread still shows the top lane of its most telling row.
  [[nodiscard]] LaneList previewOf(RowRef thread) const {
    const Trace& trace = traces_[thread.trace];
    LaneList best;
    for (const RowId child : trace.children(thread.row)) {
      const RowKind kind = trace.row(child).kind;
      if (best.size() > 0 && (kind == RowKind::Marks || kind == RowKind::Overhead)) continue;
      best = trace.lanesOf(child);
      best.numbers.last = best.numbers.first + 1;
      if (kind != RowKind::Running && kind != RowKind::Marks) break;
    }
    return best;
  }

  [[nodiscard]] LaneList lanesOf(RowRef row) const {
    const LaneList ownWork = extra_.ownWorkOf(row);
    return ownWork.size() > 0 ? ownWork : traces_[row.trace].lanesOf(row.row);
  }

  /// `expander` is for a row that has children.
  [[nodiscard]] Line rowLine(RowRef ref, Expander expander) const {
    const Row& row = rowOf(ref);
    Line line{.key = {ref}, .height = kSlim, .lanes = lanesOf(ref)};
    if (!row.children.empty()) line.expander = expander;
    switch (row.kind) {
      case RowKind::Gpu:
        line.height = kHeading;
        // A closed GPU still shows its work, where one line can hold all of that.
        if (const RowId context = onlyWorkingContext(traces_[ref.trace], ref.row);
            context != RowId::None && line.expander == Expander::Closed)
          line.lanes = lanesOf({ref.trace, context});
        line.thinLanes = countThinLanes(line.lanes);
        break;
      case RowKind::Process:
        line.height = kHeading;
        break;
      case RowKind::Context:
        // The rows of an open context show its work.
        if (line.expander == Expander::Open) line.lanes = {};
        fitLanes(line, hasLittleWork(traces_[ref.trace], line.lanes) ? kSlim + 2 : kContext);
        break;
      case RowKind::Stream:
      case RowKind::MeasuredLaunches:
        fitLanes(line, hasLittleWork(traces_[ref.trace], line.lanes) ? kSlim : kStream);
        break;
      case RowKind::Thread:
        if (line.expander == Expander::Closed) line.lanes = previewOf(ref);
        break;
      case RowKind::Counter:
        // Its counters are all that a snapshot has to show.
        line.height = hasOnlyMemorySnapshots(traces_) ? 4 * kCounter : kCounter;
        break;
      case RowKind::Running:
        line.height = 15;
        break;
      case RowKind::Group:
        break;
      default:
        if (infoOf(row.kind).packing == Packing::Nested) return nestedLine(line.key, line.lanes, nestingOf(row.kind));
        fitLanes(line, kSlim);
    }
    return line;
  }

  [[nodiscard]] static Line kernelLine(RowRef context, const ExtraLanes::NamedLanes& kernel) {
    Line line{.key = {context, LineRole::Kernel, kernel.name}, .lanes = kernel.lanes};
    fitLanes(line, kStream);
    return line;
  }

  [[nodiscard]] static Line idleLine(RowRef gpu) { return {.key = {gpu, LineRole::Idle}, .height = kSlim}; }

  void addPinned(const LineKey& key) {
    std::optional<Line> line;
    // No rows come below a pinned line, so it must show their events itself.
    if (key.role == LineRole::Row) line = rowLine(key.row, Expander::Closed);
    if (key.role == LineRole::Idle) line = idleLine(key.row);
    if (key.role == LineRole::Projection) line = projectionLine(key.row);
    for (const ExtraLanes::NamedLanes& kernel : extra_.kernelsOf(key.row)) {
      if (key.role == LineRole::Kernel && kernel.name == key.kernel) line = kernelLine(key.row, kernel);
    }
    if (!line || (key.role == LineRole::Projection && line->lanes.size() == 0)) return;
    if (key.role == LineRole::Row && !rowOf(key.row).children.empty()) line->expander = Expander::None;
    line->isPinned = true;
    add(*line);
  }

  [[nodiscard]] bool matchesFilter(RowRef ref) const {
    const Row& row = rowOf(ref);
    const Trace& trace = traces_[ref.trace];
    return containsIgnoringCase(trace.title(ref.row), filter_) ||
           (row.kind == RowKind::Thread && row.label != NameId::None &&
            contains("thread " + std::to_string(row.number), filter_));
  }

  [[nodiscard]] bool leadsToChosen(RowRef ref) const {
    if (!choices_.only || choices_.only->row.trace != ref.trace) return false;
    return traces_[ref.trace].ancestor(choices_.only->row.row, rowOf(ref).kind) == ref.row;
  }

  [[nodiscard]] bool isKeptBesideThread(RowRef ref) const {
    return rowOf(ref).kind == RowKind::Gpu && choices_.only && choices_.only->row.trace == ref.trace &&
           keepsGpus(traces_, *choices_.only);
  }

  void addRow(RowRef ref, int depth, Inherited inherited, bool startsOpen) {
    const bool wasMatching = inherited.matches;
    inherited.matches = inherited.matches || matchesFilter(ref);
    const bool isOnly = choices_.only == LineKey{ref};
    inherited.isChosen = inherited.isChosen || isOnly || isKeptBesideThread(ref);
    if (!inherited.isChosen && !leadsToChosen(ref)) return;
    const bool isOnTheWay = !inherited.matches || !inherited.isChosen;
    const std::size_t before = lines_.size();
    const bool opens = isOpen({ref}, startsOpen || ((isOnly || !wasMatching) && rowOf(ref).kind == RowKind::Thread));
    Line line = rowLine(ref, opens ? Expander::Open : Expander::Closed);
    if (isOnTheWay) line = {.key = {ref}, .height = depth == 0 ? kHeading : kSlim};
    line.depth = depth;
    add(line);
    if (rowOf(ref).kind == RowKind::Context) addProjection(ref, depth + 1, inherited);
    if (rowOf(ref).kind == RowKind::Gpu && rowOf(ref).work > 1 && (line.expander == Expander::Open || isOnTheWay))
      addExtraLine(idleLine(ref), depth + 1, inherited, "Idle");
    if (line.expander == Expander::Open || isOnTheWay) addChildren(ref, depth + 1, inherited);
    if (isOnTheWay && lines_.size() == before + 1) lines_.pop_back();
  }

  void addExtraLine(Line line, int depth, Inherited inherited, std::string_view title) {
    if (choices_.hidden.contains(line.key) || (!inherited.isChosen && choices_.only != line.key)) return;
    line.depth = depth;
    if (inherited.matches || containsIgnoringCase(title, filter_)) add(line);
  }

  void addProjection(RowRef context, int depth, Inherited inherited) {
    if (const Line line = projectionLine(context); line.lanes.size() > 0)
      addExtraLine(line, depth, inherited, "Ranges");
  }

  /// Decides how many of `count` children are unfolded, of which the first `active` are active.
  [[nodiscard]] Line foldLine(RowRef parent, int depth, std::size_t count, std::size_t active,
                              Inherited inherited) const {
    Line fold{.key = {parent, LineRole::Fold}, .height = kHeading, .depth = depth};
    const std::size_t most = parent == kAllTraces ? kTracesUnfoldedAtFirst : kUnfoldedAtFirst;
    fold.unfoldedAtFirst = std::min(active, most);
    // A line that hides a single stream saves nothing.
    if (active == count && count == most + 1 && rowOf(parent).kind != RowKind::Process) fold.unfoldedAtFirst = count;
    const auto chosen = choices_.unfolded.find(parent);
    fold.unfolded = chosen == choices_.unfolded.end() ? fold.unfoldedAtFirst
                                                      : std::clamp(chosen->second, fold.unfoldedAtFirst, count);
    if (!inherited.matches || !inherited.isChosen) fold.unfolded = fold.unfoldedAtFirst = count;
    fold.folded = count - fold.unfolded;
    fold.foldedActive = active - std::min(active, fold.unfolded);
    return fold;
  }

  void addFold(const Line& fold) {
    if (fold.folded > 0 || fold.unfolded > fold.unfoldedAtFirst) add(fold);
  }

  void addKernels(RowRef context, int depth, Inherited inherited) {
    const std::span<const ExtraLanes::NamedLanes> kernels = extra_.kernelsOf(context);
    const Line fold = foldLine(context, depth, kernels.size(), kernels.size(), inherited);
    for (const ExtraLanes::NamedLanes& kernel : kernels.first(fold.unfolded)) {
      addExtraLine(kernelLine(context, kernel), depth, inherited, traces_[context.trace].shortName(kernel.name));
    }
    addFold(fold);
  }

  /// Ranks come one after the other. Two runs have their GPUs together at the top, where they can be compared.
  void addTraces(Inherited inherited) {
    const std::vector<TraceId> order = tracesInOrder(traces_);
    if (traces_.isComparison()) {
      for (const RowKind kind : {RowKind::Gpu, RowKind::Process}) {
        for (const TraceId id : order) addChildren({id, kRootRow}, 0, inherited, kind);
      }
      return;
    }
    if (order.empty()) return;
    const Line fold = foldLine(kAllTraces, 0, order.size(), order.size(), inherited);
    for (const TraceId id : std::span(order).first(fold.unfolded)) addChildren({id, kRootRow}, 0, inherited);
    addFold(fold);
  }

  /// `activeSiblings` counts the active ones among the row and its siblings that can fold.
  [[nodiscard]] bool opensByDefault(RowRef ref, std::size_t activeSiblings) const {
    constexpr std::size_t kFewThreads = 2;
    const Row& row = rowOf(ref);
    switch (row.kind) {
      case RowKind::Gpu:
        return !hasManyGpus_ || (row.work > 0 && onlyWorkingContext(traces_[ref.trace], ref.row) == RowId::None);
      case RowKind::Thread:
        return row.isActive && activeSiblings <= kFewThreads;
      case RowKind::Context:
      case RowKind::Group:
        return false;
      default:
        return true;
    }
  }

  /// Of many ranks, each shows only its working GPUs, until one of those or its process is opened.
  [[nodiscard]] bool isCompactRank(TraceId id) const {
    if (!hasManyGpus_ || traces_.size() == 1) return false;
    bool hasWork = false;
    for (const RowId child : traces_[id].children(kRootRow)) {
      if (isOpen({{id, child}}, false)) return false;
      hasWork = hasWork || traces_[id].row(child).work > 0;
    }
    return hasWork;
  }

  void addChildren(RowRef parent, int depth, Inherited inherited, std::optional<RowKind> only = std::nullopt) {
    const Trace& trace = traces_[parent.trace];
    std::vector<RowId> children = orderedChildren(trace, parent, choices_);
    const bool isByKernel = choices_.byKernel.contains(parent);
    if (isByKernel) addKernels(parent, depth, inherited);
    const bool showsOnlyWork =
        parent.row == kRootRow && inherited.matches && inherited.isChosen && isCompactRank(parent.trace);
    std::erase_if(children, [&](RowId child) {
      if (showsOnlyWork && (trace.row(child).kind != RowKind::Gpu || trace.row(child).work == 0)) return true;
      return (only && trace.row(child).kind != only) || (isByKernel && trace.row(child).kind == RowKind::Stream) ||
             (!choices_.hidden.empty() && choices_.hidden.contains({{parent.trace, child}}));
    });
    std::size_t count = 0;
    std::size_t active = 0;
    for (const RowId child : children) {
      if (!canFold(trace, child)) continue;
      const Row& row = trace.row(child);
      ++count;
      if (row.kind != RowKind::Thread || (rowOf(parent).isActive ? row.isActive : row.events > 0)) ++active;
    }
    const Line fold = foldLine(parent, depth, count, active, inherited);
    std::size_t seen = 0;
    for (const RowId child : children) {
      const bool folds = canFold(trace, child);
      const bool opens = opensByDefault({parent.trace, child}, active) && (!folds || inherited.matches);
      if (!folds || seen < fold.unfolded) addRow({parent.trace, child}, depth, inherited, opens);
      if (folds && ++seen == count) addFold(fold);
    }
  }

  const TraceSet& traces_;
  const ExtraLanes& extra_;
  const RowChoices& choices_;
  std::string filter_;
  bool hasManyGpus_;
  std::vector<Line> lines_;
};

/// A counter that never moves says little.
bool isFlat(const Trace& trace, RowId row) {
  const Counter counter = trace.counterOf(row);
  const ValueSpan span = counter.spanOf({0, counter.size()});
  return span.lowest == span.highest;
}

}  // namespace

double Line::laneOffset(std::uint32_t lane) const {
  const std::uint32_t full = std::min(lane, lanes.size() - thinLanes);
  return full + (lane - full) * kThinLaneShare;
}

double Line::laneAtOffset(double offset) const {
  const double full = std::min<double>(offset, lanes.size() - thinLanes);
  return full + (offset - full) / kThinLaneShare;
}

std::vector<RowId> orderedChildren(const Trace& trace, RowRef parent, const RowChoices& choices) {
  if (const auto chosen = choices.order.find(parent); chosen != choices.order.end()) return chosen->second;
  const std::span<const RowId> stored = trace.children(parent.row);
  std::vector<RowId> children(stored.begin(), stored.end());
  // Where some will fold, those that say the most come first.
  if (children.size() <= kUnfoldedAtFirst + 1) return children;
  if (trace.row(parent.row).kind == RowKind::Context) {
    std::ranges::stable_sort(children, {}, [&](RowId id) {
      return std::tuple(trace.row(id).kind, -trace.row(id).kernelTime.ns, -std::int64_t{trace.row(id).work});
    });
  } else if (trace.row(parent.row).kind == RowKind::Group) {
    std::stable_partition(children.begin(), children.end(), [&](RowId id) { return !isFlat(trace, id); });
  }
  return children;
}

std::vector<Line> layOutRows(const TraceSet& traces, const ExtraLanes& extra, const RowChoices& choices,
                             std::string_view filter) {
  return Layout(traces, extra, choices, filter).run();
}

bool keepsGpus(const TraceSet& traces, const LineKey& only) {
  return traces[only.row.trace].ancestor(only.row.row, RowKind::Thread) != RowId::None;
}

}  // namespace warpline
