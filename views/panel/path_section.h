#pragma once

#include <QLabel>

#include "views/session/session.h"

namespace warpline {

/// Whether the selected event is on the critical path, and otherwise its slack. Hidden where that is unknown.
class PathSection final : public QLabel {
 public:
  explicit PathSection(Session& session);

 private:
  void refresh();

  Session& session_;
  LatestTask task_;
};

}  // namespace warpline
