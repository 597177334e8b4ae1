#include "views/panel/fold_section.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QPainter>

#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr QLatin1String kFoldSetting("sections/", 9);

class FoldHeading final : public QAbstractButton {
 public:
  FoldHeading() {
    setCheckable(true);
    setFocusPolicy(Qt::TabFocus);
    setCursor(Qt::PointingHandCursor);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  }
  [[nodiscard]] QSize sizeHint() const override { return {60, 24}; }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    constexpr int kIndent = 13;
    const Theme& theme = currentTheme();
    QPainter painter(this);
    drawExpander(painter, {4, height() / 2.0}, isChecked(), theme.dimText);
    painter.setFont(uiFont(0, QFont::DemiBold));
    painter.setPen(QColor(hasFocus() ? theme.accent : theme.text));
    painter.drawText(rect().adjusted(kIndent, 0, 0, 0), Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(text(), Qt::ElideRight, width() - kIndent));
  }
};

}  // namespace

FoldSection::FoldSection(const QString& key, const QString& title, const QString& help,
                         std::initializer_list<QWidget*> widgets)
    : heading_(new FoldHeading), line_(new QHBoxLayout), body_(new QWidget), key_(key) {
  heading_->setObjectName("fold-" + key);
  heading_->setText(title);
  heading_->setToolTip(plainTip(help));
  line_->addWidget(heading_, 1);
  for (QWidget* owner : std::initializer_list<QWidget*>{this, body_}) {
    auto* column = new QVBoxLayout(owner);
    column->setContentsMargins({});
    column->setSpacing(owner == body_ ? 4 : 0);
  }
  layout()->addWidget(makeDivider());
  static_cast<QVBoxLayout*>(layout())->addLayout(line_);
  layout()->addWidget(body_);
  add(widgets);
  connect(heading_, &QAbstractButton::clicked, this, [this](bool opens) {
    choices_[key_] = opens;
    if (!changed_.contains(key_)) changed_ << key_;
    showState();
  });
  showState();
}

void FoldSection::add(std::initializer_list<QWidget*> widgets) {
  for (QWidget* widget : widgets) body_->layout()->addWidget(widget);
}

void FoldSection::addToHeading(QWidget* widget) { line_->addWidget(widget); }

void FoldSection::setTitle(const QString& title) { heading_->setText(title); }

void FoldSection::setKey(const QString& key, bool startsOpen) {
  key_ = key;
  startsOpen_ = startsOpen;
  showState();
}

void FoldSection::showState() {
  heading_->setChecked(isOpen());
  body_->setVisible(isOpen());
}

void FoldSection::save(QSettings& settings) const {
  for (const QString& key : changed_) settings.setValue(kFoldSetting + key, choices_[key]);
}

void FoldSection::restore(const QSettings& settings) {
  for (const QString& key : settings.allKeys()) {
    if (key.startsWith(kFoldSetting)) choices_[key.mid(kFoldSetting.size())] = settings.value(key).toBool();
  }
  showState();
}

}  // namespace warpline
