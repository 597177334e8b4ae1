#pragma once

#include <QLabel>
#include <QMenu>
#include <QWidget>

#include "timeline/analysis/table_writer.h"
#include "views/tables/cell_painter.h"
#include "views/tables/sliding_view.h"

namespace warpline {

/// One tab of the tables: which analysis it shows.
struct PageInfo {
  const char* title;
  TablePtr (*tabulate)(const Question&, const Job&);
  /// If not null, gives the same leading rows at once, to show while `tabulate` works.
  TablePtr (*preview)(const Question&, const Job&);
  /// The key of the column to sort by at first, from the largest down; or empty.
  std::string_view sortKey;
  const char* whenEmpty;
};

/// Shows one analysis for the session's scope. It works only while visible, and always on a worker.
class TablePage final : public QWidget {
  Q_OBJECT

 public:
  TablePage(Session& session, const PageInfo& info);

  [[nodiscard]] SlidingView& view() const { return *view_; }
  void setFilter(const QString& filter);
  void copySelectedRows();
  /// Asks for a file, and writes all rows that pass the filter, as they are sorted.
  void saveAsCsv();
  void fillColumnMenu(QMenu& menu);

  /// The columns that the user has shown or hidden, by key.
  [[nodiscard]] QVariantMap columnChoices() const { return columnChoices_; }
  void setColumnChoices(const QVariantMap& choices) { columnChoices_ = choices; }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Arranged {
    TablePtr table;
    std::shared_ptr<const Arrangement> arrangement;
  };

  void refresh();
  /// Arranges the table that `source` gives, and shows it; then calls `next`.
  void load(std::function<TablePtr(const Job&)> source, std::function<void()> next = {});
  void rearrange();
  void present(const Arranged& result);
  void layOutColumns();
  void fitNameColumn();
  void sortBy(int column);
  void setExpanded(std::size_t position, std::optional<bool> open);
  void followSelection();
  void pick(bool zooms);
  void showMenu(QPoint point);
  [[nodiscard]] TablePart partToExport(IndexRange positions) const;

  Session& session_;
  PageInfo info_;
  ArrangeOptions options_;
  TableModel model_;
  SlidingView* view_;
  CellPainter* painter_;
  QLabel* notice_;
  QVariantMap columnChoices_;
  bool isStale_ = true;
  bool isComplete_ = false;
  bool isSortChosen_ = false;
  bool keepsPlace_ = false;
  LatestTask loading_;
  LatestTask saving_;
  LatestTask exporting_;
};

}  // namespace warpline
