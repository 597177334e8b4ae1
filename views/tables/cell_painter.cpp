#include "views/tables/cell_painter.h"

#include "views/theme/cause_colors.h"
#include "views/theme/small_parts.h"

namespace warpline {

int CellPainter::indentOf(std::size_t row) const {
  return model_.table()->isTree() ? kPadding + 14 * (depthOf(*model_.table(), row) + 1) : kPadding;
}

void CellPainter::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
  if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, QColor(currentTheme().selection));
  painter->save();
  try {
    paintCell(*painter, option.rect.adjusted(kPadding, 0, -kPadding, 0), index);
  } catch (const DamagedCache&) {
    session_.background().reportFailure();
  }
  painter->restore();
}

void CellPainter::paintCell(QPainter& painter, QRect box, const QModelIndex& index) const {
  const Theme& theme = currentTheme();
  const Table& table = *model_.table();
  const ColumnInfo& info = model_.column(index.column());
  const std::size_t row = model_.tableRow(index);
  const RowTarget target = table.target(row);
  const std::optional<EventRef>& event = target.event;
  QRgb color = target.cause ? colorOf(*target.cause) : 0;
  // One launch's color stands for a group of them only where the timeline is colored by what they share.
  const EventField* coloredBy = session_.colors().field();
  const bool sharesColor =
      target.field.empty() || target.field == (coloredBy != nullptr ? coloredBy->info.key : "short_name");
  if (event && sharesColor) color = session_.colors().ofEvent(*event);
  const double middle = box.top() + box.height() / 2.0;
  if (index.column() == 0 && (color != 0 || table.isTree())) {
    box.setLeft(box.left() - kPadding + indentOf(row));
    if (model_.arrangement()->hasChildren(row))
      drawExpander(painter, {box.left() - 9.0, middle}, options_.expanded.contains(row), theme.dimText);
    if (color != 0) drawRounded(painter, {1.0 * box.left(), middle - 5.5, 11, 11}, color);
    box.setLeft(box.left() + 18);
  }
  const Value share =
      info.type == ColumnType::Share ? table.cell(row, static_cast<std::size_t>(index.column())) : Value();
  if (const auto* percent = std::get_if<double>(&share); percent != nullptr) {
    const bool isColored =
        target.cause || (color != 0 && event && session_.traces().kindOf(*event) == EventKind::Kernel);
    drawRounded(painter,
                {1.0 * box.left(), middle - 4, std::clamp(*percent / 100 * kShareBar, 1.5, 1.0 * kShareBar), 8},
                isColored ? color : theme.neutral, 2);
  }
  const QString text = index.data().toString();
  const std::array pens{theme.text, theme.dimText, theme.caution};
  painter.setFont(uiFont());
  painter.setPen(QColor(pens.at(indexOf(table.emphasis(row, static_cast<std::size_t>(index.column()))))));
  painter.drawText(box, index.data(Qt::TextAlignmentRole).toInt(),
                   painter.fontMetrics().elidedText(
                       text, info.type == ColumnType::Name ? Qt::ElideMiddle : Qt::ElideRight, box.width()));
}

}  // namespace warpline
