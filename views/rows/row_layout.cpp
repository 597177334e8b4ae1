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

constexpr int kHeading = 24;
constexpr int kSlim = 20;
constexpr int kCounter = 34;

/// A row of nested events shows only its top lanes while it is closed, and starts open if it has few enough.
struct Nesting {
  std::uint32_t lanesWhenClosed;
  std::uint32_t opensUpTo;
};

Nesting nestingOf(RowKind kind) {
  if (kind == RowKind::Overhead || kind == RowKind::MirroredRanges || kind == RowKind::OsCalls) return {1, 0};
  return {3, kind == RowKind::Python ? 0U : 8U};
}

int workHeight(std::uint32_t lanes, int single) {
  const auto count = static_cast<int>(std::min<std::uint32_t>(lanes, kTallestLine));
  if (count <= 1) return single;
  return std::min(4 + count * std::clamp(108 / count, 3, 19), kTallestLine);
}

class Layout {
 public:
  Layout(const TraceSet& traces, const ExtraLanes& extra, const RowChoices& choices, std::string_view filter)
      : traces_(traces), extra_(extra), choices_(choices), filter_(lowerCase(trimmed(filter))) {}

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

  [[nodiscard]] Line rowLine(RowRef ref, bool opensByDefault) const {
    const Row& row = rowOf(ref);
    Line line{.key = {ref}, .height = kSlim, .lanes = traces_[ref.trace].lanesOf(ref.row)};
    if (!row.children.empty()) line.expander = isOpen(line.key, opensByDefault) ? Expander::Open : Expander::Closed;
    switch (row.kind) {
      case RowKind::Gpu:
      case RowKind::Process:
        line.height = kHeading;
        break;
      case RowKind::Context:
        line.height = workHeight(line.lanes.size(), row.work == 0 ? kHeading : 36);
        break;
      case RowKind::Stream:
        line.height = workHeight(line.lanes.size(), kHeading);
        break;
      case RowKind::Thread:
        if (line.expander == Expander::Closed) line.lanes = previewOf(ref);
        break;
      case RowKind::Counter:
        line.height = kCounter;
        break;
      case RowKind::Running:
        line.height = 15;
        break;
      case RowKind::Group:
        break;
      default:
        if (infoOf(row.kind).packing == Packing::Nested) return nestedLine(line.key, line.lanes, nestingOf(row.kind));
        line.height = workHeight(line.lanes.size(), kSlim);
    }
    return line;
  }

  [[nodiscard]] static Line kernelLine(RowRef context, const ExtraLanes::NamedLanes& kernel) {
    return {.key = {context, LineRole::Kernel, kernel.name},
            .height = workHeight(kernel.lanes.size(), kHeading),
            .lanes = kernel.lanes};
  }

  [[nodiscard]] static Line idleLine(RowRef gpu) { return {.key = {gpu, LineRole::Idle}, .height = kSlim}; }

  void addPinned(const LineKey& key) {
    std::optional<Line> line;
    if (key.role == LineRole::Row) line = rowLine(key.row, false);
    if (key.role == LineRole::Row && rowOf(key.row).kind == RowKind::Thread) line->lanes = previewOf(key.row);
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

  void addRow(RowRef ref, int depth, Inherited inherited, bool opensByDefault) {
    const bool wasMatching = inherited.matches;
    inherited.matches = inherited.matches || matchesFilter(ref);
    inherited.isChosen = inherited.isChosen || choices_.only == LineKey{ref};
    if (!inherited.isChosen && !leadsToChosen(ref)) return;
    const bool isOnTheWay = !inherited.matches || !inherited.isChosen;
    const std::size_t before = lines_.size();
    Line line = rowLine(ref, opensByDefault || (!wasMatching && rowOf(ref).kind == RowKind::Thread));
    if (isOnTheWay) line = {.key = {ref}, .height = depth == 0 ? kHeading : kSlim};
    line.depth = depth;
    add(line);
    if (rowOf(ref).kind == RowKind::Context && (!isCrowded() || line.expander != Expander::Closed))
      addProjection(ref, depth + 1, inherited);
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
    fold.unfoldedAtFirst = std::min(active, kUnfoldedAtFirst);
    // A line that hides a single stream saves nothing.
    if (active == count && count == kUnfoldedAtFirst + 1 && rowOf(parent).kind != RowKind::Process)
      fold.unfoldedAtFirst = count;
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
    const std::vector<TraceId> order = ranksInOrder(traces_);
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

  /// With many ranks, each shows little more than its GPUs' work until it is opened.
  [[nodiscard]] bool isCrowded() const { return traces_.size() > 2; }

  void addChildren(RowRef parent, int depth, Inherited inherited, std::optional<RowKind> only = std::nullopt) {
    const Trace& trace = traces_[parent.trace];
    std::vector<RowId> children = orderedChildren(trace, parent, choices_);
    const bool isByKernel = choices_.byKernel.contains(parent);
    if (isByKernel) addKernels(parent, depth, inherited);
    std::erase_if(children, [&](RowId child) {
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
      const Row& row = trace.row(child);
      const bool folds = canFold(trace, child);
      const bool opens = row.kind == RowKind::Thread
                             ? row.isActive && seen < kUnfoldedAtFirst && inherited.matches
                             : row.kind != RowKind::Context && (row.kind != RowKind::Process || !isCrowded());
      if (!folds || seen < fold.unfolded) addRow({parent.trace, child}, depth, inherited, opens);
      if (folds && ++seen == count) addFold(fold);
    }
  }

  const TraceSet& traces_;
  const ExtraLanes& extra_;
  const RowChoices& choices_;
  std::string filter_;
  std::vector<Line> lines_;
};

/// A counter that never moves says little.
bool isFlat(const Trace& trace, RowId row) {
  const Counter counter = trace.counterOf(row);
  const ValueSpan span = counter.spanOf({0, counter.size()});
  return span.lowest == span.highest;
}

}  // namespace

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

namespace {

/// How much of its height a line gains at a growth of 1. The GPU's work gains the most.
double appetiteOf(const TraceSet& traces, const Line& line) {
  if (line.key.role >= LineRole::Fold) return 0;
  if (line.key.role == LineRole::Projection) return 0.5;
  if (line.key.role != LineRole::Row) return 1;
  const Row& row = traces[line.key.row.trace].row(line.key.row.row);
  if (row.kind == RowKind::Counter) return 0.3;
  if (line.lanes.size() == 0) return 0;
  return row.kind == RowKind::Context || row.kind == RowKind::Stream ? 1 : 0.5;
}

}  // namespace

double growthToFill(const TraceSet& traces, std::span<const Line> lines, int room) {
  constexpr double kMostGrowth = 2.5;
  double free = room;
  double wanted = 0;
  for (const Line& line : lines) {
    free -= line.height;
    wanted += line.height * appetiteOf(traces, line);
  }
  return wanted > 0 ? std::clamp(free / wanted, 0.0, kMostGrowth) : 0;
}

void stackLines(const TraceSet& traces, const RowChoices& choices, double growth, std::span<Line> lines) {
  int top = 0;
  // For each depth, where the present run of lines at that depth or deeper began.
  std::vector<int> groupTops;
  for (Line& line : lines) {
    const auto chosen = choices.heights.find(line.key);
    line.height = chosen != choices.heights.end()
                      ? chosen->second
                      : line.height + static_cast<int>(line.height * growth * appetiteOf(traces, line));
    groupTops.resize(static_cast<std::size_t>(line.depth) + 1, top);
    line.groupTop = groupTops.back();
    line.top = std::exchange(top, top + line.height);
  }
}

}  // namespace warpline
