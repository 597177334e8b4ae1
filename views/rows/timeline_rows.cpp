#include "views/rows/timeline_rows.h"

#include <algorithm>
#include <utility>

#include "timeline/query/hit_test.h"
#include "views/rows/line_heights.h"

namespace warpline {
namespace {

template <typename T>
void moveToPlaceOf(std::vector<T>& list, const T& moved, const T& target) {
  const auto from = std::ranges::find(list, moved);
  const auto to = std::ranges::find(list, target);
  if (from == list.end() || to == list.end()) return;
  if (from < to) std::rotate(from, from + 1, to + 1);
  if (to < from) std::rotate(to, from, from + 1);
}

}  // namespace

TimelineRows::TimelineRows(ExtraLanes& extra) : extra_(extra) {
  connect(&extra, &ExtraLanes::changed, this, [this] { layOut(Growth::Refitted); });
}

void TimelineRows::reset(std::shared_ptr<const TraceSet> traces, RowChoices choices) {
  traces_ = std::move(traces);
  choices_ = std::move(choices);
  lines_.clear();
  others_.clear();
  current_ = std::numeric_limits<std::size_t>::max();
  layOut(Growth::Refitted);
}

void TimelineRows::setRoom(int height) {
  if (std::exchange(room_, height) != height) layOut(Growth::Refitted);
}

void TimelineRows::layOut(Growth growth) {
  if (!traces_) return;
  const bool hadCurrent = current() != nullptr;
  const Line before = hadCurrent ? *current() : Line();
  extra_.split(choices_.byKernel);
  lines_ = layOutRows(*traces_, extra_, choices_, filter_.toStdString());
  if (growth == Growth::Refitted) growth_ = growthToFill(*traces_, lines_, room_);
  stackLines(*traces_, choices_, growth_, lines_);
  openFolds_.clear();
  for (const Line& line : lines_) {
    if (line.key.role == LineRole::Fold && line.unfolded > line.unfoldedAtFirst) openFolds_.push_back(&line);
  }
  std::erase_if(others_, [this](const LineKey& key) { return find(key) == nullptr; });
  if (hadCurrent) {
    const auto same = std::ranges::find_if(
        lines_, [&](const Line& line) { return line.key == before.key && line.isPinned == before.isPinned; });
    current_ =
        same != lines_.end() ? static_cast<std::size_t>(same - lines_.begin()) : std::min(current_, lines_.size() - 1);
  }
  Q_EMIT changed();
}

const Line* TimelineRows::find(const LineKey& key) const {
  const auto found = std::find_if(lines_.rbegin(), lines_.rend(), [&](const Line& line) { return line.key == key; });
  return found == lines_.rend() ? nullptr : &*found;
}

const Line* TimelineRows::nearestLine(RowRef row) const {
  const Trace& trace = (*traces_)[row.trace];
  for (; row.row != kRootRow; row.row = trace.row(row.row).parent) {
    if (const Line* line = find({row})) return line;
    const RowKind kind = trace.row(row.row).kind;
    const Line* fold = kind == RowKind::Thread || kind == RowKind::Stream
                           ? find({{row.trace, trace.row(row.row).parent}, LineRole::Fold})
                           : nullptr;
    if (fold != nullptr) return fold;
  }
  return nullptr;
}

const Line* TimelineRows::nearestLine(EventRef event) const {
  const Trace& trace = (*traces_)[event.trace];
  const RowId row = trace.rowOf(event.event);
  const RowRef context{event.trace, trace.ancestor(row, RowKind::Context)};
  const Line* own =
      choices_.byKernel.contains(context) ? find({context, LineRole::Kernel, trace.nameOf(event.event)}) : nullptr;
  return own != nullptr ? own : nearestLine(RowRef{event.trace, row});
}

void TimelineRows::setFilter(const QString& filter) {
  if (filter == filter_) return;
  filter_ = filter;
  layOut(Growth::Refitted);
  Q_EMIT filterChanged();
}

void TimelineRows::setCurrent(const Line* line) {
  others_.clear();
  current_ = line == nullptr ? std::numeric_limits<std::size_t>::max() : static_cast<std::size_t>(line - lines_.data());
  Q_EMIT currentChanged();
}

void TimelineRows::moveCurrent(int step) {
  if (lines_.empty()) return;
  const std::ptrdiff_t wanted = current() == nullptr ? 0 : current() - lines_.data() + step;
  setCurrent(lines_.data() + std::clamp<std::ptrdiff_t>(wanted, 0, std::ssize(lines_) - 1));
}

std::vector<LineKey> TimelineRows::selected() const {
  std::vector<LineKey> keys;
  for (const Line& line : lines_) {
    if (line.key.role < LineRole::Fold && isSelected(line) && std::ranges::count(keys, line.key) == 0)
      keys.push_back(line.key);
  }
  return keys;
}

void TimelineRows::toggleSelected(const Line& line) {
  if (current() != nullptr) others_.insert(current()->key);
  const Line* next = &line;
  if (others_.erase(line.key) > 0 && !others_.empty()) next = find(*others_.begin());
  others_.erase(next->key);
  current_ = static_cast<std::size_t>(next - lines_.data());
  Q_EMIT currentChanged();
}

void TimelineRows::selectUpTo(const Line& line) {
  const auto last = static_cast<std::size_t>(&line - lines_.data());
  const std::size_t first = current() == nullptr ? last : current_;
  for (std::size_t i = std::min(first, last); i <= std::max(first, last); ++i) others_.insert(lines_[i].key);
  others_.erase(line.key);
  current_ = last;
  Q_EMIT currentChanged();
}

const Line* TimelineRows::currentRowLine() const {
  return current() != nullptr && current()->key.role < LineRole::Fold ? current() : nullptr;
}

void TimelineRows::activate() {
  const Line* line = current();
  if (line == nullptr) return;
  if (line->key.role == LineRole::HiddenRows) return showHidden();
  if (line->key.role == LineRole::Fold) return unfold(line->folded > 0 ? Unfolding::More : Unfolding::Less);
  if (line->expander == Expander::None) return;
  choices_.open[line->key] = line->expander == Expander::Closed;
  choices_.heights.erase(line->key);
  layOut();
}

const Line* TimelineRows::currentFold() const {
  if (current() == nullptr || current()->key.role == LineRole::HiddenRows) return nullptr;
  for (RowRef row = current()->key.row; row.row != RowId::None; row.row = (*traces_)[row.trace].row(row.row).parent) {
    if (const Line* fold = find({row, LineRole::Fold})) return fold;
  }
  return find({kAllTraces, LineRole::Fold});
}

bool TimelineRows::canUnfold(Unfolding how) const {
  const Line* fold = currentFold();
  return fold != nullptr && (how == Unfolding::Less ? fold->unfolded > fold->unfoldedAtFirst : fold->folded > 0);
}

void TimelineRows::unfold(Unfolding how) {
  if (!canUnfold(how)) return;
  const Line& fold = *currentFold();
  const std::size_t more = how == Unfolding::All ? fold.folded : std::max(fold.unfolded, kUnfoldedAtFirst);
  choices_.unfolded[fold.key.row] = how == Unfolding::Less ? 0 : fold.unfolded + more;
  if (how == Unfolding::Less) current_ = static_cast<std::size_t>(&fold - lines_.data());
  layOut();
  if (how == Unfolding::Less) Q_EMIT currentChanged();
}

void TimelineRows::hide() {
  for (const LineKey& key : selected()) {
    choices_.hidden.insert(key);
    std::erase(choices_.pinned, key);
  }
  layOut(Growth::Refitted);
}

void TimelineRows::hideOthers() {
  if (currentRowLine() == nullptr) return;
  choices_.only = current()->key;
  layOut(Growth::Refitted);
}

void TimelineRows::showHidden() {
  choices_.hidden.clear();
  choices_.only.reset();
  layOut(Growth::Refitted);
}

bool TimelineRows::isPinned() const {
  return current() != nullptr && std::ranges::count(choices_.pinned, current()->key) > 0;
}

void TimelineRows::togglePin() {
  const bool pins = !isPinned();
  for (const LineKey& key : selected()) {
    std::erase(choices_.pinned, key);
    if (pins) choices_.pinned.push_back(key);
  }
  layOut();
}

std::optional<RowRef> TimelineRows::currentContext() const {
  if (current() == nullptr || current()->key.role == LineRole::HiddenRows) return std::nullopt;
  const RowRef row = current()->key.row;
  const RowId context = (*traces_)[row.trace].ancestor(row.row, RowKind::Context);
  return context == RowId::None ? std::nullopt : std::optional(RowRef{row.trace, context});
}

void TimelineRows::toggleByKernel() {
  const std::optional<RowRef> context = currentContext();
  if (!context) return;
  if (choices_.byKernel.erase(*context) == 0) choices_.byKernel.insert(*context);
  choices_.open[{*context}] = true;
  choices_.unfolded.erase(*context);
  layOut();
}

bool TimelineRows::areSiblings(const TraceSet& traces, const Line& a, const Line& b) {
  if (a.isPinned || b.isPinned) return a.isPinned == b.isPinned;
  if (a.key.role != LineRole::Row || b.key.role != LineRole::Row || a.key.row.trace != b.key.row.trace) return false;
  const Trace& trace = traces[a.key.row.trace];
  return trace.row(a.key.row.row).parent == trace.row(b.key.row.row).parent;
}

void TimelineRows::moveTo(const Line& target) {
  const Line* line = current();
  if (line == nullptr || !areSiblings(*traces_, *line, target)) return;
  if (line->isPinned) {
    moveToPlaceOf(choices_.pinned, line->key, target.key);
  } else {
    const Trace& trace = (*traces_)[line->key.row.trace];
    const RowRef parent{line->key.row.trace, trace.row(line->key.row.row).parent};
    std::vector<RowId> order = orderedChildren(trace, parent, choices_);
    moveToPlaceOf(order, line->key.row.row, target.key.row.row);
    choices_.order[parent] = std::move(order);
  }
  layOut();
  Q_EMIT currentChanged();
}

void TimelineRows::moveBy(int step) {
  // Stepping back from the first line wraps round to a position that ends the loop.
  for (std::size_t i = current_ + static_cast<std::size_t>(step); current() != nullptr && i < lines_.size();
       i += static_cast<std::size_t>(step)) {
    if (areSiblings(*traces_, *current(), lines_[i])) return moveTo(lines_[i]);
  }
}

void TimelineRows::setHeight(int height) {
  for (const LineKey& key : selected()) choices_.heights[key] = std::clamp(height, kShortestLine, kTallestLine);
  layOut();
}

void TimelineRows::restoreDefaults() {
  choices_ = {};
  layOut(Growth::Refitted);
}

const Line* TimelineRows::lineShowing(EventRef event) const {
  const Line* line = nearestLine(event);
  return line != nullptr && findInLanes(line->lanes, event.event, traces_->event(event).start) ? line : nullptr;
}

void TimelineRows::unfoldUpTo(RowRef parent, std::ptrdiff_t place) {
  const auto count = static_cast<std::size_t>(place) + 1;
  choices_.unfolded[parent] = std::max(choices_.unfolded[parent], count);
}

void TimelineRows::openRowsAbove(EventRef event) {
  const Trace& trace = (*traces_)[event.trace];
  const bool isWork = isGpuWork(trace.kindOf(event.event));
  for (RowRef row{event.trace, trace.rowOf(event.event)}; row.row != kRootRow;) {
    const RowRef parent{row.trace, trace.row(row.row).parent};
    const RowKind kind = trace.row(row.row).kind;
    // A closed context shows its work itself.
    if (kind != RowKind::Context || choices_.hidden.contains({row}) || !isWork) choices_.open[{row}] = true;
    choices_.hidden.erase({row});
    if (kind == RowKind::Stream && choices_.byKernel.contains(parent)) {
      const NameId name = trace.nameOf(event.event);
      const std::span<const ExtraLanes::NamedLanes> kernels = extra_.kernelsOf(parent);
      choices_.hidden.erase({parent, LineRole::Kernel, name});
      unfoldUpTo(parent, std::ranges::find(kernels, name, &ExtraLanes::NamedLanes::name) - kernels.begin());
    } else if (kind == RowKind::Thread || kind == RowKind::Stream) {
      const std::vector<RowId> siblings = orderedChildren(trace, parent, choices_);
      unfoldUpTo(parent, std::ranges::find(siblings, row.row) - siblings.begin());
    }
    row = parent;
  }
  const std::vector<TraceId> order = tracesInOrder(*traces_);
  if (order.size() > kTracesUnfoldedAtFirst)
    unfoldUpTo(kAllTraces, std::ranges::find(order, event.trace) - order.begin());
}

void TimelineRows::reveal(EventRef event) {
  if (lineShowing(event) == nullptr) {
    openRowsAbove(event);
    layOut();
  }
  if (lineShowing(event) == nullptr) {
    choices_.only.reset();
    filter_.clear();
    layOut();
    Q_EMIT filterChanged();
  }
  setCurrent(lineShowing(event));
  if (current() != nullptr)
    Q_EMIT laneWanted(findInLanes(current()->lanes, event.event, traces_->event(event).start).value().lane);
}

}  // namespace warpline
