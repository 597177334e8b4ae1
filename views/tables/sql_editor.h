#pragma once

#include <QPlainTextEdit>
#include <QPushButton>

#include "views/tables/table_page.h"

namespace warpline {

/// Above the table of a query's result: the query, the examples, and Run, which is Stop while it runs.
class SqlEditor final : public QWidget {
 public:
  explicit SqlEditor(TablePage& page);

 private:
  void run();

  TablePage& page_;
  QPlainTextEdit* text_;
  QPushButton* run_;
};

/// The page's source for a query. A mistake in the query becomes the one row of its result.
[[nodiscard]] std::function<TablePtr(const ReportRequest&, const Job&)> querySource(std::string query);

}  // namespace warpline
