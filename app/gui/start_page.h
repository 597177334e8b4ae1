#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>
#include <QTimer>

#include "views/common/background.h"

namespace warpline {

/// What the window shows in place of a trace: the ways to get one, or the progress of opening one.
class StartPage final : public QStackedWidget {
  Q_OBJECT

 public:
  explicit StartPage(const LatestTask& loading);

  void showWelcome(const QStringList& recentFiles);
  void showProgress(const QString& name);

 Q_SIGNALS:
  void openWanted();
  void recordWanted();
  void sampleWanted();
  void fileWanted(const QString& path);
  void cancelWanted();

 private:
  void poll();

  const LatestTask& loading_;
  QStringList recentFiles_;
  QLabel* recent_;
  QLabel* name_;
  QLabel* stage_;
  QProgressBar* bar_;
  QTimer polling_;
};

}  // namespace warpline
