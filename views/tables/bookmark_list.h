#pragma once

#include <QTreeWidget>

#include "views/session/session.h"

namespace warpline {

/// The bookmarks: Enter or a double click goes to one, F2 edits its note, Delete removes it.
class BookmarkList final : public QTreeWidget {
  Q_OBJECT

 public:
  explicit BookmarkList(Session& session);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  void fill();
  [[nodiscard]] std::optional<Bookmark> chosen() const;
  void goToChosen();
  void removeChosen();

  Session& session_;
};

/// Asks for a note, and then adds the bookmark, or replaces it if the session has it.
void editBookmark(Session& session, const Bookmark& bookmark, QWidget* parent);

}  // namespace warpline
