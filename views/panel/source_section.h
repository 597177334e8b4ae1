#pragma once

#include <QLabel>

#include "timeline/analysis/source/event_source.h"
#include "views/panel/fold_section.h"
#include "views/session/session.h"
#include "views/source/source_files.h"

namespace warpline {

/// Why a file cannot be shown or trusted, as markup with the links "locate" and "allow"; or empty.
[[nodiscard]] QString fileNoteOf(const Excerpt& excerpt, const QString& recorded, const Trace& trace);

/// The line that the selected event comes from, with an excerpt of the source, and its stack with the frames that are
/// not the user's folded. A click on a frame or on the definition shows that line instead.
class SourceSection final : public FoldSection {
  Q_OBJECT

 public:
  explicit SourceSection(Session& session);

  [[nodiscard]] const SourceFolders& folders() const { return folders_; }
  void setFolders(SourceFolders folders);
  [[nodiscard]] const QStringList& allowedFiles() const { return allowedFiles_; }
  /// The user has asked to see a file that was withheld.
  void allow(const QString& path);
  void askForFile(const QString& recorded);

  /// Sends editorWanted() for the line that is shown, or about to be; or says why not.
  void openInEditor();

 Q_SIGNALS:
  void editorWanted(const QString& file, int line);
  void foldersChanged();
  /// Other files than before may be found or shown.
  void filesChanged();

 private:
  void followSelection();
  void follow(const QString& link);
  void showPlace(const SourcePlace* place);
  void showStack();
  void showExcerpt();

  Session& session_;
  QLabel* open_;
  QLabel* places_;
  QLabel* code_;
  QLabel* fileNote_;
  QLabel* stack_;
  QLabel* note_;
  SourceFolders folders_;
  EventSource source_;
  /// Into `source_`, or null.
  const SourcePlace* shown_ = nullptr;
  Excerpt excerpt_;
  /// The files that the user has asked to see.
  QStringList allowedFiles_;
  bool showsAllFrames_ = false;
  bool isEditorWanted_ = false;
  LatestTask task_;
};

}  // namespace warpline
