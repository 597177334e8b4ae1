#include "views/timeline/label_cache.h"

#include <QTextLayout>

#include <algorithm>

#include "timeline/table/event_facts.h"
#include "views/common/qt_text.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr std::size_t kMostLabels = 1500;
constexpr qsizetype kLongestLabel = 100;
constexpr int kHeight = 16;
constexpr std::ptrdiff_t kFewestCharacters = 2;

}  // namespace

LabelCache::Label LabelCache::render(const QString& text, Ink ink) const {
  QTextLayout layout(text, uiFont(-1));
  layout.beginLayout();
  const QTextLine line = layout.createLine();
  layout.endLayout();
  Label label{QImage(QSizeF((line.naturalTextWidth() + 2) * ratio_, kHeight * ratio_).toSize(),
                     QImage::Format_ARGB32_Premultiplied),
              {}};
  for (int i = 1; i <= text.size(); ++i) label.ends.push_back(static_cast<float>(line.cursorToX(i)));
  std::ranges::sort(label.ends);  // Text that runs from right to left ends at its start.
  label.image.setDevicePixelRatio(ratio_);
  label.image.fill(Qt::transparent);
  QPainter painter(&label.image);
  const QRgb solid = ink == Ink::Dark ? themeOf(ThemeId::Dark).field : themeOf(ThemeId::Dark).text;
  painter.setPen(QColor(ink == Ink::Faint ? mix(currentTheme().dimText, currentTheme().canvas, 0.2) : solid));
  line.draw(&painter, {0, std::round(12 - line.ascent())});
  return label;
}

void LabelCache::draw(QPainter& painter, const QRectF& box, TraceId id, const Trace& trace, const Event& event,
                      Ink ink) {
  if (labels_.size() > kMostLabels || ratio_ != painter.device()->devicePixelRatioF()) labels_.clear();
  ratio_ = painter.device()->devicePixelRatioF();
  const auto cached = [&](Key key, auto makeText) -> const Label& {
    const auto found = labels_.find(key);
    return found != labels_.end() ? found->second : labels_.emplace(key, render(makeText(), ink)).first->second;
  };
  const Label& label = cached({id, event.name, isTransfer(trace.kindOf(event.name)) ? event.detail : 0, ink}, [&] {
    const QString text = toQt(labelOf(trace, event));
    return text.size() > kLongestLabel ? text.left(kLongestLabel) + "…" : text;
  });
  if (label.ends.empty()) return;
  const QPointF corner(std::round(box.left() * ratio_) / ratio_,
                       std::round((box.center().y() - kHeight / 2.0 - 0.25) * ratio_) / ratio_);
  if (label.ends.back() <= box.width()) return painter.drawImage(corner, label.image);

  const Label& ellipsis = cached({{}, NameId::None, 0, ink}, [] { return QString("…"); });
  const auto end = std::ranges::upper_bound(label.ends, static_cast<float>(box.width()) - ellipsis.ends.back());
  if (end - label.ends.begin() < kFewestCharacters) return;
  const double width = std::round(*(end - 1) * ratio_);
  painter.drawImage(corner, label.image, QRectF(0, 0, width, label.image.height()));
  painter.drawImage(corner + QPointF(width / ratio_, 0), ellipsis.image);
}

}  // namespace warpline
