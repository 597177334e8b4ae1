#include "app/gui/editor_actions.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QProcess>

#include "app/gui/dialogs.h"
#include "app/gui/main_window.h"
#include "timeline/platform/process.h"
#include "views/common/qt_text.h"
#include "views/source/editors.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

constexpr const char* kEditorSetting = "editor";

QString installedEditor() {
  for (const Editor& editor : kEditors) {
    if (findProgram(QString(editor.command).section(' ', 0, 0).toStdString())) return editor.command;
  }
  return kEditors[0].command;
}

QDialog* showEditorDialog(MainWindow& window, const QString& problem) {
  auto* choice = new QComboBox;
  choice->setAccessibleName("Editor");
  for (const Editor& editor : kEditors) choice->addItem(editor.title, editor.command);
  choice->addItem("Another command");
  auto* command = new QLineEdit;
  command->setObjectName("editor-command");
  command->setAccessibleName("Command");
  command->setPlaceholderText("emacsclient -n +{line} {file}");
  QObject::connect(choice, &QComboBox::activated, command,
                   [choice, command] { command->setText(choice->currentData().toString()); });
  QObject::connect(command, &QLineEdit::textChanged, choice, [choice](const QString& text) {
    choice->setCurrentIndex(choice->findData(text) >= 0 ? choice->findData(text) : choice->count() - 1);
  });
  command->setText(window.preferences().value(kEditorSetting, installedEditor()).toString());
  QLabel* note = problem.isEmpty()
                     ? makeParagraph("{file} and {line} stand for the place. No shell is used.", Tone::Dim)
                     : makeParagraph(problem, Tone::Caution);
  note->setObjectName("editor-note");
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  QDialog* dialog = makeDialog(window, "editor", "Choose your editor", {choice, command, note, buttons});
  dialog->setMinimumWidth(460);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [&window, dialog, command] {
    window.preferences().setValue(kEditorSetting, command->text().trimmed());

    dialog->accept();
  });
  dialog->open();
  return dialog;
}

}  // namespace

void openInEditor(MainWindow& window, const QString& file, int line) {
  const QStringList words = editorCommand(window.preferences().value(kEditorSetting).toString(), file, line);
  const std::optional<Path> program = words.isEmpty() ? std::nullopt : findProgram(words.front().toStdString());
  if (program && QProcess::startDetached(fromPath(*program), words.mid(1)))
    return Q_EMIT window.session().statusMessage(QString("Opened %1 at line %2.").arg(file, QString::number(line)));
  const QDialog* dialog = showEditorDialog(
      window,
      words.isEmpty() ? QString() : "Cannot run " + words.front() + ". Give its whole path, or choose another editor.");
  QObject::connect(
      dialog, &QDialog::accepted, &window, [&window, file, line] { openInEditor(window, file, line); },
      Qt::QueuedConnection);
}

void askForEditor(MainWindow& window) { showEditorDialog(window, {}); }

}  // namespace warpline
