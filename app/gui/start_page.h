#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>
#include <QTimer>

#include "app/gui/preferences.h"
#include "views/common/background.h"

namespace warpline {

/// What the window shows in place of a trace: the ways to get one, or the progress of opening one.
class StartPage final : public QStackedWidget {
  Q_OBJECT

 public:
  explicit StartPage(const LatestTask& loading);

  void showWelcome(const Preferences& preferences);
  void showProgress(const QString& name);

 Q_SIGNALS:
  void openWanted();
  void recordWanted();
  void comparisonWanted(const QString& before, const QString& after);
  void fileWanted(const QString& path);
  void cancelWanted();

 private:
  QWidget* makeWelcome();
  QLabel* makeSampleList();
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
