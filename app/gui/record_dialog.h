#pragma once

#include <QDialog>
#include <QProcess>
#include <QStringDecoder>

#include <optional>

#include "app/gui/preferences.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace warpline {

/// Runs `warpline record` on a command, shows its output as it comes, and hands over the trace.
class RecordDialog final : public QDialog {
  Q_OBJECT

 public:
  RecordDialog(Preferences& preferences, QWidget* parent);
  /// Ends a program that still runs, and waits for its trace to be written.
  ~RecordDialog() override;

  /// While a program runs, this stops it instead of closing.
  void reject() override;

 Q_SIGNALS:
  void recorded(const QString& trace);

 private:
  QWidget* makeOptions();
  /// The chosen flags of `record`. The choices are kept for the next time.
  QStringList takeOptions();
  /// Shows the folder that was last used on this machine or on the host, and whether recording is possible there.
  void showPlace();
  void start();
  void stop();
  void showOutput();
  void finish(int status);
  void showError(const QString& text);
  void setRunning(bool isRunning);

  Preferences& preferences_;
  QWidget* form_;
  QLineEdit* command_;
  QLineEdit* host_;
  QLineEdit* folder_;
  QPushButton* browse_;
  QPlainTextEdit* environment_;
  QLineEdit* output_;
  QComboBox* counters_;
  QLineEdit* measuredKernels_;
  QCheckBox* stacks_;
  QCheckBox* wholeGraphs_;
  QPlainTextEdit* log_;
  QLabel* note_;
  QPushButton* record_;
  QPushButton* close_;
  QProcess process_;
  QStringDecoder decoder_{QStringDecoder::Utf8};
  QString trace_;
  /// The fields are those for another machine.
  std::optional<bool> isRemote_;
  bool wasStopped_ = false;
};

}  // namespace warpline
