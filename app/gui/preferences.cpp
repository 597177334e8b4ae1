#include "app/gui/preferences.h"

#include <QColor>
#include <QFileInfo>

#include "app/gui/trace_paths.h"
#include "timeline/platform/file.h"
#include "timeline/platform/folders.h"
#include "views/common/qt_text.h"

namespace warpline {
namespace {

constexpr qsizetype kMostRecentFiles = 10;

/// The setting `color_by` is one of these words for the field beside it, or else a field's key.
constexpr auto kColorWords =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"name", ""}, {"occupancy", "occupancy_percent"}});

}  // namespace

Preferences::Preferences(Persistence persistence) {
  if (persistence == Persistence::On)
    store_ = std::make_unique<QSettings>(fromPath(configFolder() / "settings.ini"), QSettings::IniFormat);
}

QVariant Preferences::value(const QString& key, const QVariant& fallback) const {
  return store_ ? store_->value(key, fallback) : fallback;
}

void Preferences::setValue(const QString& key, const QVariant& value) {
  if (store_) store_->setValue(key, value);
}

void Preferences::addRecentFile(const QString& path) {
  if (path == kStandardStream || path.startsWith("/dev/")) return;
  QStringList files = recentFiles();
  files.prepend(fullNameOf(path));
  files.removeDuplicates();
  setValue("recent", files.mid(0, kMostRecentFiles));
}

void Preferences::setKeyFigures(const QString& path, const QString& figures) {
  QVariantMap kept;
  for (const QString& file : recentFiles()) kept[file] = file == path ? figures : keyFigures(file);
  setValue("recent_figures", kept);
}

ColorScheme Preferences::colorScheme() const {
  std::string by = value("color_by").toString().toStdString();
  for (const auto& [word, key] : kColorWords) {
    if (by == word) by = key;
  }
  ColorScheme scheme{value("theme").toString() == "light" ? ThemeId::Light : ThemeId::Dark, by,
                     value("color_blind").toBool()};
  // Each is a color, a space and a name.
  for (const QString& entry : value("kernel_colors").toStringList()) {
    if (const QColor color(entry.section(' ', 0, 0)); color.isValid())
      scheme.chosen[entry.section(' ', 1).toStdString()] = color.rgb();
  }
  return scheme;
}

void Preferences::setColorScheme(const ColorScheme& scheme) {
  setValue("theme", scheme.theme == ThemeId::Light ? "light" : "dark");
  std::string by = scheme.by;
  for (const auto& [word, key] : kColorWords) {
    if (by == key) by = word;
  }
  setValue("color_by", QString::fromStdString(by));
  setValue("color_blind", scheme.isColorBlindSafe);
  QStringList chosen;
  for (const auto& [name, color] : scheme.chosen) chosen << QColor(color).name() + " " + QString::fromStdString(name);
  setValue("kernel_colors", chosen);
}

}  // namespace warpline
