#pragma once

#include <QAbstractTableModel>

#include <memory>

#include "timeline/table/arrangement.h"

namespace warpline {

/// Shows any Table, in the order of an Arrangement, through a window of a few hundred rows: Qt's views spend time and
/// memory on every row that a model claims to have.
class TableModel final : public QAbstractTableModel {
  Q_OBJECT

 public:
  static constexpr int kWindowRows = 600;

  void show(TablePtr table, std::shared_ptr<const Arrangement> arrangement);
  /// Marks a column's title with the direction of the sort.
  void markSorted(std::optional<std::size_t> column, bool descending);
  /// Moves the window, as near as it goes, to start at this position of the arrangement.
  void slideTo(std::size_t first);

  [[nodiscard]] const TablePtr& table() const { return table_; }
  [[nodiscard]] const std::shared_ptr<const Arrangement>& arrangement() const { return arrangement_; }
  [[nodiscard]] std::size_t first() const { return first_; }
  [[nodiscard]] std::size_t tableRow(const QModelIndex& index) const {
    return (*arrangement_)[first_ + static_cast<std::size_t>(index.row())];
  }
  [[nodiscard]] const ColumnInfo& column(int number) const {
    return table_->columns()[static_cast<std::size_t>(number)];
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  TablePtr table_;
  std::shared_ptr<const Arrangement> arrangement_ = std::make_shared<const Arrangement>();
  std::size_t first_ = 0;
  std::optional<std::size_t> sortedColumn_;
  bool isDescending_ = false;
};

}  // namespace warpline
