#include "views/common/save_dialog.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

#include <algorithm>

namespace warpline {

namespace {

void askToReplace(QWidget& parent, const QString& question, const std::function<void()>& replace) {
  auto* prompt = new QMessageBox(QMessageBox::Warning, "Warpline", question, QMessageBox::Cancel, &parent);
  prompt->setAttribute(Qt::WA_DeleteOnClose);
  prompt->setTextFormat(Qt::PlainText);
  QPushButton* agree = prompt->addButton("Replace", QMessageBox::DestructiveRole);
  agree->setObjectName("replace");
  prompt->setDefaultButton(QMessageBox::Cancel);
  QObject::connect(agree, &QPushButton::clicked, &parent, replace);
  prompt->open();
}

}  // namespace

void askWhereToSave(QWidget& parent, const QString& title, const QString& suggestion,
                    const std::vector<FileKind>& kinds, const std::function<void(const QString&)>& save) {
  QStringList filters;
  for (const FileKind& kind : kinds)
    filters << kind.title + (kind.ending.isEmpty() ? " (*)" : " (*." + kind.ending + ")");
  auto* dialog = new QFileDialog(&parent, title, suggestion, filters.join(";;"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  QObject::connect(dialog, &QFileDialog::fileSelected, &parent, [&parent, dialog, filters, kinds, save](QString file) {
    const auto endsFile = [&file](const FileKind& kind) {
      return file.endsWith("." + kind.ending, Qt::CaseInsensitive);
    };
    const qsizetype chosen = std::max<qsizetype>(filters.indexOf(dialog->selectedNameFilter()), 0);
    const QString& ending = kinds[static_cast<std::size_t>(chosen)].ending;
    if (!ending.isEmpty() && std::ranges::none_of(kinds, endsFile)) file += "." + ending;
    if (!QFileInfo::exists(file)) return save(file);
    askToReplace(parent, QFileInfo(file).fileName() + " exists. Replace it?", [save, file] { save(file); });
  });
  dialog->open();
}

}  // namespace warpline
