#pragma once

#include <QLabel>

#include <vector>

#include "views/session/session.h"

namespace warpline {

/// The fixes of the verdict and the findings that can be replayed, as links that make them the session's changes. It
/// works only while visible.
class FixList final : public QLabel {
 public:
  explicit FixList(Session& session);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();

  Session& session_;
  std::vector<Changes> fixes_;
  bool isStale_ = true;
  LatestTask task_;
};

}  // namespace warpline
