#include "views/tables/sliding_view.h"

#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>

namespace warpline {

SlidingView::SlidingView(TableModel& model) : model_(model), bar_(new QScrollBar(Qt::Vertical)) {
  setModel(&model);
  setShowGrid(false);
  setWordWrap(false);
  setAutoScroll(false);
  setTabKeyNavigation(false);
  setSelectionBehavior(SelectRows);
  setVerticalScrollMode(ScrollPerItem);
  setHorizontalScrollMode(ScrollPerPixel);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(10);
  verticalHeader()->setDefaultSectionSize(24);
  horizontalHeader()->setHighlightSections(false);
  connect(bar_, &QScrollBar::valueChanged, this, &SlidingView::follow);
}

int SlidingView::pageRows() const { return std::max(viewport()->height() / verticalHeader()->defaultSectionSize(), 1); }

void SlidingView::updateGeometries() {
  QTableView::updateGeometries();
  const auto rows =
      static_cast<int>(std::min<std::size_t>(model_.arrangement()->size(), std::numeric_limits<int>::max()));
  bar_->setPageStep(pageRows());
  bar_->setRange(0, std::max(rows - pageRows(), 0));
}

void SlidingView::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  Q_EMIT resized();
}

void SlidingView::reset() {
  QTableView::reset();
  current_.reset();
}

/// Makes the window, the view's own scroll position and its selection agree with the bar and the positions.
void SlidingView::follow() {
  const auto top = static_cast<std::size_t>(bar_->value());
  const auto rows = static_cast<std::size_t>(model_.rowCount({}));
  if (top < model_.first() || top + static_cast<std::size_t>(pageRows()) + 1 > model_.first() + rows)
    model_.slideTo(top - std::min(top, rows / 3));
  verticalScrollBar()->setValue(static_cast<int>(top - model_.first()));
  const auto inWindow = [&](std::size_t position) {
    return static_cast<int>(std::clamp(position, model_.first(), model_.first() + rows) - model_.first());
  };
  const int first = inWindow(selected().first);
  const int last = inWindow(selected().last);
  if (first == last) return selectionModel()->clear();
  selectionModel()->select(QItemSelection(model_.index(first, 0), model_.index(last - 1, 0)),
                           QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
  selectionModel()->setCurrentIndex(model_.index(inWindow(current_.value_or(0)), 0), QItemSelectionModel::NoUpdate);
}

IndexRange SlidingView::selected() const {
  if (!current_) return {};
  return {static_cast<std::uint32_t>(std::min(anchor_, *current_)),
          static_cast<std::uint32_t>(std::max(anchor_, *current_) + 1)};
}

void SlidingView::setCurrent(std::size_t position, bool extends) {
  if (position >= model_.arrangement()->size()) return;
  if (!extends || !current_) anchor_ = position;
  current_ = position;
  executeDelayedItemsLayout();
  const auto row = static_cast<int>(position);
  bar_->setValue(std::clamp(bar_->value(), row - pageRows() + 1, row));
  follow();
}

void SlidingView::scrollToPosition(int position) {
  bar_->setValue(position);
  follow();
}

void SlidingView::selectAll() {
  if (model_.arrangement()->size() == 0) return;
  current_ = 0;
  anchor_ = model_.arrangement()->size() - 1;
  follow();
}

void SlidingView::keyPressEvent(QKeyEvent* event) {
  const auto last = static_cast<std::ptrdiff_t>(model_.arrangement()->size()) - 1;
  const std::ptrdiff_t now = current_ ? static_cast<std::ptrdiff_t>(*current_) : -1;
  const std::map<int, std::ptrdiff_t> targets{{Qt::Key_Up, now - 1},
                                              {Qt::Key_Down, now + 1},
                                              {Qt::Key_PageUp, now - pageRows()},
                                              {Qt::Key_PageDown, now + pageRows()},
                                              {Qt::Key_Home, 0},
                                              {Qt::Key_End, last}};
  if (const auto target = targets.find(event->key()); target != targets.end() && last >= 0) {
    const bool extends = event->modifiers().testFlag(Qt::ShiftModifier);
    setCurrent(static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(target->second, 0, last)), extends);
    if (!extends) Q_EMIT picked();
  } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    Q_EMIT opened();
  } else if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
    Q_EMIT expandWanted(event->key() == Qt::Key_Right);
  } else if (event->matches(QKeySequence::SelectAll)) {
    selectAll();
  } else {
    event->ignore();
  }
}

std::optional<std::size_t> SlidingView::positionAt(QPoint point) const {
  const int row = rowAt(point.y());
  return row < 0 ? std::nullopt : std::optional(model_.first() + static_cast<std::size_t>(row));
}

bool SlidingView::pressesExpander(QPoint point) {
  bool isTaken = false;
  if (const auto position = positionAt(point); position && columnAt(point.x()) == 0)
    Q_EMIT firstColumnPressed(*position, point.x() - columnViewportPosition(0), isTaken);
  return isTaken;
}

void SlidingView::mousePressEvent(QMouseEvent* event) {
  const std::optional<std::size_t> position = positionAt(event->pos());
  if (!position || (event->button() == Qt::LeftButton && pressesExpander(event->pos()))) return;
  if (event->button() != Qt::LeftButton && *position >= selected().first && *position < selected().last) return;
  const bool extends = event->modifiers().testFlag(Qt::ShiftModifier);
  setCurrent(*position, extends);
  if (!extends && event->button() == Qt::LeftButton) Q_EMIT picked();
}

void SlidingView::mouseMoveEvent(QMouseEvent* event) {
  if (const auto position = positionAt(event->pos()); position && event->buttons() == Qt::LeftButton)
    setCurrent(*position, true);
}

void SlidingView::mouseReleaseEvent(QMouseEvent* event) { event->accept(); }

void SlidingView::mouseDoubleClickEvent(QMouseEvent* event) {
  const std::optional<std::size_t> position = positionAt(event->pos());
  if (!position || event->button() != Qt::LeftButton || pressesExpander(event->pos())) return;
  setCurrent(*position);
  Q_EMIT opened();
}

void SlidingView::wheelEvent(QWheelEvent* event) {
  const bool isSideways = std::abs(event->angleDelta().x()) > std::abs(event->angleDelta().y()) ||
                          event->modifiers().testFlag(Qt::ShiftModifier);
  QApplication::sendEvent(isSideways ? horizontalScrollBar() : bar_, event);
  event->accept();
}

}  // namespace warpline
