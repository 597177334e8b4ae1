#include "app/gui/preferences.h"

#include <QFile>
#include <QFileInfo>

#include "timeline/platform/folders.h"

namespace warpline {
namespace {

constexpr qsizetype kMostRecentFiles = 10;

/// As they are stored, in the order of ColorBy.
QStringList colorByKeys() { return {"name", "stream", "occupancy"}; }

}  // namespace

Preferences::Preferences(Persistence persistence) {
  if (persistence == Persistence::On)
    store_ =
        std::make_unique<QSettings>(QFile::decodeName((configFolder() / "settings.ini").c_str()), QSettings::IniFormat);
}

QVariant Preferences::value(const QString& key, const QVariant& fallback) const {
  return store_ ? store_->value(key, fallback) : fallback;
}

void Preferences::setValue(const QString& key, const QVariant& value) {
  if (store_) store_->setValue(key, value);
}

void Preferences::addRecentFile(const QString& path) {
  QStringList files = recentFiles();
  files.prepend(QFileInfo(path).absoluteFilePath());
  files.removeDuplicates();
  setValue("recent", files.mid(0, kMostRecentFiles));
}

ColorScheme Preferences::colorScheme() const {
  return {value("theme").toString() == "light" ? ThemeId::Light : ThemeId::Dark,
          static_cast<ColorBy>(std::max<qsizetype>(colorByKeys().indexOf(value("color_by").toString()), 0)),
          value("color_blind").toBool()};
}

void Preferences::setColorScheme(ColorScheme scheme) {
  setValue("theme", scheme.theme == ThemeId::Light ? "light" : "dark");
  setValue("color_by", colorByKeys().at(indexOf(scheme.by)));
  setValue("color_blind", scheme.isColorBlindSafe);
}

}  // namespace warpline
