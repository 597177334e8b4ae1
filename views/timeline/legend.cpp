#include "views/timeline/legend.h"

#include <QPainter>

#include "timeline/base/text.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"

namespace warpline {

Legend::Legend(const Session& session) : session_(session) {
  setObjectName("legend");
  setAccessibleName("Legend");
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  setMinimumHeight(20);
  connect(&session, &Session::colorsChanged, this, [this] {
    QStringList labels;
    for (const LegendEntry& entry : session_.colors().legend()) labels << toQt(oneLine(entry.label, 80));
    setAccessibleDescription(labels.join(", "));
    update();
  });
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
  constexpr std::size_t kLongestLabel = 22;
  constexpr int kSwatch = 14;
  QPainter painter(this);
  painter.setFont(uiFont(-1));
  painter.setPen(QColor(currentTheme().dimText));
  int x = 8;
  for (const LegendEntry& entry : session_.colors().legend()) {
    const QString label = toQt(oneLine(entry.label, kLongestLabel));
    const int length = painter.fontMetrics().horizontalAdvance(label);
    if (x + kSwatch + length > width()) break;
    drawRounded(painter, {1.0 * x, height() / 2.0 - 4.5, 9, 9}, entry.color);
    painter.drawText(QRect(x + kSwatch, 0, length + 2, height()), Qt::AlignVCenter, label);
    x += kSwatch + length + 12;
  }
}

}  // namespace warpline
