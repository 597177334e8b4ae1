#pragma once

#include <QRectF>

#include <optional>
#include <vector>

#include "views/session/session.h"

namespace warpline {

/// Where the lines are on the screen, in the logical pixels of the timeline's viewport. A value, made for each use.
class TimelineGeometry {
 public:
  static constexpr int kRulerHeight = 24;
  static constexpr int kIndent = 14;

  TimelineGeometry(const Session& session, QSize size, int headerWidth, int scroll);

  [[nodiscard]] QSize size() const { return size_; }
  [[nodiscard]] int headerWidth() const { return headerWidth_; }
  /// Pinned lines stay between the ruler and this.
  [[nodiscard]] int scrolledTop() const { return kRulerHeight + pinnedHeight_; }
  [[nodiscard]] int scrollRange() const;
  /// The least change of the scroll position that shows the line.
  [[nodiscard]] int scrollToShow(const Line& line) const;
  [[nodiscard]] int scrollToShow(const Line& line, std::uint32_t lane) const;

  [[nodiscard]] double xOf(Time time) const { return headerWidth_ + viewport_.xOf(time); }
  [[nodiscard]] Time timeAt(double x) const { return viewport_.timeAt(x - headerWidth_); }
  [[nodiscard]] int topOf(const Line& line) const;
  /// The part of the screen that the line may draw on.
  [[nodiscard]] QRect clipOf(const Line& line) const;
  /// A lane's strip, across the time area.
  [[nodiscard]] QRectF laneBox(const Line& line, std::uint32_t lane) const;
  /// Those of a line's lanes that are on the screen.
  [[nodiscard]] IndexRange visibleLanes(const Line& line) const;
  /// At least a pixel wide, and cut a little outside the screen.
  [[nodiscard]] QRectF eventBox(const Line& line, std::uint32_t lane, TimeRange span) const;
  [[nodiscard]] static int titleLeft(const Line& line) { return 22 + kIndent * line.depth; }

  /// O(log lines) and the lines returned.
  [[nodiscard]] std::vector<const Line*> visibleLines() const;
  [[nodiscard]] const Line* lineAt(int y) const;
  [[nodiscard]] std::optional<std::uint32_t> laneAt(const Line& line, double y) const;

  struct Link {
    QString text;
    QRect box;
    std::optional<Unfolding> unfolding;
  };
  /// "Show more" and its like, on a line that stands for others.
  [[nodiscard]] std::vector<Link> linksOf(const Line& line) const;

 private:
  [[nodiscard]] int unstuckTopOf(const Line& line) const;
  /// For a stretch of `line`, in pixels from its top.
  [[nodiscard]] int scrollToStretch(const Line& line, int from, int to) const;

  std::span<const Line> pinned_;
  std::span<const Line> scrolled_;
  Viewport viewport_;
  QSize size_;
  int headerWidth_;
  int scroll_;
  int pinnedHeight_ = 0;
  std::span<const Line* const> openFolds_;
  /// A fold whose rows run past the bottom stays there, so that Show less is always in reach.
  const Line* stuck_ = nullptr;
};

}  // namespace warpline
