#pragma once

#include "views/charts/bar_list.h"
#include "views/panel/fact_grid.h"
#include "views/session/session.h"

namespace warpline {

/// Why the selected gap is there. Hidden while there is none.
class GapSection final : public QWidget {
 public:
  explicit GapSection(Session& session);

 private:
  void refresh();

  Session& session_;
  QLabel* heading_;
  QLabel* sentence_;
  BarList* causes_;
  FactGrid* evidence_;
};

}  // namespace warpline
