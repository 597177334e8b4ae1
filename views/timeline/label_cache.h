#pragma once

#include <QImage>
#include <QPainter>

#include <map>
#include <vector>

#include "timeline/model/trace.h"

namespace warpline {

/// Events' labels as small images. Laying out text anew would take most of a frame.
class LabelCache {
 public:
  enum class Ink : std::uint8_t { Dark, Light, Faint };

  void clear() { labels_.clear(); }

  /// Draws as many whole characters as fit in `box`, and an ellipsis if that is not all.
  void draw(QPainter& painter, const QRectF& box, TraceId id, const Trace& trace, const Event& event, Ink ink);

 private:
  struct Label {
    QImage image;
    /// Where each character ends, in logical pixels.
    std::vector<float> ends;
  };
  struct Key {
    TraceId trace;
    NameId name;
    std::uint32_t transfer;
    Ink ink;

    auto operator<=>(const Key&) const = default;
  };

  [[nodiscard]] Label render(const QString& text, Ink ink) const;

  std::map<Key, Label> labels_;
  double ratio_ = 1;
};

}  // namespace warpline
