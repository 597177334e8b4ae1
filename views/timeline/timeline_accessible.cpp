#include "views/timeline/timeline_accessible.h"

#include <QAccessibleWidget>

#include <map>

#include "timeline/base/units.h"
#include "timeline/table/event_facts.h"
#include "views/common/qt_text.h"
#include "views/rows/line_text.h"
#include "views/timeline/timeline_view.h"

namespace warpline {
namespace {

QString describeSelection(const Session& session) {
  if (!session.selection()) return {};
  const EventRef ref = session.selection()->event;
  const Trace& trace = session.traces()[ref.trace];
  const Event event = trace.event(ref.event);
  return toQt(std::string(titleOf(trace.kindOf(event.name))) + " " + labelOf(trace, event) + ", " +
              formatDuration(event.duration) + ", at " + formatTime(session.selection()->span.start) + ", on " +
              pathOf(session.traces(), {ref.trace, trace.rowOf(ref.event)}));
}

int currentPosition(const TimelineView& view) {
  const std::vector<const Line*> lines = view.layout().visibleLines();
  const auto found = std::ranges::find(lines, view.session().rows().current());
  return found == lines.end() ? -1 : static_cast<int>(found - lines.begin());
}

/// Whichever line is at one position among the visible ones.
class AccessibleLine final : public QAccessibleInterface {
 public:
  AccessibleLine(TimelineView& view, int position) : view_(view), position_(position) {}

  [[nodiscard]] int position() const { return position_; }
  [[nodiscard]] bool isValid() const override { return line() != nullptr; }
  [[nodiscard]] QObject* object() const override { return nullptr; }
  [[nodiscard]] QAccessibleInterface* parent() const override { return QAccessible::queryAccessibleInterface(&view_); }
  [[nodiscard]] QAccessibleInterface* child(int /*index*/) const override { return nullptr; }
  [[nodiscard]] QAccessibleInterface* childAt(int /*x*/, int /*y*/) const override { return nullptr; }
  [[nodiscard]] int childCount() const override { return 0; }
  [[nodiscard]] int indexOfChild(const QAccessibleInterface* /*child*/) const override { return -1; }
  [[nodiscard]] QAccessible::Role role() const override { return QAccessible::TreeItem; }
  void setText(QAccessible::Text /*which*/, const QString& /*text*/) override {}

  [[nodiscard]] QString text(QAccessible::Text which) const override {
    const Session& session = view_.session();
    if (!isValid()) return {};
    if (which == QAccessible::Name) return toQt(titleOf(session.traces(), session.rows().choices(), *line()));
    return which == QAccessible::Description ? toQt(noteOf(session.traces(), session.extraLanes(), *line()))
                                             : QString();
  }

  [[nodiscard]] QRect rect() const override {
    return isValid() ? view_.layout().clipOf(*line()).translated(view_.viewport()->mapToGlobal(QPoint())) : QRect();
  }

  [[nodiscard]] QAccessible::State state() const override {
    QAccessible::State state;
    if (!isValid()) return state;
    state.focusable = state.selectable = true;
    state.selected = line() == view_.session().rows().current();
    state.focused = state.selected != 0 && view_.hasFocus();
    state.expandable = line()->expander != Expander::None;
    state.expanded = line()->expander == Expander::Open;
    state.collapsed = line()->expander == Expander::Closed;
    return state;
  }

 private:
  [[nodiscard]] const Line* line() const {
    const std::vector<const Line*> lines = view_.layout().visibleLines();
    return position_ < std::ssize(lines) ? lines[static_cast<std::size_t>(position_)] : nullptr;
  }

  TimelineView& view_;
  int position_;
};

class AccessibleTimeline final : public QAccessibleWidget {
 public:
  explicit AccessibleTimeline(TimelineView& view) : QAccessibleWidget(&view, QAccessible::Tree), view_(view) {}
  ~AccessibleTimeline() override {
    for (const auto& [position, id] : children_) QAccessible::deleteAccessibleInterface(id);
  }

  [[nodiscard]] int childCount() const override { return static_cast<int>(view_.layout().visibleLines().size()); }
  [[nodiscard]] QAccessibleInterface* focusChild() const override { return child(currentPosition(view_)); }

  [[nodiscard]] QAccessibleInterface* child(int index) const override {
    if (index < 0 || index >= childCount()) return nullptr;
    if (!children_.contains(index))
      children_[index] = QAccessible::registerAccessibleInterface(new AccessibleLine(view_, index));
    return QAccessible::accessibleInterface(children_[index]);
  }

  [[nodiscard]] int indexOfChild(const QAccessibleInterface* child) const override {
    const auto* line = dynamic_cast<const AccessibleLine*>(child);
    return line == nullptr ? -1 : line->position();
  }

  [[nodiscard]] QString text(QAccessible::Text which) const override {
    return which == QAccessible::Value ? describeSelection(view_.session()) : QAccessibleWidget::text(which);
  }

 private:
  TimelineView& view_;
  mutable std::map<int, QAccessible::Id> children_;
};

QAccessibleInterface* makeInterface(const QString& /*className*/, QObject* object) {
  auto* view = qobject_cast<TimelineView*>(object);
  return view == nullptr ? nullptr : new AccessibleTimeline(*view);
}

}  // namespace

void makeAccessible(TimelineView& view) {
  QAccessible::installFactory(makeInterface);
  view.setAccessibleName("Timeline");
  QObject::connect(&view.session(), &Session::selectionChanged, &view, [&view] {
    if (!QAccessible::isActive()) return;
    QAccessibleValueChangeEvent event(&view, describeSelection(view.session()));
    QAccessible::updateAccessibility(&event);
  });
  // Queued, so that the view has scrolled to the line first.
  QObject::connect(
      &view.session().rows(), &TimelineRows::currentChanged, &view,
      [&view] {
        if (!QAccessible::isActive() || !view.hasFocus() || currentPosition(view) < 0) return;
        QAccessibleEvent event(&view, QAccessible::Focus);
        event.setChild(currentPosition(view));
        QAccessible::updateAccessibility(&event);
      },
      Qt::QueuedConnection);
}

}  // namespace warpline
