#pragma once

#include <QStyledItemDelegate>

#include "views/session/session.h"
#include "views/tables/table_model.h"

namespace warpline {

/// Draws a table's cells as plain text, with a row's color beside its name and as the bar of its share.
class CellPainter final : public QStyledItemDelegate {
 public:
  static constexpr int kPadding = 8;
  static constexpr int kShareBar = 52;

  CellPainter(const Session& session, const TableModel& model, const ArrangeOptions& options, QObject* parent)
      : QStyledItemDelegate(parent), session_(session), model_(model), options_(options) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;

  /// How far into the first column a tree's expander reaches.
  [[nodiscard]] int indentOf(std::size_t row) const;

 private:
  void paintCell(QPainter& painter, QRect box, const QModelIndex& index) const;

  const Session& session_;
  const TableModel& model_;
  const ArrangeOptions& options_;
};

}  // namespace warpline
