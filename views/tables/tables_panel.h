#pragma once

#include <QLineEdit>
#include <QSettings>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

#include "views/tables/table_page.h"

namespace warpline {

/// The tabs of tables, with the filter and the one scope that they share.
class TablesPanel final : public QWidget {
  Q_OBJECT

 public:
  explicit TablesPanel(Session& session);

  /// Shows the tab of this title, and gives it the keyboard.
  void showTab(const QString& title);
  /// Nothing on a tab that is no table.
  [[nodiscard]] TablePage* currentPage() const { return qobject_cast<TablePage*>(pages_->currentWidget()); }
  [[nodiscard]] QLineEdit& filter() const { return *filter_; }
  [[nodiscard]] QMenu& scopeMenu() const { return *scope_->menu(); }

  void saveColumns(QSettings& settings) const;
  void restoreColumns(const QSettings& settings);

 private:
  [[nodiscard]] int tabOf(const QString& title) const;
  void showScope();

  Session& session_;
  QTabBar* tabs_;
  QLineEdit* filter_;
  QToolButton* scope_;
  QStackedWidget* pages_;
};

}  // namespace warpline
