#pragma once

#include <QTabBar>
#include <QToolButton>

#include <vector>

#include "views/session/session.h"
#include "views/tables/tabs.h"

namespace warpline {

/// One row with the first few tabs that the trace can fill, and a More menu with the others. A tab that is chosen there
/// takes the row's last place for as long as it is the current one.
class TabChooser final : public QWidget {
  Q_OBJECT

 public:
  explicit TabChooser(Session& session);

  /// A position in allTabs().
  [[nodiscard]] std::size_t current() const { return current_; }
  /// For a tab that the trace cannot fill, it chooses the first.
  void choose(std::string_view id);

 Q_SIGNALS:
  void chosen();

 private:
  void fillMoreMenu();

  Session& session_;
  QTabBar* tabs_;
  QToolButton* more_;
  std::size_t current_ = 0;
  /// The files that the choice was made for.
  std::vector<Path> files_;
};

}  // namespace warpline
