#pragma once

#include <QLabel>
#include <QPainter>

namespace warpline {

enum class Tone : std::uint8_t { Normal, Dim, Caution };

/// A label that never reads its text as markup, in the window's text, dim or caution color.
[[nodiscard]] QLabel* makeLabel(const QString& text = {}, Tone tone = Tone::Normal);
/// The same, wrapping and selectable.
[[nodiscard]] QLabel* makeParagraph(const QString& text = {}, Tone tone = Tone::Normal);
[[nodiscard]] QLabel* makeHeading(const QString& text);
/// A label of markup whose links can be reached by keyboard.
[[nodiscard]] QLabel* makeLinkLabel(const QString& markup = {});
[[nodiscard]] QString linkMarkup(const QString& target, const QString& plainText);
void setTone(QLabel* label, Tone tone);

/// One line that shortens itself to fit, and then shows the whole in a tooltip.
class ElidedLabel final : public QLabel {
 public:
  explicit ElidedLabel(Tone tone = Tone::Normal);
  /// As a link, it sends linkActivated.
  void setFullText(const QString& text, bool isLink = false);
  /// The tooltip while all the text fits. Set it before the text.
  void setHelp(const QString& help) { help_ = help; }

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void elide();

  QString text_;
  QString help_;
  bool isLink_ = false;
};

/// A thin line between sections.
[[nodiscard]] QWidget* makeDivider();

void drawRounded(QPainter& painter, const QRectF& box, QRgb color, double radius = 2.5);
/// The triangle of a row that can be opened.
void drawExpander(QPainter& painter, QPointF center, bool isOpen, QRgb color);

}  // namespace warpline
