#include "views/timeline/timeline_geometry.h"

#include <QFontMetrics>

#include <algorithm>

namespace warpline {
namespace {

constexpr double kLineMargin = 1;

double laneStride(const Line& line) {
  return (line.height - 2 * kLineMargin) / std::max(line.laneOffset(line.lanes.size()), 1.0);
}

}  // namespace

TimelineGeometry::TimelineGeometry(const Session& session, QSize size, int headerWidth, int scroll)
    : viewport_(session.viewport()),
      size_(size.expandedTo({headerWidth + 1, kRulerHeight})),
      headerWidth_(headerWidth),
      scroll_(scroll) {
  const std::span<const Line> lines = session.rows().lines();
  pinned_ = {lines.begin(), std::ranges::partition_point(lines, &Line::isPinned)};
  scrolled_ = lines.subspan(pinned_.size());
  // Pinned lines never take all the room, or there would be no way to the others.
  if (!pinned_.empty())
    pinnedHeight_ = std::min(pinned_.back().bottom(), std::max(size.height() - kRulerHeight, 0) * 2 / 3);
  openFolds_ = session.rows().openFolds();
  for (const Line* fold : openFolds_) {
    const int top = unstuckTopOf(*fold);
    const bool showsItsRows = top - (fold->top - fold->groupTop) < size_.height() - 2 * fold->height;
    if (stuck_ == nullptr && showsItsRows && top + fold->height > size_.height()) stuck_ = fold;
  }
}

int TimelineGeometry::scrollRange() const {
  return scrolled_.empty()
             ? 0
             : std::max(scrolled_.back().bottom() - scrolled_.front().top - (size_.height() - scrolledTop()), 0);
}

int TimelineGeometry::topOf(const Line& line) const {
  return &line == stuck_ ? size_.height() - line.height : unstuckTopOf(line);
}

int TimelineGeometry::unstuckTopOf(const Line& line) const {
  return line.isPinned ? kRulerHeight + line.top : scrolledTop() + line.top - scrolled_.front().top - scroll_;
}

int TimelineGeometry::scrollToShow(const Line& line) const {
  return &line == stuck_ ? scroll_ : scrollToStretch(line, 0, line.height);
}

int TimelineGeometry::scrollToShow(const Line& line, std::uint32_t lane) const {
  const QRect box = laneBox(line, lane).toRect().translated(0, -topOf(line));
  return scrollToStretch(line, box.top() - 2, box.bottom() + 2);
}

int TimelineGeometry::scrollToStretch(const Line& line, int from, int to) const {
  if (line.isPinned) return scroll_;
  const auto fold = std::ranges::find_if(
      openFolds_, [&](const Line* open) { return open->groupTop <= line.top && line.top < open->top; });
  const int above = unstuckTopOf(line) + from - scrolledTop();
  const int below = unstuckTopOf(line) + to + (fold == openFolds_.end() ? 0 : (*fold)->height) - size_.height();
  if (above < 0 && below < 0) return scroll_ + std::max(above, below);
  return above > 0 && below > 0 ? scroll_ + std::min(above, below) : scroll_;
}

QRect TimelineGeometry::clipOf(const Line& line) const {
  const QRect area =
      line.isPinned ? QRect(0, kRulerHeight, size_.width(), pinnedHeight_)
                    : QRect(0, scrolledTop(), size_.width(),
                            (stuck_ == nullptr || stuck_ == &line ? size_.height() : topOf(*stuck_)) - scrolledTop());
  return area & QRect(0, topOf(line), size_.width(), line.height);
}

QRectF TimelineGeometry::laneBox(const Line& line, std::uint32_t lane) const {
  const double stride = laneStride(line);
  const double top = std::round(topOf(line) + kLineMargin + line.laneOffset(lane) * stride);
  const double bottom = std::round(topOf(line) + kLineMargin + line.laneOffset(lane + 1) * stride);
  const double gap = std::min(std::floor((bottom - top) / 4), 1.0);
  return {1.0 * headerWidth_, top, 1.0 * (size_.width() - headerWidth_), std::max(bottom - top - gap, 1.0)};
}

IndexRange TimelineGeometry::visibleLanes(const Line& line) const {
  const QRect clip = clipOf(line);
  if (clip.isEmpty() || line.lanes.size() == 0) return {};
  return {*laneAt(line, clip.top()), *laneAt(line, clip.bottom() + 1) + 1};
}

QRectF TimelineGeometry::eventBox(const Line& line, std::uint32_t lane, TimeRange span) const {
  const auto cut = [this](Time time) { return std::clamp(xOf(time), headerWidth_ - 20.0, size_.width() + 20.0); };
  const QRectF strip = laneBox(line, lane);
  return {cut(span.start), strip.top(), std::max(cut(span.end) - cut(span.start), 1.0), strip.height()};
}

std::vector<const Line*> TimelineGeometry::visibleLines() const {
  std::vector<const Line*> visible;
  for (const Line& line : pinned_) {
    if (line.top < pinnedHeight_) visible.push_back(&line);
  }
  auto line = std::ranges::partition_point(
      scrolled_, [this](const Line& l) { return unstuckTopOf(l) + l.height <= scrolledTop(); });
  for (; line != scrolled_.end() && &*line != stuck_ && topOf(*line) < size_.height(); ++line)
    visible.push_back(&*line);
  if (stuck_ != nullptr) visible.push_back(stuck_);
  return visible;
}

const Line* TimelineGeometry::lineAt(int y) const {
  for (const Line* line : visibleLines()) {
    if (clipOf(*line).contains(0, y)) return line;
  }
  return nullptr;
}

std::optional<std::uint32_t> TimelineGeometry::laneAt(const Line& line, double y) const {
  if (line.lanes.size() == 0) return std::nullopt;
  return static_cast<std::uint32_t>(
      std::clamp(line.laneAtOffset((y - topOf(line) - kLineMargin) / laneStride(line)), 0.0, line.lanes.size() - 1.0));
}

std::vector<TimelineGeometry::Link> TimelineGeometry::linksOf(const Line& line) const {
  std::vector<Link> links;
  const auto add = [&](const QString& text, std::optional<Unfolding> unfolding) {
    const int left = links.empty() ? headerWidth_ + 4 : links.back().box.right() + 6;
    links.push_back(
        {text, {left, topOf(line), QFontMetrics(uiFont()).horizontalAdvance(text) + 12, line.height}, unfolding});
  };
  if (line.key.role == LineRole::HiddenRows) add("Show hidden rows", std::nullopt);
  if (line.key.role != LineRole::Fold) return links;
  if (line.folded > 0) add("Show more", Unfolding::More);
  if (line.folded > 0) add("Show all", Unfolding::All);
  if (line.unfolded > line.unfoldedAtFirst) add("Show less", Unfolding::Less);
  return links;
}

}  // namespace warpline
