#pragma once

#include <QLabel>
#include <QMenu>
#include <QVBoxLayout>
#include <QWidget>

#include "timeline/table/report.h"
#include "timeline/table/table_writer.h"
#include "views/tables/cell_painter.h"
#include "views/tables/sliding_view.h"

namespace warpline {

/// One tab of the tables: which analysis it shows.
struct PageInfo {
  std::string_view title;
  std::function<TablePtr(const ReportRequest&, const Job&)> tabulate;
  /// If not null, gives the same leading rows at once, to show while `tabulate` works.
  TablePtr (*preview)(const ReportRequest&, const Job&);
  /// The key of the column to sort by at first, from the largest down; or empty.
  std::string_view sortKey;
  std::string_view whenEmpty;
  std::span<const ReportGrouping> groupings;
};

/// Shows one analysis for the session's scope. It works only while visible, and always on a worker.
class TablePage : public QWidget {
  Q_OBJECT

 public:
  TablePage(Session& session, PageInfo info);

  [[nodiscard]] SlidingView& view() const { return *view_; }
  /// Puts a widget beside the table, or above it.
  void addCompanion(QWidget* widget, Qt::Edge edge);
  /// Makes a row of the table the current one, if it is shown.
  void markRow(std::size_t row);
  /// Opens the rows above it, and does what a click on it does.
  void pickRow(std::size_t row);
  /// Shows this in place of the page's analysis, from now on.
  void setSource(std::function<TablePtr(const ReportRequest&, const Job&)> tabulate);
  /// The key of one of the page's groupings, or of a field for a report with kGroupByOption; or empty.
  [[nodiscard]] const std::string& groupBy() const { return groupBy_; }
  void setGroupBy(const std::string& key);
  [[nodiscard]] bool isWorking() const { return loading_.job() != nullptr; }
  void stop();
  void setFilter(const QString& filter);
  void copySelectedRows();
  /// Writes all rows that pass the filter, as they are sorted.
  void saveCsvTo(const QString& name);
  /// Asks for the file first.
  void saveAsCsv();
  void fillColumnMenu(QMenu& menu);

  /// The columns that the user has shown or hidden, by key.
  [[nodiscard]] QVariantMap columnChoices() const { return columnChoices_; }
  void setColumnChoices(const QVariantMap& choices) { columnChoices_ = choices; }

 Q_SIGNALS:
  /// Null when the traces have changed.
  void tableShown(const warpline::TablePtr& table);
  void rowPicked(std::size_t row);
  void workingChanged();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Arranged {
    TablePtr table;
    std::shared_ptr<const Arrangement> arrangement;
  };

  [[nodiscard]] bool canGroupBy(std::string_view key) const;
  /// For a table with other columns than the one shown.
  void startOver();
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
  QLabel* note_;
  QLabel* notice_;
  QVBoxLayout* column_;
  QVariantMap columnChoices_;
  std::string groupBy_;
  bool isStale_ = true;
  bool isComplete_ = false;
  bool isSortChosen_ = false;
  bool keepsPlace_ = false;
  LatestTask loading_;
  LatestTask saving_;
  LatestTask exporting_;
};

}  // namespace warpline
