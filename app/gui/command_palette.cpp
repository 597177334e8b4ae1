#include "app/gui/command_palette.h"

#include <QApplication>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QTreeWidget>
#include <QVBoxLayout>

#include <utility>

#include "app/gui/main_window.h"

namespace warpline {
namespace {

class CommandPalette final : public QDialog {
 public:
  explicit CommandPalette(MainWindow& window)
      : QDialog(&window, Qt::Popup), actions_(window.actions()), input_(new QLineEdit), list_(new QTreeWidget) {
    setObjectName("palette");
    setAttribute(Qt::WA_DeleteOnClose);
    setStyleSheet("#palette { border: 1px solid " + QColor(currentTheme().neutral).name() +
                  "; } QTreeView::item { padding: 4px; }");
    input_->setPlaceholderText("Type a command");
    input_->setAccessibleName("Command");
    input_->installEventFilter(this);
    list_->setColumnCount(2);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setFocusPolicy(Qt::NoFocus);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(input_);
    layout->addWidget(list_);
    connect(input_, &QLineEdit::textChanged, this, &CommandPalette::narrow);
    connect(input_, &QLineEdit::returnPressed, this, &CommandPalette::runChosen);
    connect(list_, &QTreeWidget::itemClicked, this, &CommandPalette::runChosen);
    narrow();
    resize(600, 400);
    move(window.mapToGlobal(QPoint((window.width() - width()) / 2, 70)));
    input_->setFocus();
  }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    const bool movesInList =
        key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown;
    return movesInList && QApplication::sendEvent(list_, event);
  }

 private:
  void narrow() {
    list_->clear();
    shown_.clear();
    const QStringList words = input_->text().split(' ', Qt::SkipEmptyParts);
    for (const Actions::Entry& entry : actions_.entries()) {
      const QString text = entry.place + " › " + entry.action->text();
      // Only at the start of a word, or "light" would find "highlight" first.
      const auto isIn = [&](const QString& word) {
        return (" " + text).contains(" " + word, Qt::CaseInsensitive) || text.contains("-" + word, Qt::CaseInsensitive);
      };
      if (!entry.action->isEnabled() || entry.info->id == "palette" || !std::all_of(words.begin(), words.end(), isIn))
        continue;
      auto* item = new QTreeWidgetItem({text, keysOf(*entry.action)});
      const bool isExact = entry.action->text().compare(input_->text().trimmed(), Qt::CaseInsensitive) == 0;
      const int place = isExact ? 0 : list_->topLevelItemCount();
      list_->insertTopLevelItem(place, item);
      item->setForeground(1, QColor(currentTheme().dimText));
      item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
      shown_.insert(shown_.begin() + place, entry.action);
    }
    list_->setCurrentItem(list_->topLevelItem(0));
  }

  void runChosen() {
    if (!list_->currentIndex().isValid()) return;
    QAction* action = shown_.at(static_cast<std::size_t>(list_->currentIndex().row()));
    close();
    action->trigger();
  }

  const Actions& actions_;
  QLineEdit* input_;
  QTreeWidget* list_;
  std::vector<QAction*> shown_;
};

}  // namespace

void showCommandPalette(MainWindow& window) {
  window.actions().refresh();
  (new CommandPalette(window))->show();
}

}  // namespace warpline
