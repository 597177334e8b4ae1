#pragma once

#include <QWidget>

#include "timeline/analysis/flame/flame_graph.h"
#include "views/session/session.h"

namespace warpline {

/// Draws a flame graph with its root on top. A click selects an example of a node, and a double click widens the node.
class FlameView final : public QWidget {
 public:
  explicit FlameView(Session& session);

  /// Their events must be of the session's traces.
  void setNodes(std::vector<FlameNode> nodes);
  [[nodiscard]] const std::vector<FlameNode>& nodes() const { return nodes_; }
  [[nodiscard]] QRectF boxOf(const FlameNode& node) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  /// Null if there is none.
  [[nodiscard]] const FlameNode* nodeAt(QPointF point) const;
  [[nodiscard]] QRgb colorOfNode(const FlameNode& node) const;

  Session& session_;
  std::vector<FlameNode> nodes_;
  /// The node that has all the width.
  std::size_t widened_ = 0;
};

}  // namespace warpline
