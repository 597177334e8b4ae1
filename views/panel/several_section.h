#pragma once

#include "views/panel/fact_grid.h"
#include "views/session/session.h"

namespace warpline {

/// What several selected events come to together, and of two, the time between them. Hidden while there is only one.
class SeveralSection final : public QWidget {
 public:
  explicit SeveralSection(Session& session);

 private:
  void refresh();

  Session& session_;
  QLabel* heading_;
  FactGrid* facts_;
};

}  // namespace warpline
