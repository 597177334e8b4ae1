#pragma once

#include <QImage>

#include <bitset>
#include <map>

#include "views/timeline/idle_pictures.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/ruler.h"
#include "views/timeline/timeline_geometry.h"

namespace warpline {

/// Paints all of the timeline that does not change with the pointer or the selection: ruler, headers and lanes.
/// Only visible lines are asked.
class FramePainter {
 public:
  explicit FramePainter(const Session& session) : session_(session), lanes_(session), idle_(session) {}

  void paint(QImage& image, const TimelineGeometry& geometry);
  [[nodiscard]] LanePainter& lanes() { return lanes_; }
  [[nodiscard]] const IdlePictures& idle() const { return idle_; }

 private:
  [[nodiscard]] std::vector<LanePainter::Fill> backgroundOf(const TimelineGeometry& geometry, const Ruler& ruler) const;
  [[nodiscard]] std::vector<LanePainter::Placed> lanesOf(const TimelineGeometry& geometry) const;
  void paintHeader(QPainter& painter, const TimelineGeometry& geometry, const Line& line, bool hasLegend) const;
  void paintIdle(QImage& image, QPainter& painter, const TimelineGeometry& geometry, const Line& line);
  void paintIdleLegend(QPainter& painter, QRect box) const;
  void paintCounter(QImage& image, const TimelineGeometry& geometry, const Line& line);
  /// A GPU or a process that shows no events itself.
  [[nodiscard]] bool isHeading(const Line& line) const;
  [[nodiscard]] bool isNested(const Line& line) const;
  [[nodiscard]] std::optional<RowKind> kindOf(const Line& line) const;

  const Session& session_;
  LanePainter lanes_;
  IdlePictures idle_;
  Strip strip_;
  /// The causes that the idle rows show in this frame.
  std::bitset<kIdleCauses.size()> seenCauses_;
};

}  // namespace warpline
