#pragma once

#include <QCheckBox>

#include "views/flame/flame_view.h"

namespace warpline {

/// The flame graph of the session's scope, with its options. It works only while visible, and always on a worker.
class FlamePage final : public QWidget {
 public:
  /// See FlameOptions::isOfHost.
  explicit FlamePage(Session& session, bool isOfHost = false);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();

  Session& session_;
  bool isOfHost_;
  QCheckBox* idle_;
  QCheckBox* bottomUp_;
  QCheckBox* framework_;
  FlameView* view_;
  bool isStale_ = true;
  LatestTask task_;
};

}  // namespace warpline
