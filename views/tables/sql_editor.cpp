#include "views/tables/sql_editor.h"

#include <QFontDatabase>
#include <QMenu>
#include <QShortcut>

#include "timeline/base/text.h"
#include "timeline/sql/sql_query.h"
#include "views/common/qt_text.h"

namespace warpline {

SqlEditor::SqlEditor(TablePage& page)
    : page_(page), text_(new QPlainTextEdit(toQt(exampleQueries()[0].query))), run_(new QPushButton("Run")) {
  text_->setObjectName("query");
  text_->setAccessibleName("SQL query");
  text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  text_->setTabChangesFocus(true);
  text_->setFixedHeight(4 * text_->fontMetrics().lineSpacing() + 16);
  run_->setObjectName("run-query");
  run_->setToolTip("Ctrl+Enter");
  auto* examples = new QPushButton("Examples");
  examples->setMenu(new QMenu(this));
  for (const ExampleQuery& example : exampleQueries()) {
    connect(examples->menu()->addAction(toQt(example.title)), &QAction::triggered, this, [this, example] {
      // Through a cursor, so that Ctrl+Z brings back what the user had written.
      text_->selectAll();
      text_->insertPlainText(toQt(example.query));
      run();
    });
  }
  auto* buttons = new QVBoxLayout;
  buttons->addWidget(run_);
  buttons->addWidget(examples);
  buttons->addStretch();
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(8, 4, 8, 4);
  layout->setSpacing(8);
  layout->addWidget(text_, 1);
  layout->addLayout(buttons);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  page.setFocusProxy(text_);

  auto* shortcut = new QShortcut(this);
  shortcut->setKeys({QKeySequence("Ctrl+Return"), QKeySequence("Ctrl+Enter")});
  shortcut->setContext(Qt::WidgetWithChildrenShortcut);
  connect(shortcut, &QShortcut::activated, this, &SqlEditor::run);
  connect(run_, &QPushButton::clicked, this, [this] { page_.isWorking() ? page_.stop() : run(); });
  connect(&page, &TablePage::workingChanged, this, [this] { run_->setText(page_.isWorking() ? "Stop" : "Run"); });
}

void SqlEditor::run() { page_.setSource(querySource(text_->toPlainText().toStdString())); }

std::function<TablePtr(const ReportRequest&, const Job&)> querySource(std::string query) {
  return [query = std::move(query)](const ReportRequest& request, const Job& job) {
    try {
      return runQuery(request, query, job);
    } catch (const InputError& error) {
      std::vector<std::string> lines;
      for (const QString& line : toQt(error.what()).split('\n')) lines.push_back(line.toStdString());
      return makeTable<std::string>(
          {{{"error", "The query did not run"}, [](const std::string& line) { return line; }}}, std::move(lines));
    }
  };
}

}  // namespace warpline
