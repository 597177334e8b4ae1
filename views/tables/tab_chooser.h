#pragma once

#include <QLabel>
#include <QTabBar>

#include <array>
#include <vector>

#include "timeline/store/output_target.h"
#include "views/tables/tabs.h"

namespace warpline {

/// Chooses a tab in two steps: a question, and then one of the tabs that answer it. Tabs that the trace cannot fill
/// wait behind a link, which opens into how to record for them. The owner places the widgets.
class TabChooser final : public QObject {
  Q_OBJECT

 public:
  TabChooser(Session& session, QObject* parent);

  [[nodiscard]] QTabBar* groupBar() const { return groups_; }
  [[nodiscard]] QTabBar* tabBar() const { return tabs_; }
  [[nodiscard]] QLabel* missingLink() const { return missing_; }
  [[nodiscard]] QLabel* howToRecord() const { return howTo_; }

  /// A position in allTabs().
  [[nodiscard]] std::size_t current() const { return current_; }
  /// For a tab that is not offered, shows its group.
  void choose(std::string_view id);

 Q_SIGNALS:
  void chosen();

 private:
  void showGroup(TabGroup group);
  void showMissing(TabGroup group);

  Session& session_;
  QTabBar* groups_;
  QTabBar* tabs_;
  QLabel* missing_;
  QLabel* howTo_;
  std::size_t current_ = 0;
  /// The tab that each group showed last.
  std::array<std::string_view, kTabGroupTitles.size()> last_{};
  /// The files that the choice was made for.
  std::vector<Path> files_;
};

}  // namespace warpline
