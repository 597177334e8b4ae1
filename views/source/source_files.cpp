#include "views/source/source_files.h"

#include <QDir>
#include <QFileInfo>
#include <QTextStream>

#include <algorithm>

#include "timeline/store/own_recordings.h"
#include "timeline/store/source_copies.h"
#include "views/common/qt_text.h"

namespace warpline {
namespace {

QString withSlashes(QString path) { return QDir::cleanPath(path.replace('\\', '/')); }

/// Links are followed, so that neither one of them nor a ".." leads out of the folder.
bool liesBelow(const QFileInfo& file, const QString& folder) {
  const QString real = QFileInfo(folder).canonicalFilePath();
  return !real.isEmpty() && file.filePath().startsWith(real.endsWith('/') ? real : real + '/');
}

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
  // A recording of this machine that took the name of a fetched one must not get the files of that.
  if (const std::optional<Path> copy = sourceCopyOf(toPath(trace), recorded.toStdString());
      copy && !isOwnRecording(toPath(trace)))
    candidates << fromPath(*copy);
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

bool SourceFolders::mayShowUnasked(const QString& found, const QString& trace) const {
  const QFileInfo file(QFileInfo(found).canonicalFilePath());
  if (std::ranges::count(moves_, found, &Move::to) > 0) return true;
  if (!isNamedLikeSource(toPath(file.fileName()))) return false;
  if (isOwnRecording(toPath(trace))) return true;
  const QFileInfo copies(fromPath(sourceCopiesOf(toPath(trace))));
  if (!copies.isSymLink() && liesBelow(file, copies.filePath())) return true;
  if (std::ranges::any_of(moves_, [&](const Move& move) { return liesBelow(file, move.to); })) return true;
  // All of the user's files lie below a trace that was saved in the home folder, so there "beside" means only that.
  const QString beside = QFileInfo(trace).absoluteDir().canonicalPath();
  const bool holdsHome = liesBelow(QFileInfo(QDir::home().canonicalPath() + "/any"), beside);
  return holdsHome ? file.path() == beside : liesBelow(file, beside);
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

Excerpt SourceFolders::read(const QString& recorded, const QString& trace, const QStringList& allowed, int line,
                            int around) const {
  const QString path = find(recorded, trace);
  if (path.isEmpty() || allowed.contains(path) || mayShowUnasked(path, trace)) return readExcerpt(path, line, around);
  return {.path = path, .isWithheld = true};
}

Excerpt readExcerpt(const QString& path, int line, int around) {
  constexpr qint64 kLargestFile = 64 << 20;
  constexpr qsizetype kLongestLine = 200;
  QFile file(path);
  if (path.isEmpty() || !file.open(QFile::ReadOnly)) return {};
  Excerpt excerpt{path, QFileInfo(file).lastModified(), std::max(line - around, 1)};
  // The system's own files have a size of 0, and reading one may never end.
  if (file.size() == 0 || file.size() > kLargestFile) return excerpt;
  QTextStream stream(&file);
  QString text;
  for (int number = 1; number - around <= line && stream.readLineInto(&text); ++number) {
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
