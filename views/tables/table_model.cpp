#include "views/tables/table_model.h"

#include <utility>

#include "timeline/base/text.h"
#include "views/common/qt_text.h"

namespace warpline {
namespace {

QVariant alignmentOf(ColumnType type) {
  return static_cast<int>(Qt::AlignVCenter | (isNumeric(type) ? Qt::AlignRight : Qt::AlignLeft));
}

}  // namespace

void TableModel::show(TablePtr table, std::shared_ptr<const Arrangement> arrangement) {
  beginResetModel();
  table_ = std::move(table);
  arrangement_ = std::move(arrangement);
  first_ = 0;
  endResetModel();
}

void TableModel::markSorted(std::optional<std::size_t> column, bool descending) {
  sortedColumn_ = column;
  isDescending_ = descending;
  if (columnCount({}) > 0) Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount({}) - 1);
}

void TableModel::slideTo(std::size_t first) {
  const int rows = rowCount({});
  first = std::min(first, arrangement_->size() - static_cast<std::size_t>(rows));
  if (std::exchange(first_, first) != first) Q_EMIT dataChanged(index(0, 0), index(rows - 1, columnCount({}) - 1));
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(std::min<std::size_t>(arrangement_->size(), kWindowRows));
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() || !table_ ? 0 : static_cast<int>(table_->columns().size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  constexpr std::size_t kLongestCell = 400;
  if (!index.isValid()) return {};
  const ColumnInfo& info = column(index.column());
  if (role == Qt::TextAlignmentRole) return alignmentOf(info.type);
  if (role != Qt::DisplayRole && (role != Qt::ToolTipRole || isNumeric(info.type))) return {};
  auto number = static_cast<std::size_t>(index.column());
  if (role == Qt::ToolTipRole && info.type == ColumnType::Name) number = table_->findColumn("name").value_or(number);
  const Value value = table_->cell(tableRow(index), number);
  if (role == Qt::DisplayRole) return toQt(oneLine(displayText(value, info.type), kLongestCell));
  const auto* list = std::get_if<std::vector<std::string>>(&value);
  return plainTip(
      toQt(list != nullptr && info.type == ColumnType::List ? joined(*list, "\n") : displayText(value, info.type)));
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) return {};
  if (role == Qt::TextAlignmentRole) return alignmentOf(column(section).type);
  if (role == Qt::ToolTipRole) return plainTip(toQt(column(section).help));
  if (role != Qt::DisplayRole) return {};
  constexpr std::size_t kLongestTitle = 80;
  const QString arrow = isDescending_ ? " ↓" : " ↑";
  return toQt(oneLine(column(section).title, kLongestTitle)) +
         (sortedColumn_ == static_cast<std::size_t>(section) ? arrow : QString());
}

}  // namespace warpline
