#pragma once

#include <QSettings>
#include <QStringList>

#include <memory>

#include "views/theme/event_colors.h"

namespace warpline {

enum class Persistence : std::uint8_t {
  /// Settings, bookmarks and views are read and written.
  On,
  /// Nothing is, so that a screenshot is the same for everyone and changes nothing.
  Off,
};

/// The user's settings, in settings.ini in the configuration folder.
class Preferences {
 public:
  explicit Preferences(Persistence persistence);

  /// Nothing with Persistence::Off.
  [[nodiscard]] QSettings* store() const { return store_.get(); }
  [[nodiscard]] QVariant value(const QString& key, const QVariant& fallback = {}) const;
  void setValue(const QString& key, const QVariant& value);

  [[nodiscard]] QStringList recentFiles() const { return value("recent").toStringList(); }
  void addRecentFile(const QString& path);
  /// A line about a recent file, as it was when it was last opened; or empty.
  [[nodiscard]] QString keyFigures(const QString& path) const {
    return value("recent_figures").toMap().value(path).toString();
  }
  void setKeyFigures(const QString& path, const QString& figures);
  [[nodiscard]] QString nsys() const { return value("nsys").toString(); }
  void setNsys(const QString& path) { setValue("nsys", path); }
  [[nodiscard]] ColorScheme colorScheme() const;
  void setColorScheme(const ColorScheme& scheme);

 private:
  std::unique_ptr<QSettings> store_;
};

}  // namespace warpline
