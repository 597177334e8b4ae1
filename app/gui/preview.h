#pragma once

#include <QLabel>
#include <QStackedWidget>
#include <QTimer>

#include "views/common/background.h"
#include "views/session/session.h"

namespace warpline {

/// Shows the start of a file whose import takes long. It holds the Analysis panel, and puts the import's progress in
/// its place meanwhile.
class Preview final : public QStackedWidget {
  Q_OBJECT

 public:
  Preview(Session& session, const LatestTask& loading, QWidget* tables);

  /// Call when the import of one whole file begins. If that proves slow, it sends ready().
  void expect(const QString& file);
  void cancel();

 Q_SIGNALS:
  void ready(std::shared_ptr<const warpline::TraceSet> start);
  void cancelWanted();

 private:
  void poll();

  const LatestTask& loading_;
  QLabel* progress_;
  QTimer polling_;
  /// Empty once it has been asked for.
  QString file_;
  LatestTask reading_;
};

}  // namespace warpline
