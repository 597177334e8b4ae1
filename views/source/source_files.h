#pragma once

#include <QDateTime>
#include <QSettings>
#include <QStringList>

#include <vector>

namespace warpline {

/// The lines around one line of a file.
struct Excerpt {
  /// Empty if the file was not found.
  QString path;
  QDateTime modified;
  int firstLine = 0;
  /// Without the indentation that all share. Empty if the file does not have the line.
  QStringList lines;
  /// The file has not been read, since the user must ask for it first.
  bool isWithheld = false;
};

/// Finds on this machine the files that a trace names. It only ever looks at ordinary files, and at no network path
/// that the user has not chosen.
class SourceFolders {
 public:
  /// Learns from one file where all those are that lay near it.
  void remap(const QString& recorded, const QString& local);
  void forget() { moves_.clear(); }
  [[nodiscard]] bool isEmpty() const { return moves_.empty(); }
  /// An absolute path, or empty. It tries the remapped folders, newest first, then the copies that came with
  /// the trace, then the path itself, and then the folder of the trace.
  [[nodiscard]] QString find(const QString& recorded, const QString& trace) const;

  /// Whether a file that find() has given may be shown before the user asks for it. Anyone can write a trace that
  /// names a private file, so it must be source code that lies beside the trace or in a located folder, or else the
  /// trace must be the user's own recording.
  [[nodiscard]] bool mayShowUnasked(const QString& found, const QString& trace) const;

  /// The lines around one of a file that a trace names. `allowed` are the files that the user has asked to see.
  [[nodiscard]] Excerpt read(const QString& recorded, const QString& trace, const QStringList& allowed, int line,
                             int around) const;

  void save(QSettings& settings) const;
  void restore(const QSettings& settings);

 private:
  /// Starts of paths, each empty or with a slash at its end.
  struct Move {
    QString from;
    QString to;
  };
  std::vector<Move> moves_;
};

[[nodiscard]] Excerpt readExcerpt(const QString& path, int line, int around = 2);

}  // namespace warpline
