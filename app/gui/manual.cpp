#include "app/gui/manual.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDialog>
#include <QDockWidget>
#include <QFile>
#include <QListWidget>
#include <QRegularExpression>
#include <QShortcut>
#include <QToolButton>

#include <array>

#include "app/gui/main_window.h"
#include "app/gui/manual_view.h"
#include "timeline/platform/folders.h"
#include "views/common/qt_text.h"
#include "views/theme/icons.h"

namespace warpline {
namespace {

/// By the id of a tab. One that is not listed has the page named after it, or else that of the tables.
constexpr auto kTabPages =
    std::to_array<std::pair<std::string_view, const char*>>({{kFindingsTab, "window.md#the-verdict-and-the-findings"},
                                                             {"ranks", "comparing.md#many-ranks"},
                                                             {kPathTab, "diagnosis.md#the-critical-path"},
                                                             {"steps", "diagnosis.md#steps"},
                                                             {kWhatIfTab, "diagnosis.md#predictions"},
                                                             {kCompareTab, "comparing.md"},
                                                             {"lines", "source.md"},
                                                             {kSnapshotTab, "memory.md"},
                                                             {"flame", "operators.md#groups"},
                                                             {"bookmarks", "sharing.md"},
                                                             {kDiagnosticsTab, "formats.md#damaged-files"}});

QString pageOfTab(std::string_view id) {
  for (const auto& [tab, page] : kTabPages) {
    if (tab == id) return page;
  }
  const QString own = toQt(id) + ".md";
  return QFile::exists(fromPath(manualFolder() / "docs" / toPath(own))) ? own : "window.md#tables";
}

class ManualWindow final : public QDialog {
 public:
  explicit ManualWindow(QWidget* parent) : QDialog(parent), pages_(new QListWidget), view_(new ManualView) {
    setObjectName("manual");
    setWindowTitle("Warpline's manual");
    setAttribute(Qt::WA_DeleteOnClose);
    listPages();
    auto* back = new QToolButton;
    back->setObjectName("manual-back");
    back->setIcon(iconOf(Icon::Back));
    back->setText("Back");
    back->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    back->setShortcut(QKeySequence::Back);
    auto* find = new QLineEdit;
    find->setObjectName("manual-find");
    find->setPlaceholderText("Find on this page");
    find->setFixedWidth(pages_->maximumWidth());
    auto* side = new QVBoxLayout;
    side->setContentsMargins(8, 8, 0, 8);
    side->addWidget(back);
    side->addWidget(find);
    side->addWidget(pages_);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(side);
    layout->addWidget(view_, 1);
    connect(back, &QToolButton::clicked, view_, &ManualView::goBack);
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, find, qOverload<>(&QWidget::setFocus));
    connect(find, &QLineEdit::returnPressed, view_, [this, find] { view_->findNext(find->text()); });
    connect(pages_, &QListWidget::currentRowChanged, this, [this](int row) { view_->openPage(urls_.value(row)); });
    connect(view_, &ManualView::pageShown, this, [this](const QUrl& page) {
      const QSignalBlocker blocker(pages_);
      pages_->setCurrentRow(static_cast<int>(urls_.indexOf(page)));
    });
    resize(QSize(1200, 900).boundedTo(parent->size()));
  }

  void openPage(const QString& page) {
    view_->openPage(QUrl::fromLocalFile(fromPath(manualFolder() / "docs/")).resolved(page));
    view_->setFocus();
  }

 private:
  /// From the README's table of pages.
  void listPages() {
    pages_->setObjectName("manual-pages");
    pages_->setAccessibleName("Pages");
    pages_->setFrameShape(QFrame::NoFrame);
    pages_->setFixedWidth(224);
    pages_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    pages_->setStyleSheet("QListView { background: transparent; outline: none; } QListView::item { padding: 4px; }");
    QFile readme(fromPath(manualFolder() / "README.md"));
    const QString text = readme.open(QFile::ReadOnly) ? QString::fromUtf8(readme.readAll()) : QString();
    const QUrl home = QUrl::fromLocalFile(readme.fileName());
    pages_->addItem("About Warpline");
    urls_ << home;
    const QRegularExpression row(R"(^\| \[([^\]]+)\]\((docs/[^)]+)\))", QRegularExpression::MultilineOption);
    for (const QRegularExpressionMatch& match : row.globalMatch(text)) {
      pages_->addItem(match.captured(1));
      urls_ << home.resolved(match.captured(2));
    }
  }

  QListWidget* pages_;
  ManualView* view_;
  QList<QUrl> urls_;
};

}  // namespace

Path manualFolder() {
  const Path built = programFolder() / "manual";
  return std::filesystem::is_directory(built) ? built : programFolder().parent_path() / "share/doc/warpline";
}

void showManual(MainWindow& window, const QString& page) {
  auto* manual = dynamic_cast<ManualWindow*>(window.findChild<QDialog*>("manual"));
  if (manual == nullptr) manual = new ManualWindow(&window);
  manual->show();
  manual->activateWindow();
  manual->openPage(page);
}

void showManualForFocus(MainWindow& window) {
  const QWidget* focused = window.focusWidget();
  if (!window.isShowingTraces()) return showManual(window, "tutorial.md");
  if (window.tablesDock().isAncestorOf(focused)) return showManual(window, pageOfTab(window.tables().currentTab().id));
  if (window.eventDock().isAncestorOf(focused)) return showManual(window, "window.md#the-selection-panel");
  showManual(window, window.search().isAncestorOf(focused) ? "window.md#search" : "window.md#the-timeline");
}

}  // namespace warpline
