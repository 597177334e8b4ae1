#include "views/flame/flame_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kFlameRow = 19;

}  // namespace

FlameView::FlameView(Session& session) : session_(session) {
  setAccessibleName("Flame graph");
  setMouseTracking(true);
  connect(&session, &Session::colorsChanged, this, qOverload<>(&QWidget::update));
}

void FlameView::setNodes(std::vector<FlameNode> nodes) {
  nodes_ = std::move(nodes);
  widened_ = 0;
  setMinimumHeight(nodes_.empty() ? 0
                                  : kFlameRow * (std::ranges::max_element(nodes_, {}, &FlameNode::depth)->depth + 1));
  update();
}

QRectF FlameView::boxOf(const FlameNode& node) const {
  const FlameNode& widened = nodes_[widened_];
  const auto xOf = [&](Duration time) {
    return std::clamp(percentOf(time - widened.offset, widened.total) / 100, 0.0, 1.0) * width();
  };
  return {QPointF(xOf(node.offset), node.depth * kFlameRow),
          QPointF(xOf(addSaturating(node.offset, node.total)), (node.depth + 1) * kFlameRow)};
}

const FlameNode* FlameView::nodeAt(QPointF point) const {
  const auto found = std::ranges::find_if(nodes_, [&](const FlameNode& node) { return boxOf(node).contains(point); });
  return found == nodes_.end() ? nullptr : &*found;
}

QRgb FlameView::colorOfNode(const FlameNode& node) const {
  const Theme& theme = currentTheme();
  if (node.depth == 0) return theme.border;
  return node.isModule ? mix(theme.canvas, theme.accent, 0.45) : session_.colors().ofName(node.example);
}

void FlameView::paintEvent(QPaintEvent* event) {
  QPainter painter(this);
  painter.setFont(uiFont(-1));
  for (const FlameNode& node : nodes_) {
    const QRectF box = boxOf(node);
    if (box.width() < 0.7 || !box.intersects(event->rect())) continue;
    const QRgb color = colorOfNode(node);
    painter.fillRect(box.adjusted(0, 0, box.width() > 3 ? -1 : 0, -1), QColor(color));
    if (box.width() < 26) continue;
    painter.setPen(takesDarkText(color) ? Qt::black : Qt::white);
    const QRectF room = box.adjusted(4, 0, -3, -1);
    painter.drawText(room, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(toQt(oneLine(node.name, 200) + "  " + formatDuration(node.total)),
                                                      Qt::ElideRight, static_cast<int>(room.width())));
  }
}

void FlameView::mouseMoveEvent(QMouseEvent* event) {
  const FlameNode* node = nodeAt(event->position());
  const std::string text = node == nullptr ? ""
                                           : oneLine(node->name, 300) + "\n" + formatDuration(node->total) + ", " +
                                                 formatPercent(percentOf(node->total, nodes_[0].total)) + " of all";
  QToolTip::showText(event->globalPosition().toPoint(), plainTip(toQt(text)), this, rect());
}

void FlameView::mousePressEvent(QMouseEvent* event) {
  if (const FlameNode* node = nodeAt(event->position()); node != nullptr && node->depth > 0)
    goToEvent(session_, node->example, Zoom::Keep);
}

void FlameView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const FlameNode* node = nodeAt(event->position())) widened_ = static_cast<std::size_t>(node - nodes_.data());
  update();
}

}  // namespace warpline
