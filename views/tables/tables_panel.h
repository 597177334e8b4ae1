#pragma once

#include <QLineEdit>
#include <QSettings>
#include <QStackedWidget>
#include <QToolButton>

#include "views/tables/tab_chooser.h"
#include "views/tables/table_page.h"
#include "views/tables/tabs.h"

namespace warpline {

/// The tabs of tables, with the filter and the one scope that they share.
class TablesPanel final : public QWidget {
  Q_OBJECT

 public:
  explicit TablesPanel(Session& session);

  /// Shows the tab with this id, and gives it the keyboard.
  void showTab(std::string_view id);
  /// Takes the key of one of the current tab's groupings, or of a field; or nothing, for its own table.
  void setGroupBy(const std::string& key);
  [[nodiscard]] const TabInfo& currentTab() const;
  /// Nothing on a tab that is no table.
  [[nodiscard]] TablePage* currentPage() const { return qobject_cast<TablePage*>(pages_->currentWidget()); }
  /// The tabs, the filter and the scope, for the window to put in the panel's title bar.
  [[nodiscard]] QWidget* header() const { return header_; }
  [[nodiscard]] QLineEdit& filter() const { return *filter_; }
  [[nodiscard]] QMenu& scopeMenu() const { return *scope_->menu(); }

  void saveColumns(QSettings& settings) const;
  void restoreColumns(const QSettings& settings);

 Q_SIGNALS:
  void tabChanged();

 private:
  [[nodiscard]] static int tabOf(std::string_view id);
  void showGroupBy();
  void fillGroupMenu();
  void showScope();

  Session& session_;
  QWidget* header_;
  TabChooser* tabs_;
  QLineEdit* filter_;
  QToolButton* groupBy_;
  QToolButton* scope_;
  QStackedWidget* pages_;
};

}  // namespace warpline
