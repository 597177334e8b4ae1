#pragma once

#include <QDir>
#include <QFile>
#include <QRegularExpression>
#include <QString>

#include <filesystem>
#include <string_view>

namespace warpline {

[[nodiscard]] inline QString toQt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

[[nodiscard]] inline std::filesystem::path toPath(const QString& name) { return QFile(name).filesystemFileName(); }
/// With slashes, as Qt has them on every system.
[[nodiscard]] inline QString fromPath(const std::filesystem::path& path) {
  return QDir::fromNativeSeparators(QFile(path).fileName());
}

/// For sentences that wrap: no line then breaks between a figure and its unit, or within a unit such as GB/s.
[[nodiscard]] inline QString toProse(std::string_view text) {
  static const QRegularExpression kBeforeUnit(R"((?<=\d) (?=(?:[nµm]?s|[kKMGT]?i?B|[GT]?FLOP|[kMG]?Hz)\b))");
  static const QRegularExpression kPerSecond(R"((?<=B|FLOP)/(?=s\b))");
  return toQt(text).replace(kBeforeUnit, "\u00A0").replace(kPerSecond, "/\u2060");
}

/// Qt guesses whether a tooltip is markup, so text from a trace must be wrapped in this to be shown as it is.
[[nodiscard]] inline QString plainTip(const QString& text) {
  constexpr qsizetype kLongest = 2000;
  if (text.isEmpty()) return {};
  return "<p style='white-space:pre-wrap'>" +
         (text.size() > kLongest ? text.left(kLongest) + "…" : text).toHtmlEscaped() + "</p>";
}

/// The same for a menu, a tab or a button, where an ampersand would mark a key and a tab a shortcut.
[[nodiscard]] inline QString plainMenuText(QString text) { return text.replace('&', "&&").replace('\t', ' '); }

}  // namespace warpline
