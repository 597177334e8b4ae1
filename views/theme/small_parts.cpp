#include "views/theme/small_parts.h"

#include <QEvent>

#include "views/common/qt_text.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

/// Qt gives links their color when the text is set, so a new theme needs it set again.
class LinkLabel final : public QLabel {
 public:
  using QLabel::QLabel;

 protected:
  void changeEvent(QEvent* event) override {
    QLabel::changeEvent(event);
    if (event->type() != QEvent::PaletteChange && event->type() != QEvent::StyleChange) return;
    const QString markup = text();
    clear();
    setText(markup);
  }
};

class Divider final : public QWidget {
 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).fillRect(0, height() / 2, width(), 1, QColor(currentTheme().border));
  }
};

}  // namespace

void setTone(QLabel* label, Tone tone) {
  // Roles, not colors, so that a label follows a change of theme.
  const QPalette::ColorRole other = tone == Tone::Dim ? QPalette::PlaceholderText : QPalette::BrightText;
  label->setForegroundRole(tone == Tone::Normal ? QPalette::WindowText : other);
}

QLabel* makeLabel(const QString& text, Tone tone) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  setTone(label, tone);
  return label;
}

QLabel* makeParagraph(const QString& text, Tone tone) {
  QLabel* label = makeLabel(text, tone);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

QLabel* makeHeading(const QString& text) {
  QLabel* label = makeLabel(text);
  label->setFont(uiFont(0, QFont::DemiBold));
  return label;
}

QLabel* makeLinkLabel(const QString& markup) {
  auto* label = new LinkLabel(markup);
  label->setTextFormat(Qt::RichText);
  label->setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
  label->setFocusPolicy(Qt::TabFocus);
  return label;
}

QString linkMarkup(const QString& target, const QString& plainText) {
  return "<a style='text-decoration:none' href=\"" + target.toHtmlEscaped() + "\">" + plainText.toHtmlEscaped() +
         "</a>";
}

ElidedLabel::ElidedLabel(Tone tone) {
  setTone(this, tone);
  setTextFormat(Qt::PlainText);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::setFullText(const QString& text, bool isLink) {
  text_ = text;
  isLink_ = isLink;
  clear();
  setTextFormat(isLink ? Qt::RichText : Qt::PlainText);
  setTextInteractionFlags(isLink ? Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard : Qt::NoTextInteraction);
  setFocusPolicy(isLink ? Qt::TabFocus : Qt::NoFocus);
  elide();
}

void ElidedLabel::resizeEvent(QResizeEvent* event) {
  QLabel::resizeEvent(event);
  elide();
}

void ElidedLabel::elide() {
  constexpr qsizetype kMoreThanFits = 400;
  const QString shown =
      fontMetrics().elidedText(text_.left(kMoreThanFits).simplified(), Qt::ElideRight, contentsRect().width() - 2);
  setText(isLink_ ? linkMarkup("link", shown) : shown);
  setToolTip(plainTip(shown == text_ ? help_ : text_));
}

QWidget* makeDivider() {
  auto* divider = new Divider;
  divider->setFixedHeight(11);
  return divider;
}

void drawRounded(QPainter& painter, const QRectF& box, QRgb color, double radius) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(color));
  painter.drawRoundedRect(box, radius, radius);
  painter.restore();
}

void drawExpander(QPainter& painter, QPointF center, bool isOpen, QRgb color) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(center);
  if (isOpen) painter.rotate(90);
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(color));
  painter.drawPolygon(QPolygonF({{-2, -3.5}, {3, 0}, {-2, 3.5}}));
  painter.restore();
}

}  // namespace warpline
