#pragma once

#include <QWidget>

#include "views/session/session.h"

namespace warpline {

/// One line that says what the kernels' colors mean, heaviest first, as far as there is room.
class Legend final : public QWidget {
 public:
  explicit Legend(const Session& session);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  const Session& session_;
};

}  // namespace warpline
