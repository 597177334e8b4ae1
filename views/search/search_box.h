#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QWidget>

#include "views/session/session.h"

namespace warpline {

/// Searches as the user types, counts the matches, steps through them on Enter, and explains a bad term in place.
class SearchBox final : public QWidget {
  Q_OBJECT

 public:
  explicit SearchBox(Session& session);

  [[nodiscard]] QLineEdit& input() const { return *input_; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void search();
  void followHighlight();
  void showCount();

  Session& session_;
  QLineEdit* input_;
  QLabel* count_;
  /// Floats below the box, over the timeline.
  QLabel* error_ = nullptr;
  bool isSearching_ = false;
  /// Enter was pressed before the matches came.
  bool stepsWhenDone_ = false;
};

}  // namespace warpline
