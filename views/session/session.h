#pragma once

#include <QObject>
#include <QTimer>

#include <optional>

#include "timeline/analysis/gaps/gap_explanation.h"
#include "timeline/analysis/replay/change.h"
#include "timeline/analysis/steps/step.h"
#include "views/rows/timeline_rows.h"
#include "views/session/camera.h"
#include "views/session/diagnoser.h"
#include "views/session/highlighter.h"
#include "views/session/view_state.h"
#include "views/theme/event_colors.h"

namespace warpline {

struct Selection {
  EventRef event;
  /// Where it was picked. On a projection that is not the event's own time.
  TimeRange span;

  friend bool operator==(const Selection&, const Selection&) = default;
};

enum class ScopeMode : std::uint8_t { WholeTrace, Visible, Selection, Range, Rows, SteadySteps };

/// What the ruler counts from.
enum class RulerOrigin : std::uint8_t { Trace, Selection, Step };

/// All that the views share. They talk to it, and never to each other.
class Session final : public QObject {
  Q_OBJECT

 public:
  Session();

  /// Without a view in `state`, it opens on the busiest stretch, and turns to a few typical steps once those are found.
  /// Without a selection there, a launch of the heaviest kernel is selected.
  void open(std::shared_ptr<const TraceSet> traces, ViewState state = {});
  [[nodiscard]] ViewState viewState() const;
  [[nodiscard]] bool hasTraces() const { return traces().size() > 0; }
  [[nodiscard]] const TraceSet& traces() const { return *request_.traces; }
  /// The traces, with the scope and the assumed GPU.
  [[nodiscard]] const ReportRequest& request() const { return request_; }
  /// A worker builds it a moment after opening. Until then, the window's thread must not ask for it.
  [[nodiscard]] bool hasRangeOwnership() const { return hasRangeOwnership_; }
  /// True until a worker has found that nothing repeats.
  [[nodiscard]] bool mayHaveSteps() const { return !steps_ || !steps_->all.empty(); }
  /// Null until that worker is done.
  [[nodiscard]] const Steps* steps() const { return steps_.get(); }
  /// For short work whose result is a selection, or a scope. Any choice that is made meanwhile cancels it.
  [[nodiscard]] LatestTask& selecting() { return selecting_; }
  [[nodiscard]] LatestTask& scoping() { return scoping_; }
  /// Even a view that only reads may meet a damaged cache, and must say so.
  [[nodiscard]] Background& background() const { return background_; }
  [[nodiscard]] Camera& camera() { return camera_; }
  [[nodiscard]] const Viewport& viewport() const { return camera_.viewport(); }
  [[nodiscard]] const ExtraLanes& extraLanes() const { return extraLanes_; }
  [[nodiscard]] TimelineRows& rows() { return rows_; }
  [[nodiscard]] const TimelineRows& rows() const { return rows_; }
  [[nodiscard]] const Diagnoser& diagnoser() const { return diagnoser_; }
  [[nodiscard]] Highlighter& highlighter() { return highlighter_; }
  [[nodiscard]] const Highlight* highlight() const { return highlighter_.current(); }

  [[nodiscard]] const std::optional<Selection>& selection() const { return selection_; }
  [[nodiscard]] std::optional<EventRef> selectedKernel() const;
  void select(std::optional<Selection> selection);
  /// The events that were selected before selection() and are still selected with it.
  [[nodiscard]] const std::vector<Selection>& alsoSelected() const { return alsoSelected_; }
  /// Adds an event to those that are selected, or takes it out.
  void toggleSelected(const Selection& selection);
  /// All of them, by start.
  [[nodiscard]] std::vector<Selection> selectedEvents() const;
  /// A gap is selected in place of an event, and with it its time.
  [[nodiscard]] const std::optional<GapExplanation>& gap() const { return gap_; }
  void selectGap(GapExplanation gap);
  [[nodiscard]] const std::optional<TimeRange>& timeSelection() const { return timeSelection_; }
  void selectTime(std::optional<TimeRange> range);
  /// The selected stretch of time, or else that of the selected events.
  [[nodiscard]] std::optional<TimeRange> selectedSpan() const;

  [[nodiscard]] RulerOrigin rulerOrigin() const { return rulerOrigin_; }
  void setRulerOrigin(RulerOrigin origin);

  [[nodiscard]] ScopeMode scopeMode() const { return scopeMode_; }
  /// `fixed` is the scope, unless the mode follows the view or the selection. Without a side of its own, it takes that
  /// of its range or rows, or else the one from before.
  void setScope(ScopeMode mode, Scope fixed = {});
  /// Every tab is then about those steps. With an empty choice, Warpline finds them again.
  void chooseSteps(const StepChoice& choice);
  /// They stay out of every later scope too.
  void excludeRows(std::vector<RowRef> rows);
  /// One of ReportRequest::options, for all reports.
  void setOption(std::string_view name, std::string value);
  void assumeGpu(std::optional<ComputeCapability> capability);

  /// What the What if tab replays.
  [[nodiscard]] const Changes& changes() const { return changes_; }
  void setChanges(Changes changes);
  /// Adds to those changes, each in place of one of its kind with the same subject, and brings up that tab.
  void tryChanges(const Changes& changes);

  [[nodiscard]] const EventColors& colors() const { return colors_; }
  void setColorScheme(const ColorScheme& scheme);

  /// By time.
  [[nodiscard]] const std::vector<Bookmark>& bookmarks() const { return bookmarks_; }
  void setBookmarks(std::vector<Bookmark> bookmarks);

 Q_SIGNALS:
  /// Whatever was taken from the traces must be let go of, or have its own hold on them.
  void tracesChanged();
  void ownershipFound();
  void selectionChanged();
  void timeSelectionChanged();
  void rulerChanged();
  void requestChanged();
  void changesChanged();
  void stepsFound();
  /// The window should bring up the tab with this id.
  void tabWanted(std::string_view id);
  void predictionWanted();
  void colorsChanged();
  void bookmarksChanged();
  /// A brief message for the status bar.
  void statusMessage(const QString& text);

 private:
  void followScope();
  /// Cuts the scope down to its part of the run on a worker, and then tells the views.
  void narrowScope();
  void findOpeningSteps(bool movesView, bool maySelect);
  void selectHeaviestKernel(bool opensItsContext);

  mutable Background background_;
  ReportRequest request_;
  Camera camera_;
  ExtraLanes extraLanes_;
  TimelineRows rows_;
  Highlighter highlighter_;
  Diagnoser diagnoser_{background_};
  std::optional<Selection> selection_;
  std::vector<Selection> alsoSelected_;
  RulerOrigin rulerOrigin_ = RulerOrigin::Trace;
  std::optional<GapExplanation> gap_;
  std::optional<TimeRange> timeSelection_;
  ScopeMode scopeMode_ = ScopeMode::WholeTrace;

  /// Lets a pan or a drag come to rest before the tables follow.
  QTimer scopeDelay_;
  Changes changes_;
  EventColors colors_;
  std::vector<Bookmark> bookmarks_;
  bool hasRangeOwnership_ = false;
  std::shared_ptr<const Steps> steps_;
  KernelTimes typicalKernels_;
  LatestTask selecting_;
  LatestTask scoping_;
  LatestTask findingOwnership_;
  LatestTask narrowing_{background_};
  LatestTask findingSteps_;
};

}  // namespace warpline
