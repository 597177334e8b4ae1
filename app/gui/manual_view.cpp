#include "app/gui/manual_view.h"

#include <QAbstractTextDocumentLayout>
#include <QDesktopServices>
#include <QFile>
#include <QFontDatabase>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

#include <algorithm>
#include <utility>

#include "views/theme/theme.h"

namespace warpline {
namespace {

constexpr int kPageMargin = 26;

/// As GitHub makes it.
QString anchorOfHeading(const QString& heading) {
  return heading.toLower().remove(QRegularExpression(R"([^\w\- ])")).replace(' ', '-');
}

template <typename Visit>
void forEachFragment(QTextDocument& document, Visit visit) {
  // A change of format joins and splits fragments, so they are listed first.
  std::vector<std::pair<QTextCursor, QTextCharFormat>> fragments;
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    for (auto part = block.begin(); !part.atEnd(); ++part) {
      QTextCursor cursor(&document);
      cursor.setPosition(part.fragment().position());
      cursor.setPosition(part.fragment().position() + part.fragment().length(), QTextCursor::KeepAnchor);
      fragments.emplace_back(cursor, part.fragment().charFormat());
    }
  }
  QTextCursor edit(&document);
  edit.beginEditBlock();
  for (auto& [cursor, format] : fragments) visit(cursor, format);
  edit.endEditBlock();
}

bool isCodeBlock(const QTextBlock& block) { return block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage); }

void styleBlock(const QTextBlock& block) {
  QTextCursor cursor(block);
  QTextBlockFormat format = block.blockFormat();
  if (cursor.currentTable() != nullptr) return;
  if (isCodeBlock(block)) {
    format.setBackground(QColor(currentTheme().panel));
    format.setNonBreakableLines(false);
    format.setTopMargin(isCodeBlock(block.previous()) ? 0 : 8);
    format.setBottomMargin(isCodeBlock(block.next()) ? 0 : 10);
  } else {
    const bool isPicture = block.text().contains(QChar::ObjectReplacementCharacter);
    format.setTopMargin(format.headingLevel() > 1 ? 22 : 4);
    format.setBottomMargin(block.textList() != nullptr ? 4 : 8);
    format.setLineHeight(isPicture ? 100 : 118, QTextBlockFormat::ProportionalHeight);
  }
  cursor.setBlockFormat(format);
}

}  // namespace

ManualView::ManualView() {
  setObjectName("manual-text");
  setAccessibleName("Manual");
  setFrameShape(QFrame::NoFrame);
  setOpenLinks(false);
  setFont(uiFont(1));
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
    const QUrl url = page_.resolved(link);
    if (url.isLocalFile()) return openPage(url);
    QDesktopServices::openUrl(url);
  });
}

void ManualView::openPage(const QUrl& url) {
  if (!page_.isEmpty()) history_.push_back({page_, verticalScrollBar()->value()});
  load(url.adjusted(QUrl::RemoveFragment));
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    if (block.blockFormat().headingLevel() == 0 || anchorOfHeading(block.text()) != url.fragment()) continue;
    setTextCursor(QTextCursor(block));
    return verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(block).top()) - 8);
  }
}

void ManualView::goBack() {
  if (history_.empty()) return;
  load(history_.back().page);
  verticalScrollBar()->setValue(history_.back().scroll);
  history_.pop_back();
}

void ManualView::findNext(const QString& text) {
  if (find(text)) return;
  moveCursor(QTextCursor::Start);
  find(text);
}

void ManualView::load(const QUrl& page) {
  page_ = page;
  if (QFile file(page.toLocalFile()); file.open(QFile::ReadOnly)) {
    const QString text = QString::fromUtf8(file.readAll());
    page.path().endsWith(".md") ? setMarkdown(text) : setPlainText(text);
  } else {
    setPlainText("The manual's page " + file.fileName() + " cannot be read: " + file.errorString() + ".");
  }
  styleText();
  fitPictures();
  // Finishes the layout, which the scroll bar's range waits for.
  verticalScrollBar()->setMaximum(std::max(qRound(document()->size().height()) - viewport()->height(), 0));
  verticalScrollBar()->setValue(0);
  Q_EMIT pageShown(page);
}

void ManualView::styleText() {
  document()->setDocumentMargin(kPageMargin);
  document()->setIndentWidth(22);
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) styleBlock(block);
  for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (table == nullptr) continue;
    QTextTableFormat format = table->format();
    format.setBorderCollapse(true);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorder(1);
    format.setBorderBrush(QColor(currentTheme().border));
    format.setCellPadding(5);
    format.setTopMargin(6);
    format.setBottomMargin(12);
    table->setFormat(format);
  }
  const QString code = QFontDatabase::systemFont(QFontDatabase::FixedFont).family();
  forEachFragment(*document(), [&](QTextCursor& cursor, QTextCharFormat& format) {
    if (format.isAnchor()) format.setForeground(QColor(currentTheme().accent));
    if (isCodeBlock(cursor.block()) || format.fontFixedPitch() || format.fontFamilies().toStringList().contains(code)) {
      format.setFontFamilies({code});
      format.clearProperty(QTextFormat::FontPointSize);
      format.setProperty(QTextFormat::FontPixelSize, uiFont(-1).pixelSize());
    }
    cursor.setCharFormat(format);
  });
}

void ManualView::fitPictures() {
  forEachFragment(*document(), [this](QTextCursor& cursor, QTextCharFormat& format) {
    if (!format.isImageFormat()) return;
    QTextImageFormat picture = format.toImageFormat();
    const QUrl name(picture.name());
    const QImage whole(page_.resolved(name).toLocalFile());
    const int width = std::clamp(viewport()->width() - 2 * kPageMargin - 2, 1, std::max(whole.width(), 1));
    if (whole.isNull() || picture.width() == width) return;
    // The text's own scaling skips pixels.
    QImage fitted = whole.scaledToWidth(qRound(width * devicePixelRatioF()), Qt::SmoothTransformation);
    fitted.setDevicePixelRatio(devicePixelRatioF());
    document()->addResource(QTextDocument::ImageResource, name, fitted);
    picture.setWidth(width);
    cursor.setCharFormat(picture);
  });
}

QVariant ManualView::loadResource(int /*type*/, const QUrl& name) { return QImage(page_.resolved(name).toLocalFile()); }

void ManualView::resizeEvent(QResizeEvent* event) {
  QTextBrowser::resizeEvent(event);
  fitPictures();
}

}  // namespace warpline
