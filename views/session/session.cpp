#include "views/session/session.h"

#include <QSignalBlocker>

#include <utility>

#include "timeline/analysis/steps/run_part.h"
#include "timeline/analysis/steps/steps.h"
#include "timeline/counters/measured_kernels.h"
#include "timeline/query/range_ownership.h"
#include "views/session/opening_view.h"

namespace warpline {

namespace {

/// Has the index read and checked now, which would otherwise hold up the first frame at each zoom.
void prepareIndex(const Trace& trace, const Job& job) {
  constexpr std::size_t kRun = 1 << 16;
  for (const Column<IndexCell>& cells : {trace.storedLanes().columns->cells, trace.derivedColumns().cells}) {
    for (std::size_t first = 0; first < cells.size(); first += kRun) {
      job.throwIfCanceled();
      static_cast<void>(cells.slice(first, std::min(kRun, cells.size() - first)));
    }
  }
}

std::optional<Selection> longestMeasuredLaunch(const TraceSet& traces) {
  std::optional<Selection> longest;
  for (const MeasuredKernel& kernel : MeasuredKernels::of(traces).all()) {
    if (kernel.example && (!longest || traces.spanOf(*kernel.example).length() > longest->span.length()))
      longest = {*kernel.example, traces.spanOf(*kernel.example)};
  }
  return longest;
}

}  // namespace

Session::Session()
    : request_{.traces = std::make_shared<const TraceSet>()},
      extraLanes_(background_),
      rows_(extraLanes_),
      highlighter_(background_, extraLanes_),
      colors_(request_, ColorScheme{.theme = currentTheme().id}),
      selecting_(background_),
      scoping_(background_),
      findingOwnership_(background_),
      findingSteps_(background_, Urgency::Awaited) {
  scopeDelay_.setSingleShot(true);
  scopeDelay_.setInterval(120);
  connect(&scopeDelay_, &QTimer::timeout, this, [this] {
    followScope();
    background_.ended();
  });
  const auto followLater = [this](ScopeMode mode) {
    return [this, mode] {
      if (scopeMode_ != mode) return;
      if (!scopeDelay_.isActive()) background_.began();
      scopeDelay_.start();
    };
  };
  connect(&camera_, &Camera::changed, this, followLater(ScopeMode::Visible));
  connect(&camera_, &Camera::changed, this, [this] { extraLanes_.lookAt(viewport().visible()); });
  connect(this, &Session::timeSelectionChanged, this, followLater(ScopeMode::Selection));
  connect(this, &Session::requestChanged, this, [this] { diagnoser_.start(request_); });
}

void Session::open(std::shared_ptr<const TraceSet> traces, ViewState state) {
  const std::shared_ptr<const TraceSet> before = request_.traces;
  {
    // No view may look until every part is about the new traces.
    const std::array blockers{QSignalBlocker(this), QSignalBlocker(camera_), QSignalBlocker(rows_),
                              QSignalBlocker(highlighter_)};
    request_ = {.traces = std::move(traces), .scope = {.part = RunPart::SteadySteps}, .assumedGpu = state.assumedGpu};
    changes_.clear();
    scopeMode_ = ScopeMode::SteadySteps;
    selection_.reset();
    alsoSelected_.clear();
    timeSelection_.reset();
    gap_.reset();
    selecting_.cancel();
    scoping_.cancel();
    hasRangeOwnership_ = false;
    steps_.reset();
    typicalKernels_.clear();
    if (request_.traces->isComparison()) request_.scope.side = Side::After;
    highlighter_.clear();
    diagnoser_.clear();
    setBookmarks(std::move(state.bookmarks));
    setColorScheme(colors_.scheme());
    rows_.setFilter({});
    extraLanes_.reset(request_.traces);
    rows_.reset(request_.traces, std::move(state.rows));
    const TimeRange extent = request_.traces->extent();
    const TimeRange busiest = request_.traces->busiest();
    const Duration margin = busiest.length() / 50;
    const bool keepsView = state.view && !state.view->clippedTo(extent).empty();
    camera_.reset(extent, keepsView ? *state.view : TimeRange{busiest.start - margin, busiest.end + margin});
    selectHeaviestKernel(!state.view);
    if (state.selected) selection_ = {*state.selected, request_.traces->spanOf(*state.selected)};
    timeSelection_ = state.selectedTime;
    findOpeningSteps(!keepsView, !state.selected);
    narrowScope();
  }
  findingOwnership_.start(
      [traces = request_.traces](const Job& job) {
        for (const TraceId id : traces->ids()) static_cast<void>(RangeOwnership::of((*traces)[id]));
        for (const TraceId id : traces->ids()) prepareIndex((*traces)[id], job);
        return true;
      },
      [this](bool isBuilt) {
        hasRangeOwnership_ = isBuilt;
        if (!colors_.scheme().by.empty() && colors_.field() == nullptr) setColorScheme(colors_.scheme());
        Q_EMIT ownershipFound();
        Q_EMIT selectionChanged();
      });
  Q_EMIT tracesChanged();
  Q_EMIT rows_.filterChanged();
  Q_EMIT rows_.changed();
  Q_EMIT camera_.changed();
  Q_EMIT highlighter_.changed();
  Q_EMIT colorsChanged();
  Q_EMIT changesChanged();
  Q_EMIT requestChanged();
  Q_EMIT selectionChanged();
  Q_EMIT bookmarksChanged();
}

void Session::findOpeningSteps(bool movesView, bool maySelect) {
  findingSteps_.start(
      [request = request_, kernel = selection_](const Job& job) {
        const StepsPtr steps = findSteps(request, job);
        return std::pair(steps, openingViewOf(*request.traces, *steps, kernel ? kernel->event.trace : TraceId{}, job));
      },
      [this, movesView, maySelect,
       kernel = selection_](const std::pair<std::shared_ptr<const Steps>, std::optional<OpeningView>>& found) {
        steps_ = found.first;
        if (found.second) {
          typicalKernels_ = found.second->kernelTimes;
          setColorScheme(colors_.scheme());
        }
        const bool isUntouched =
            !camera_.canGoBack() && !camera_.canGoForward() && selection_ == kernel && !timeSelection_;
        if (const std::optional<OpeningView>& view = found.second; view && isUntouched) {
          if (movesView) camera_.reset(traces().extent(), view->time);
          if (view->kernel && (movesView || maySelect) &&
              viewport().visible().contains(traces().spanOf(*view->kernel).start))
            select(Selection{*view->kernel, traces().spanOf(*view->kernel)});
        }
        Q_EMIT stepsFound();
      });
}

void Session::selectHeaviestKernel(bool opensItsContext) {
  Duration heaviest{-1};
  for (const TraceId id : traces().ids()) {
    // Of a comparison, the run that the tables are about; and of many ranks, one that is in sight.
    if (traces().isComparison()
            ? traces().side(id) != Side::After
            : traces().size() > 2 && !rows_.lines().empty() && id != rows_.lines().front().key.row.trace)
      continue;
    for (const KernelRecord& kernel : traces()[id].kernels()) {
      if (kernel.durations.total <= heaviest) continue;
      heaviest = kernel.durations.total;
      selection_ = {{id, kernel.medianEvent}, traces().spanOf({id, kernel.medianEvent})};
    }
  }
  // A file of counters has only measured launches.
  if (!selection_) selection_ = longestMeasuredLaunch(traces());
  if (!selection_) return;
  const Trace& trace = traces()[selection_->event.trace];
  const RowRef context{selection_->event.trace, trace.ancestor(trace.rowOf(selection_->event.event), RowKind::Context)};
  rows_.setCurrent(rows_.nearestLine(context));
  // A few streams say more than their context's row alone. Many would push the other contexts and the threads out of
  // sight.
  constexpr std::ptrdiff_t kFewStreams = 4;
  const auto streams =
      std::ranges::count_if(trace.children(context.row), [&](RowId id) { return trace.row(id).kernels > 0; });
  const bool isOnlyContext = traces().size() == 1 && trace.facts().totals.contextsWithKernels <= 1;
  if (opensItsContext && isOnlyContext && streams != 1 && streams <= kFewStreams) rows_.activate();
}

ViewState Session::viewState() const {
  return {.view = viewport().visible(),
          .rows = rows_.choices(),
          .bookmarks = bookmarks_,
          .assumedGpu = request_.assumedGpu,
          .selected = selection_ ? std::optional(selection_->event) : std::nullopt,
          .selectedTime = timeSelection_};
}

std::optional<EventRef> Session::selectedKernel() const {
  return selection_ && traces().kindOf(selection_->event) == EventKind::Kernel ? std::optional(selection_->event)
                                                                               : std::nullopt;
}

void Session::select(std::optional<Selection> selection) {
  selecting_.cancel();
  const bool hadGap = std::exchange(gap_, std::nullopt).has_value();
  const bool hadOthers = !std::exchange(alsoSelected_, {}).empty();
  if (std::exchange(selection_, selection) != selection || hadGap || hadOthers) Q_EMIT selectionChanged();
}

void Session::toggleSelected(const Selection& selection) {
  if (!selection_) return select(selection);
  alsoSelected_.push_back(*std::exchange(selection_, std::nullopt));
  if (std::erase(alsoSelected_, selection) == 0) alsoSelected_.push_back(selection);
  if (!alsoSelected_.empty()) {
    selection_ = alsoSelected_.back();
    alsoSelected_.pop_back();
  }
  Q_EMIT selectionChanged();
}

std::vector<Selection> Session::selectedEvents() const {
  std::vector<Selection> events = alsoSelected_;
  if (selection_) events.push_back(*selection_);
  std::ranges::stable_sort(events, {}, [](const Selection& one) { return one.span.start; });
  return events;
}

void Session::setRulerOrigin(RulerOrigin origin) {
  rulerOrigin_ = origin;
  Q_EMIT rulerChanged();
}

void Session::excludeRows(std::vector<RowRef> rows) {
  request_.scope.excludedRows = std::move(rows);
  narrowScope();
  if (highlighter_.isPath()) highlighter_.showPath(request_);
  Q_EMIT requestChanged();
}

void Session::selectGap(GapExplanation gap) {
  selection_.reset();
  alsoSelected_.clear();
  gap_ = std::move(gap);
  selectTime(gap_->span);
  Q_EMIT selectionChanged();
}

void Session::selectTime(std::optional<TimeRange> range) {
  if (std::exchange(timeSelection_, range) != range) Q_EMIT timeSelectionChanged();
}

std::optional<TimeRange> Session::selectedSpan() const {
  if (timeSelection_) return timeSelection_;
  if (!selection_) return std::nullopt;
  TimeRange span = selection_->span;
  for (const Selection& other : alsoSelected_) span = span.joinedWith(other.span);
  return span;
}

void Session::setScope(ScopeMode mode, Scope fixed) {
  scopeMode_ = mode;
  scoping_.cancel();
  if (!fixed.side) fixed.side = request_.scope.side;
  if (fixed.side && fixed.range) fixed.side = traces().side(fixed.range->trace);
  if (fixed.side && !fixed.rows.empty()) fixed.side = traces().side(fixed.rows.back().trace);
  fixed.excludedRows = request_.scope.excludedRows;
  fixed.steps = request_.scope.steps;
  if (mode == ScopeMode::SteadySteps) fixed.part = RunPart::SteadySteps;
  request_.scope = std::move(fixed);
  narrowScope();
  if (mode == ScopeMode::Visible) request_.scope.time = viewport().visible();
  if (mode == ScopeMode::Selection) request_.scope.time = selectedSpan().value_or(TimeRange{});
  if (highlighter_.isPath()) highlighter_.showPath(request_);
  Q_EMIT requestChanged();
}

void Session::narrowScope() {
  if (request_.scope.part == RunPart::All || !hasTraces()) return narrowing_.cancel();
  narrowing_.start([request = widened(request_)](const Job& job) { return narrowed(request, job).scope; },
                   [this](const Scope& scope) {
                     if (request_.scope == scope) return;
                     request_.scope = scope;
                     if (highlighter_.isPath()) highlighter_.showPath(request_);
                     Q_EMIT requestChanged();
                   });
}

void Session::chooseSteps(const StepChoice& choice) {
  scoping_.start([traces = request_.traces, scope = Scope{.side = request_.scope.side, .steps = choice}](
                     const Job& job) { return findSteps(*traces, scope, job); },
                 [this, choice](StepsPtr steps) {
                   if (choice.name && steps->all.empty())
                     return Q_EMIT statusMessage("That does not repeat with work on a GPU, so it cannot be a step.");
                   steps_ = std::move(steps);
                   request_.scope.steps = choice;
                   setScope(ScopeMode::SteadySteps);
                   Q_EMIT stepsFound();
                 });
}

void Session::followScope() {
  if (scopeMode_ != ScopeMode::Visible && scopeMode_ != ScopeMode::Selection) return;
  // The scope follows a selected stretch of time, but not a selected event: picking a row of a table selects one.
  if (scopeMode_ == ScopeMode::Selection && !timeSelection_) return;
  if (request_.scope.time != (scopeMode_ == ScopeMode::Visible ? viewport().visible() : *timeSelection_))
    setScope(scopeMode_);
}

void Session::setOption(std::string_view name, std::string value) {
  request_.options[std::string(name)] = std::move(value);
  Q_EMIT requestChanged();
}

void Session::assumeGpu(std::optional<ComputeCapability> capability) {
  request_.assumedGpu = capability;
  setColorScheme(colors_.scheme());
  Q_EMIT requestChanged();
}

void Session::setChanges(Changes changes) {
  changes_ = std::move(changes);
  Q_EMIT changesChanged();
}

void Session::tryChanges(const Changes& changes) {
  Changes all = changes_;
  for (const Change& change : changes)
    std::erase_if(all, [&](const Change& other) { return other.kind == change.kind && other.names == change.names; });
  all.insert(all.end(), changes.begin(), changes.end());
  setChanges(std::move(all));
  Q_EMIT predictionWanted();
}

void Session::setColorScheme(const ColorScheme& scheme) {
  colors_ = EventColors(request_, scheme, typicalKernels_, hasRangeOwnership_);
  Q_EMIT colorsChanged();
}

void Session::setBookmarks(std::vector<Bookmark> bookmarks) {
  bookmarks_ = std::move(bookmarks);
  std::ranges::stable_sort(bookmarks_, {}, [](const Bookmark& bookmark) { return bookmark.span.start; });
  Q_EMIT bookmarksChanged();
}

}  // namespace warpline
