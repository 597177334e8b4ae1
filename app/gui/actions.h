#pragma once

#include <QAction>
#include <QMenu>

#include <array>
#include <functional>
#include <string_view>
#include <vector>

namespace warpline {

class MainWindow;

enum class Needs : std::uint8_t {
  Nothing,
  Trace,
  /// Its keys work only while the timeline has the focus.
  Timeline,
  /// Something that only some traces have. Where ActionInfo::isEnabled says no, it is not shown at all.
  Content,
};

/// One of the ways to color kernels that the Color menu offers first.
struct ColorChoice {
  std::string_view id;
  std::string_view title;
  /// For ColorScheme::by.
  std::string_view field;
};

inline constexpr auto kFirstColorChoices = std::to_array<ColorChoice>({
    {"color-name", "By name", ""},
    {"color-range", "By range", "range"},
    {"color-stream", "By stream", "stream"},
    {"color-class", "By class", "class"},
    {"color-duration", "By duration", "duration_ns"},
    {"color-occupancy", "By occupancy", "occupancy_percent"},
});

/// One thing that the user can do. The menus, the shortcuts, the command palette and the shortcut sheet all come from
/// the one table of these.
struct ActionInfo {
  /// "View", or "View/Theme" for a submenu. One with a "-" in front starts a new group.
  std::string_view menu;
  std::string id;
  std::string_view title;
  /// Alternatives are apart by "; ".
  std::string_view keys;
  Needs needs;
  std::function<void(MainWindow&)> run;
  std::function<bool(MainWindow&)> isEnabled;
  std::function<bool(MainWindow&)> isChecked;
};

[[nodiscard]] const std::vector<ActionInfo>& actionTable();

/// The window's QActions, one for each entry of the table.
class Actions final : public QObject {
 public:
  struct Entry {
    const ActionInfo* info;
    QAction* action;
    /// "View › Theme".
    QString place;
  };

  /// Also builds the menu bar.
  explicit Actions(MainWindow& window);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] QAction* operator[](std::string_view id) const;
  [[nodiscard]] QMenu* menu(const QString& path);
  /// Adds the actions of these ids, apart by spaces, with a separator for each "-".
  void fill(QMenu& menu, const QString& ids, bool onlyEnabled = false) const;
  /// Brings each action's enabled and checked state up to date.
  void refresh();

 private:
  MainWindow& window_;
  std::vector<Entry> entries_;
  std::map<QString, QMenu*> menus_;
};

/// Its shortcuts, as people read them.
[[nodiscard]] QString keysOf(const QAction& action);

}  // namespace warpline
