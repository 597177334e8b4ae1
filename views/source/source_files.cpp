#include "views/source/source_files.h"

#include <QDir>
#include <QFileInfo>
#include <QTextStream>

#include <algorithm>

namespace warpline {
namespace {

QString withSlashes(QString path) { return QDir::cleanPath(path.replace('\\', '/')); }

}  // namespace

void SourceFolders::remap(const QString& recorded, const QString& local) {
  QStringList from = withSlashes(recorded).split('/');
  QStringList to = withSlashes(local).split('/');
  const bool isRenamed = from.back() != to.back();
  while (!from.isEmpty() && !to.isEmpty() && from.back() == to.back()) {
    from.removeLast();
    to.removeLast();
  }
  const auto start = [isRenamed](const QStringList& parts) {
    return parts.join('/') + (isRenamed || parts.isEmpty() ? "" : "/");
  };
  moves_.insert(moves_.begin(), {start(from), start(to)});
}

QString SourceFolders::find(const QString& recorded, const QString& trace) const {
  const QString path = withSlashes(recorded);
  const bool isRelative = QDir::isRelativePath(path) && !path.contains(':');
  QStringList candidates;
  for (const Move& move : moves_) {
    if (move.from.isEmpty() ? isRelative : path.startsWith(move.from))
      candidates << move.to + path.mid(move.from.size());
  }
  const QDir beside = QFileInfo(trace).absoluteDir();
  const bool isOnNetwork = QString(recorded).replace('\\', '/').startsWith("//");
  if (!isOnNetwork) candidates << beside.absoluteFilePath(path);
  // A library's file must not be taken for one of the user's with the same name.
  if (!path.contains("-packages/") && !isRelative) candidates << beside.absoluteFilePath(path.section('/', -1));
  for (const QString& candidate : candidates) {
    if (const QFileInfo file(candidate); file.isFile()) return file.absoluteFilePath();
  }
  return {};
}

void SourceFolders::save(QSettings& settings) const {
  settings.remove("source_folders");
  settings.beginWriteArray("source_folders");
  int position = 0;
  for (const Move& move : moves_) {
    settings.setArrayIndex(position++);
    settings.setValue("from", move.from);
    settings.setValue("to", move.to);
  }
  settings.endArray();
}

void SourceFolders::restore(const QSettings& settings) {
  moves_.clear();
  for (int i = 1; settings.contains(QString("source_folders/%1/to").arg(i)); ++i) {
    const QString entry = QString("source_folders/%1/").arg(i);
    moves_.push_back({settings.value(entry + "from").toString(), settings.value(entry + "to").toString()});
  }
}

Excerpt readExcerpt(const QString& path, int line) {
  constexpr int kAround = 2;
  constexpr qint64 kLargestFile = 64 << 20;
  constexpr qsizetype kLongestLine = 200;
  QFile file(path);
  if (path.isEmpty() || !file.open(QFile::ReadOnly)) return {};
  Excerpt excerpt{path, QFileInfo(file).lastModified(), std::max(line - kAround, 1)};
  // The system's own files have a size of 0, and reading one may never end.
  if (file.size() == 0 || file.size() > kLargestFile) return excerpt;
  QTextStream stream(&file);
  QString text;
  for (int number = 1; number - kAround <= line && stream.readLineInto(&text); ++number) {
    if (number >= excerpt.firstLine) excerpt.lines << text.replace('\t', "    ").left(kLongestLine);
  }
  if (excerpt.lines.size() <= line - excerpt.firstLine) excerpt.lines.clear();
  qsizetype shared = kLongestLine;
  for (const QString& one : excerpt.lines) {
    if (!one.trimmed().isEmpty()) shared = std::min(shared, one.indexOf(one.trimmed().front()));
  }
  for (QString& one : excerpt.lines) one.remove(0, shared);
  return excerpt;
}

}  // namespace warpline
