#include "views/source/editors.h"

#include <QProcess>

namespace warpline {

QStringList editorCommand(const QString& command, const QString& absoluteFile, int line) {
  QStringList words = QProcess::splitCommand(command);
  if (words.isEmpty()) return {};
  if (!words.mid(1).join(' ').contains("{file}")) words << "{file}";
  for (qsizetype i = 1; i < words.size(); ++i)
    words[i].replace("{line}", QString::number(line)).replace("{file}", absoluteFile);
  return words;
}

}  // namespace warpline
