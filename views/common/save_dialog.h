#pragma once

#include <QStringList>
#include <QWidget>

#include <functional>
#include <vector>

namespace warpline {

/// A kind of file that can be saved.
struct FileKind {
  /// Such as "PNG picture".
  QString title;
  /// Without the dot. It is empty for a folder.
  QString ending;
};

/// Asks for the name of a file to write, and calls `save` with it. A name that lacks the ending of one of the kinds
/// gets that of the chosen kind. The question whether to replace a file is asked here, about that final name, because a
/// system's own dialog knows only what was typed.
void askWhereToSave(QWidget& parent, const QString& title, const QString& suggestion,
                    const std::vector<FileKind>& kinds, const std::function<void(const QString&)>& save);

}  // namespace warpline
