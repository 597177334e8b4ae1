#include "views/panel/hot_source_pane.h"

#include <QFontDatabase>
#include <QHeaderView>
#include <QPainter>
#include <QPushButton>
#include <QShortcut>
#include <QStyledItemDelegate>
#include <QVBoxLayout>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/theme/small_parts.h"
#include "views/theme/theme.h"

namespace warpline {
namespace {

enum HotColumn : std::uint8_t { kLineNumber, kShareBar, kLineText };

/// Draws a bar as long as an item's share, behind its text.
class ShareBarDelegate final : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    constexpr double kTextWidth = 46;
    QStyledItemDelegate::paint(painter, option, index);
    const double share = index.data(Qt::UserRole).toDouble();
    if (share <= 0) return;
    const QRectF room = QRectF(option.rect).adjusted(kTextWidth, 4, -6, -4);
    drawRounded(*painter, {room.topLeft(), QSizeF(std::max(room.width() * share, 1.5), room.height())},
                currentTheme().caution, 2);
  }
};

}  // namespace

HotSourcePane::HotSourcePane(Session& session, SourceSection& files, const MeasuredKernel& kernel, const QString& title)
    : files_(files),
      traces_(session.request().traces),
      kernel_(kernel),
      file_(new QComboBox),
      note_(makeLinkLabel()),
      lines_(new QTreeWidget),
      reading_(session.background()) {
  for (const HotLine& line : kernel.samples->lines) {
    const QString file = toQt(line.place.file);
    if (line.place.line > 0 && file_->findData(file) < 0) file_->addItem(file.section('/', -1), file);
  }
  file_->setAccessibleName("File");
  note_->setObjectName("hot-source-note");
  note_->setWordWrap(true);
  setTone(note_, Tone::Caution);
  lines_->setObjectName("hot-source");
  lines_->setAccessibleName("Source with samples");
  lines_->setHeaderLabels({"Line", "Of the kernel", "Source, and why it takes time"});
  lines_->setRootIsDecorated(false);
  lines_->setUniformRowHeights(true);
  lines_->setAllColumnsShowFocus(true);
  lines_->setItemDelegateForColumn(kShareBar, new ShareBarDelegate(this));
  lines_->setColumnWidth(kLineNumber, 52);
  lines_->setColumnWidth(kShareBar, 130);
  auto* open = new QPushButton("Open in editor");
  open->setToolTip("Open the current line in your editor (E)");
  open->setAutoDefault(false);
  auto* heading = new ElidedLabel;
  heading->setFullText(title);
  heading->setFont(uiFont(1, QFont::DemiBold));

  auto* top = new QHBoxLayout;
  top->addWidget(heading, 1);
  top->addWidget(file_);
  top->addWidget(open);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addLayout(top);
  column->addWidget(note_);
  column->addWidget(lines_, 1);
  setFocusProxy(lines_);

  auto* key = new QShortcut(Qt::Key_E, this);
  key->setContext(Qt::WidgetWithChildrenShortcut);
  connect(key, &QShortcut::activated, this, &HotSourcePane::openInEditor);
  connect(open, &QPushButton::clicked, this, &HotSourcePane::openInEditor);
  connect(lines_, &QTreeWidget::itemActivated, this, &HotSourcePane::openInEditor);
  connect(&files, &SourceSection::filesChanged, this, &HotSourcePane::readFile);
  connect(file_, &QComboBox::activated, this, [this] {
    const std::string file = file_->currentData().toString().toStdString();
    goTo(std::ranges::find(kernel_.samples->lines, file, [](const HotLine& line) { return line.place.file; })->place);
  });
  connect(
      note_, &QLabel::linkActivated, this,
      [this](const QString& link) {
        link == "allow" ? files_.allow(excerpt_.path) : files_.askForFile(file_->currentData().toString());
      },
      Qt::QueuedConnection);
  goTo(kernel.samples->hottestPlace());
}

void HotSourcePane::goTo(const StackFrame& place) {
  file_->setCurrentIndex(file_->findData(toQt(place.file)));
  wantedLine_ = place.line;
  readFile();
}

void HotSourcePane::readFile() {
  constexpr int kLinesAround = 3000;
  reading_.start([folders = files_.folders(), allowed = files_.allowedFiles(), file = file_->currentData().toString(),
                  trace = fromPath(traces_->path(kernel_.trace)), line = wantedLine_](
                     const Job& /*job*/) { return folders.read(file, trace, allowed, line, kLinesAround); },
                 [this](Excerpt excerpt) {
                   excerpt_ = std::move(excerpt);
                   showLines();
                 });
}

void HotSourcePane::showLines() {
  // A smaller share is a few samples, and its reasons would only crowd the source.
  constexpr double kLeastPercent = 0.5;
  constexpr double kLeastExplained = 3;
  const QString file = file_->currentData().toString();
  note_->setText(fileNoteOf(excerpt_, file, (*traces_)[kernel_.trace]));
  note_->setVisible(!note_->text().isEmpty());
  // Without the file, the lines that have samples are still listed.
  std::map<int, std::pair<QString, const HotLine*>> rows;
  for (int i = 0; i < excerpt_.lines.size(); ++i) rows[excerpt_.firstLine + i].first = excerpt_.lines[i];
  for (const HotLine& line : kernel_.samples->lines) {
    if (toQt(line.place.file) == file && (line.percent >= kLeastPercent || line.place.line == wantedLine_))
      rows[line.place.line].second = &line;
  }
  QFont code = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  code.setPixelSize(uiFont().pixelSize());
  lines_->clear();
  QTreeWidgetItem* wanted = nullptr;
  for (const auto& [number, row] : rows) {
    const auto& [text, hot] = row;
    auto* item = new QTreeWidgetItem(lines_, {QString::number(number), "", text});
    item->setData(kLineNumber, Qt::UserRole, number);
    item->setForeground(kLineNumber, QColor(currentTheme().dimText));
    item->setFont(kLineText, code);
    if (number == wantedLine_) wanted = item;
    if (hot == nullptr) continue;
    const QString reasons = toQt(hot->describeReasons());
    item->setText(kShareBar, toQt(formatPercent(std::round(hot->percent))));
    item->setData(kShareBar, Qt::UserRole, hot->percent / 100);
    item->setToolTip(kShareBar, plainTip(reasons));
    if (hot->percent < kLeastExplained) continue;
    auto* why = new QTreeWidgetItem(lines_, {"", "", "↳ " + reasons});
    why->setData(kLineNumber, Qt::UserRole, number);
    why->setForeground(kLineText, QColor(currentTheme().caution));
    why->setToolTip(kLineText, plainTip(reasons));
  }
  lines_->setCurrentItem(wanted);
  lines_->scrollToItem(wanted, QAbstractItemView::PositionAtCenter);
}

void HotSourcePane::openInEditor() {
  if (excerpt_.path.isEmpty()) return files_.askForFile(file_->currentData().toString());
  const QTreeWidgetItem* item = lines_->currentItem();
  Q_EMIT files_.editorWanted(excerpt_.path,
                             item == nullptr ? wantedLine_ : item->data(kLineNumber, Qt::UserRole).toInt());
}

}  // namespace warpline
