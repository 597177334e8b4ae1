#include "views/theme/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>

#include "views/theme/theme.h"

namespace warpline {
namespace {

/// On a square of 16.
QPainterPath outlineOf(Icon icon) {
  QPainterPath path;
  const auto line = [&path](std::initializer_list<QPointF> points) {
    path.addPolygon(QPolygonF(QList<QPointF>(points)));
  };
  switch (icon) {
    case Icon::Open:
      line({{1.5, 13}, {1.5, 3}, {6, 3}, {7.5, 4.8}, {13, 4.8}, {13, 7}});
      line({{1.5, 13}, {3.8, 7}, {15, 7}, {12.7, 13}, {1.5, 13}});
      break;
    case Icon::Record:
      for (const double radius : {6.2, 2.2, 1.4, 0.5}) path.addEllipse({8, 8}, radius, radius);
      break;
    case Icon::Back:
    case Icon::Forward: {
      const double sign = icon == Icon::Back ? -1 : 1;
      line({{8 - 5.5 * sign, 8}, {8 + 5.5 * sign, 8}});
      line({{8 + sign, 3.5}, {8 + 5.5 * sign, 8}, {8 + sign, 12.5}});
      break;
    }
    case Icon::ZoomIn:
      line({{7, 4.8}, {7, 9.2}});
      [[fallthrough]];
    case Icon::ZoomOut:
      path.addEllipse({7, 7}, 5, 5);
      line({{4.8, 7}, {9.2, 7}});
      line({{10.7, 10.7}, {14.5, 14.5}});
      break;
    case Icon::FitAll:
      line({{1.5, 3}, {1.5, 13}});
      line({{14.5, 3}, {14.5, 13}});
      line({{4, 8}, {12, 8}});
      line({{6.2, 5.8}, {4, 8}, {6.2, 10.2}});
      line({{9.8, 5.8}, {12, 8}, {9.8, 10.2}});
      break;
    case Icon::CriticalPath:
      line({{1.5, 12.5}, {5, 12.5}, {5, 3.5}, {10.5, 3.5}, {10.5, 9}, {14.5, 9}});
      break;
    case Icon::Bookmark:
      line({{4, 2}, {12, 2}, {12, 14}, {8, 10.8}, {4, 14}, {4, 2}});
      break;
    case Icon::Share:
      line({{2.5, 9}, {2.5, 14}, {13.5, 14}, {13.5, 9}});
      line({{8, 10.5}, {8, 2}});
      line({{4.8, 5}, {8, 2}, {11.2, 5}});
      break;
    case Icon::Help:
      path.addEllipse({8, 8}, 6.5, 6.5);
      path.addEllipse({8, 11.4}, 0.2, 0.2);
      path.moveTo(6, 6.4);
      path.cubicTo({6, 3.8}, {10, 3.8}, {10, 6.3});
      path.cubicTo({10, 7.7}, {8, 7.6}, {8, 9.2});
      break;
    case Icon::Close:
      line({{4, 4}, {12, 12}});
      line({{12, 4}, {4, 12}});
      break;
  }
  return path;
}

class OutlineEngine final : public QIconEngine {
 public:
  explicit OutlineEngine(Icon icon) : icon_(icon) {}

  [[nodiscard]] QIconEngine* clone() const override { return new OutlineEngine(icon_); }

  void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State /*state*/) override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(box.topLeft());
    painter->scale(box.width() / 16.0, box.height() / 16.0);
    const QColor color(mode == QIcon::Disabled ? currentTheme().neutral : currentTheme().text);
    painter->strokePath(outlineOf(icon_), QPen(color, 1.25, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter->restore();
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }

 private:
  Icon icon_;
};

}  // namespace

QIcon iconOf(Icon icon) { return QIcon(new OutlineEngine(icon)); }

}  // namespace warpline
