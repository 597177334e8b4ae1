#pragma once

#include <QScrollBar>
#include <QTableView>

#include <optional>

#include "views/tables/table_model.h"

namespace warpline {

/// A table view that scrolls over all of an arrangement while its model holds only a window of it. Positions count in
/// the whole arrangement, and so does the selection, which is one run of rows.
class SlidingView final : public QTableView {
  Q_OBJECT

 public:
  explicit SlidingView(TableModel& model);

  /// To be placed beside the view, whose own vertical bar spans only the window.
  [[nodiscard]] QScrollBar* bar() const { return bar_; }

  [[nodiscard]] std::optional<std::size_t> current() const { return current_; }
  [[nodiscard]] IndexRange selected() const;
  /// Also scrolls to it.
  void setCurrent(std::size_t position, bool extends = false);
  void scrollToPosition(int position);
  void selectAll() override;
  void reset() override;

 Q_SIGNALS:
  /// By a click or a key.
  void picked();
  /// By a double click or Enter.
  void opened();
  /// The Left and Right keys.
  void expandWanted(bool open);
  /// A press in the first column, `x` pixels into it. Set `isTaken` to keep it from picking the row.
  void firstColumnPressed(std::size_t position, int x, bool& isTaken);
  void resized();

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void updateGeometries() override;

 private:
  [[nodiscard]] int pageRows() const;
  [[nodiscard]] std::optional<std::size_t> positionAt(QPoint point) const;
  [[nodiscard]] bool pressesExpander(QPoint point);
  void follow();

  TableModel& model_;
  QScrollBar* bar_;
  std::optional<std::size_t> current_;
  std::size_t anchor_ = 0;
};

}  // namespace warpline
