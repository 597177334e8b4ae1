#include "views/tables/bookmark_list.h"

#include <QHBoxLayout>
#include <QHeaderView>
#include <QInputDialog>
#include <QKeyEvent>
#include <QMenu>

#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/session/navigation.h"
#include "views/theme/small_parts.h"

namespace warpline {

BookmarkList::BookmarkList(Session& session) : session_(session) {
  setAccessibleName("Bookmarks");
  setHeaderLabels({"Start", "Length", "Note"});
  setRootIsDecorated(false);
  setColumnWidth(0, 170);
  setStyleSheet("QTreeView::item { padding: 3px 6px; }");
  QLabel* notice = makeLabel("There are no bookmarks. B marks the selection, or else the view.", Tone::Dim);
  (new QHBoxLayout(viewport()))->addWidget(notice, 0, Qt::AlignCenter);
  connect(&session, &Session::bookmarksChanged, this, [this, notice] {
    fill();
    notice->setVisible(session_.bookmarks().empty());
  });
  connect(this, &QTreeWidget::itemActivated, this, &BookmarkList::goToChosen);
}

void BookmarkList::fill() {
  const int row = currentIndex().row();
  clear();
  for (const Bookmark& bookmark : session_.bookmarks()) {
    auto* item = new QTreeWidgetItem(this, {toQt(formatTime(bookmark.span.start)),
                                            toQt(formatDuration(bookmark.span.length())), toQt(bookmark.note)});
    item->setToolTip(2, plainTip(toQt(bookmark.note)));
  }
  setCurrentItem(topLevelItem(std::min(row, topLevelItemCount() - 1)));
}

std::optional<Bookmark> BookmarkList::chosen() const {
  if (!currentIndex().isValid()) return std::nullopt;
  return session_.bookmarks().at(static_cast<std::size_t>(currentIndex().row()));
}

void BookmarkList::goToChosen() {
  if (const std::optional<Bookmark> bookmark = chosen()) {
    session_.selectTime(bookmark->span);
    fitSelection(session_);
  }
}

void BookmarkList::removeChosen() {
  if (!chosen()) return;
  std::vector<Bookmark> bookmarks = session_.bookmarks();
  bookmarks.erase(bookmarks.begin() + currentIndex().row());
  session_.setBookmarks(std::move(bookmarks));
}

void BookmarkList::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Delete) return removeChosen();
  if (const std::optional<Bookmark> bookmark = chosen(); bookmark && event->key() == Qt::Key_F2)
    return editBookmark(session_, *bookmark, this);
  QTreeWidget::keyPressEvent(event);
}

void BookmarkList::contextMenuEvent(QContextMenuEvent* event) {
  const std::optional<Bookmark> bookmark = chosen();
  if (!bookmark) return;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  connect(menu->addAction("Go to\tEnter"), &QAction::triggered, this, &BookmarkList::goToChosen);
  connect(menu->addAction("Edit note…\tF2"), &QAction::triggered, this,
          [this, bookmark] { editBookmark(session_, *bookmark, this); });
  connect(menu->addAction("Remove\tDelete"), &QAction::triggered, this, &BookmarkList::removeChosen);
  menu->popup(event->globalPos());
}

void editBookmark(Session& session, const Bookmark& bookmark, QWidget* parent) {
  auto* dialog = new QInputDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Bookmark");
  dialog->setLabelText(
      toQt("A note for " + formatDuration(bookmark.span.length()) + " at " + formatTime(bookmark.span.start) + ":"));
  dialog->setTextValue(toQt(bookmark.note));
  dialog->resize(460, dialog->height());
  QObject::connect(dialog, &QInputDialog::textValueSelected, &session, [&session, bookmark](const QString& note) {
    std::vector<Bookmark> bookmarks = session.bookmarks();
    std::erase(bookmarks, bookmark);
    bookmarks.push_back({bookmark.span, note.toStdString(), bookmark.trace});
    session.setBookmarks(std::move(bookmarks));
  });
  dialog->open();
}

}  // namespace warpline
