#include "views/tables/table_page.h"

#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QHeaderView>

#include <utility>

#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "timeline/platform/file.h"
#include "timeline/store/output_target.h"
#include "timeline/table/field_catalog.h"
#include "timeline/table/report.h"
#include "views/common/qt_text.h"
#include "views/common/save_dialog.h"
#include "views/session/navigation.h"
#include "views/tables/tabs.h"
#include "views/theme/small_parts.h"
#include "views/what_if/what_if_menu.h"

namespace warpline {
namespace {

constexpr int kRowsMeasured = 60;
constexpr int kNarrowestName = 230;
constexpr int kWidestName = 460;
constexpr int kWidestText = 640;

void writeCsvFile(const Table& table, const TablePart& part, const Path& path, const Job& job) {
  TextFile target(path);
  writeTable(
      table, part, TableFormat::Csv, [&](std::string_view text) { target.write(text); }, job);
  target.commit();
}

}  // namespace

TablePage::TablePage(Session& session, PageInfo info)
    : session_(session),
      info_(std::move(info)),
      view_(new SlidingView(model_)),
      painter_(new CellPainter(session, model_, options_, this)),
      note_(makeParagraph()),
      notice_(makeLabel({}, Tone::Dim)),
      column_(new QVBoxLayout),
      loading_(session.background()),
      saving_(session.background()),
      exporting_(session.background()) {
  view_->setAccessibleName(toQt(info_.title));
  note_->setObjectName("table-note");
  note_->setContentsMargins(8, 4, 8, 4);
  note_->hide();
  view_->setItemDelegate(painter_);
  setFocusProxy(view_);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  auto* scrolled = new QHBoxLayout;
  layout->addLayout(column_, 1);
  column_->addWidget(note_);
  column_->addLayout(scrolled, 1);
  scrolled->addWidget(view_);
  scrolled->addWidget(view_->bar());
  (new QHBoxLayout(view_->viewport()))->addWidget(notice_, 0, Qt::AlignCenter);

  QHeaderView* header = view_->horizontalHeader();
  for (QWidget* widget : std::initializer_list<QWidget*>{view_, header}) {
    widget->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(widget, &QWidget::customContextMenuRequested, this, [this, widget](QPoint point) {
      showMenu((widget == view_ ? view_->viewport() : widget)->mapToGlobal(point));
    });
  }
  connect(header, &QHeaderView::sectionClicked, this, &TablePage::sortBy);
  connect(view_, &SlidingView::resized, this, &TablePage::fitNameColumn);
  connect(view_, &SlidingView::picked, this, [this] { pick(false); });
  connect(view_, &SlidingView::opened, this, [this] { pick(true); });
  connect(view_, &SlidingView::expandWanted, this, [this](bool open) {
    if (view_->current() && model_.table()->isTree()) return setExpanded(*view_->current(), open);
    view_->horizontalScrollBar()->triggerAction(open ? QScrollBar::SliderSingleStepAdd
                                                     : QScrollBar::SliderSingleStepSub);
  });
  connect(view_, &SlidingView::firstColumnPressed, this, [this](std::size_t position, int x, bool& isTaken) {
    const std::size_t row = (*model_.arrangement())[position];
    isTaken = model_.arrangement()->hasChildren(row) && x < painter_->indentOf(row);
    if (isTaken) setExpanded(position, std::nullopt);
  });
  connect(&session, &Session::tracesChanged, this, [this] {
    loading_.cancel();
    isComplete_ = false;
    note_->hide();
    if (!groupBy_.empty() && !canGroupBy(groupBy_)) {
      groupBy_.clear();
      options_ = {};
    }
    model_.show(nullptr, std::make_shared<const Arrangement>());
    Q_EMIT tableShown(nullptr);
  });
  loading_.showFaultsWith([this](const QString& message) {
    model_.show(nullptr, std::make_shared<const Arrangement>());
    note_->hide();
    notice_->setText(message);
    notice_->show();
    Q_EMIT tableShown(nullptr);
    Q_EMIT workingChanged();
  });
  connect(&session.background(), &Background::failed, this, &TablePage::workingChanged);
  connect(&session, &Session::requestChanged, this, &TablePage::refresh);
  connect(&session, &Session::selectionChanged, this, &TablePage::followSelection);
  connect(&session, &Session::colorsChanged, view_->viewport(), qOverload<>(&QWidget::update));
}

void TablePage::addCompanion(QWidget* widget, Qt::Edge edge) {
  (edge == Qt::TopEdge ? column_ : static_cast<QBoxLayout*>(layout()))
      ->insertWidget(edge == Qt::RightEdge ? -1 : 0, widget);
}

void TablePage::markRow(std::size_t row) {
  constexpr std::size_t kMostSearched = 1'000'000;
  for (std::size_t i = 0; i < std::min(model_.arrangement()->size(), kMostSearched); ++i) {
    if ((*model_.arrangement())[i] == row) return view_->setCurrent(i);
  }
}

void TablePage::pickRow(std::size_t row) {
  if (!isComplete_) return;
  for (std::optional<std::size_t> above = model_.table()->parent(row); above; above = model_.table()->parent(*above))
    options_.expanded.insert(*above);
  load([table = model_.table()](const Job& /*job*/) { return table; },
       [this, row] {
         markRow(row);
         pick(false);
       });
}

void TablePage::setSource(std::function<TablePtr(const ReportRequest&, const Job&)> tabulate) {
  info_.tabulate = std::move(tabulate);
  startOver();
}

void TablePage::setGroupBy(const std::string& key) {
  groupBy_ = key;
  startOver();
}

bool TablePage::canGroupBy(std::string_view key) const {
  if (info_.groupings.empty()) return FieldCatalog::of(session_.traces()).find(key) != nullptr;
  return std::ranges::count(offeredGroupings(info_.groupings, session_.traces()), key, &ReportGrouping::key) > 0;
}

void TablePage::startOver() {
  options_ = {.filter = options_.filter};
  isSortChosen_ = false;
  model_.show(nullptr, std::make_shared<const Arrangement>());
  refresh();
}

void TablePage::stop() {
  loading_.cancel();
  notice_->setText("Stopped.");
  Q_EMIT workingChanged();
}

void TablePage::showEvent(QShowEvent* /*event*/) {
  if (isStale_) refresh();
}

void TablePage::refresh() {
  isStale_ = !isVisible() || !session_.hasTraces();
  isComplete_ = false;
  options_.expanded.clear();
  if (isStale_) return loading_.cancel();
  notice_->setText("Working…");
  notice_->setVisible(model_.rowCount({}) == 0);
  ReportRequest request = session_.request();
  request.options.emplace(kGroupByOption, groupBy_);
  const auto asking = [request](const auto& tabulate) {
    return [request, tabulate](const Job& job) { return tabulate(request, job); };
  };
  if (const auto grouping = std::ranges::find(info_.groupings, groupBy_, &ReportGrouping::key);
      !groupBy_.empty() && grouping != info_.groupings.end())
    return load(asking(grouping->tabulate), [this] { isComplete_ = true; });
  const auto loadWhole = [this, asking] { load(asking(info_.tabulate), [this] { isComplete_ = true; }); };
  if (info_.preview == nullptr || !session_.request().scope.isWhole()) return loadWhole();
  load(asking(info_.preview), loadWhole);
}

void TablePage::load(std::function<TablePtr(const Job&)> source, std::function<void()> next) {
  loading_.start(
      [source = std::move(source), wanted = options_, sortKey = isSortChosen_ ? "" : info_.sortKey](const Job& job) {
        const TablePtr table = source(job);
        ArrangeOptions options = wanted;
        if (!sortKey.empty()) options = {table->findColumn(sortKey), true, wanted.filter, wanted.expanded};
        // A query may have other columns than when it was sorted.
        if (options.sortColumn >= table->columns().size()) options.sortColumn.reset();
        return Arranged{table, std::make_shared<const Arrangement>(*table, options, job)};
      },
      [this, next = std::move(next)](const Arranged& result) {
        if (!isSortChosen_)
          options_ = {result.table->findColumn(info_.sortKey), true, options_.filter, options_.expanded};
        present(result);
        if (next) next();
        Q_EMIT workingChanged();
      });
  Q_EMIT workingChanged();
}

void TablePage::rearrange() {
  if (!isComplete_) return refresh();
  load([table = model_.table()](const Job& /*job*/) { return table; });
}

void TablePage::present(const Arranged& result) {
  const bool isSameTable = result.table == model_.table();
  const bool hasCurrent = isSameTable && view_->current();
  const std::size_t currentRow = hasCurrent ? (*model_.arrangement())[*view_->current()] : 0;
  model_.show(result.table, result.arrangement);
  view_->doItemsLayout();
  model_.markSorted(options_.sortColumn, options_.descending);
  layOutColumns();
  const QString note = toProse(result.table->note());
  const bool hasRows = result.table->rowCount() > 0;
  note_->setText(note);
  note_->setVisible(hasRows && !note.isEmpty());
  const QString whenEmpty =
      session_.scopeMode() == ScopeMode::WholeTrace ? toQt(info_.whenEmpty) : "Nothing of this kind is in the scope.";
  notice_->setText(hasRows ? "No row has this in its name." : note.isEmpty() ? whenEmpty : note);
  notice_->setVisible(result.arrangement->size() == 0);
  // Opening a row of a tree keeps the place; anything else starts at the top.
  const bool keepsPlace = hasCurrent && keepsPlace_;
  view_->scrollToPosition(keepsPlace ? view_->bar()->value() : 0);
  if (keepsPlace) markRow(currentRow);
  keepsPlace_ = false;
  if (isSameTable) return;
  Q_EMIT tableShown(result.table);
  followSelection();
}

void TablePage::layOutColumns() {
  const QFontMetrics metrics(uiFont());
  for (int column = 0; column < model_.columnCount({}); ++column) {
    const ColumnInfo& info = model_.column(column);
    const bool isShown =
        column == 0 ||
        columnChoices_.value(toQt(info.key), info.shown == Shown::Everywhere || info.shown == Shown::ForPeople)
            .toBool();
    view_->setColumnHidden(column, !isShown);
    if (!isShown) continue;
    int width = 0;
    const int rows = model_.rowCount({});
    for (int row = 0; row < rows; row += std::max(rows / kRowsMeasured, 1))
      width = std::max(width, metrics.horizontalAdvance(model_.index(row, column).data().toString()));
    if (info.type == ColumnType::Share) width += CellPainter::kShareBar + 4;
    // The first cell may have an arrow and a swatch before its text.
    if (column == 0 && !isNumeric(info.type)) width += 3 * metrics.height();
    // Rows further down may hold longer numbers.
    if (isNumeric(info.type) && rows > kRowsMeasured) width += 8;
    width = std::max(width,
                     metrics.horizontalAdvance(model_.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()));
    view_->setColumnWidth(
        column, std::min(width + 2 * CellPainter::kPadding + 2, info.key == "limited_by" ? 184 : kWidestText));
  }
  fitNameColumn();
}

/// Names get the room that the figures leave, so that they never push the figures off the screen.
void TablePage::fitNameColumn() {
  if (model_.columnCount({}) == 0 || model_.column(0).type != ColumnType::Name) return;
  const int others = view_->horizontalHeader()->length() - view_->columnWidth(0);
  const int width = view_->viewport()->width();
  view_->setColumnWidth(0, std::clamp(width - others, std::clamp(width / 4, kNarrowestName, kWidestName), kWidestName));
}

void TablePage::sortBy(int column) {
  const auto number = static_cast<std::size_t>(column);
  const ColumnType type = model_.column(column).type;
  const bool largestFirst = isNumeric(type) && type != ColumnType::Time && type != ColumnType::Id;
  options_.descending = options_.sortColumn == number ? !options_.descending : largestFirst;
  options_.sortColumn = number;
  isSortChosen_ = true;
  rearrange();
}

void TablePage::setFilter(const QString& filter) {
  if (std::exchange(options_.filter, filter.toStdString()) != filter.toStdString()) rearrange();
}

void TablePage::setExpanded(std::size_t position, std::optional<bool> open) {
  const std::size_t row = (*model_.arrangement())[position];
  if (!model_.arrangement()->hasChildren(row) || !isComplete_) return;
  if (open.value_or(!options_.expanded.contains(row))) {
    options_.expanded.insert(row);
    // In a tree of groups the first child is the heaviest, and what it holds is the next question.
    const bool isOfGroups =
        model_.table()->target(row).group && !model_.table()->parent(row) && row + 2 < model_.table()->rowCount();
    if (isOfGroups && model_.table()->parent(row + 2) == row + 1) options_.expanded.insert(row + 1);
  } else {
    options_.expanded.erase(row);
  }
  view_->setCurrent(position);
  keepsPlace_ = true;
  rearrange();
}

/// Marks the row of the selected kernel's name.
void TablePage::followSelection() {
  constexpr std::size_t kMostSearched = 5000;
  if (!session_.selection() || !model_.table() || isStale_) return;
  const SharedName name = session_.traces().nameOf(session_.selection()->event);
  const auto isItsRow = [&](std::size_t position) {
    const RowTarget target = model_.table()->target((*model_.arrangement())[position]);
    return target.isGroup && target.field.empty() && session_.traces().nameOf(*target.event) == name;
  };
  if (view_->current() &&
      (isItsRow(*view_->current()) || model_.table()->target((*model_.arrangement())[*view_->current()]).group))
    return;
  for (std::size_t i = 0; i < std::min(model_.arrangement()->size(), kMostSearched); ++i) {
    if (isItsRow(i)) return view_->setCurrent(i);
  }
}

void TablePage::pick(bool zooms) {
  if (!view_->current()) return;
  const std::size_t row = (*model_.arrangement())[*view_->current()];
  const RowTarget target = model_.table()->target(row);
  Q_EMIT rowPicked(row);
  if (!target.event) return goToTarget(session_, target, zooms ? Zoom::Fit : Zoom::Keep);
  EventRef event = *target.event;
  if (target.group) {
    session_.highlighter().highlight(session_.request(), target.group);
  } else if (target.isGroup) {
    session_.highlighter().highlight(session_.request(), {event, target.isConfiguration, std::string(target.field)});
  }
  if (zooms || !target.isGroup) return goToEvent(session_, event, zooms ? Zoom::Fit : Zoom::Keep);
  // The panel is more telling for a typical launch than for the longest.
  const KernelRecord* kernel = session_.traces()[event.trace].findKernel(session_.traces().event(event).name);
  if (kernel != nullptr && !target.group && !target.isConfiguration && target.field.empty() &&
      session_.request().scope.isWhole())
    event.event = kernel->medianEvent;
  session_.select(Selection{event, session_.traces().spanOf(event)});
  // Panning would change a scope that follows the view, and with it this very table.
  if (session_.scopeMode() != ScopeMode::Visible) session_.camera().reveal(session_.selection()->span);
}

void TablePage::fillColumnMenu(QMenu& menu) {
  QMenu* sorting = menu.addMenu("Sort by");
  QMenu* columns = menu.addMenu("Columns");
  for (int column = 0; column < model_.columnCount({}); ++column) {
    const QString title = plainMenuText(toQt(oneLine(model_.column(column).title, 60)));
    if (!view_->isColumnHidden(column))
      connect(sorting->addAction(title), &QAction::triggered, this, [this, column] { sortBy(column); });
    if (column == 0) continue;
    QAction* action = columns->addAction(title);
    action->setCheckable(true);
    action->setChecked(!view_->isColumnHidden(column));
    connect(action, &QAction::toggled, this, [this, key = toQt(model_.column(column).key)](bool isShown) {
      columnChoices_[key] = isShown;
      layOutColumns();
    });
  }
}

void TablePage::showMenu(QPoint point) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const RowTarget target =
      view_->current() ? model_.table()->target((*model_.arrangement())[*view_->current()]) : RowTarget();
  if (target.group)
    connect(menu->addAction("Statistics of this row"), &QAction::triggered, this,
            [this, group = target.group] { session_.setScope(ScopeMode::Range, {.group = group}); });
  // One event of a group does not stand for the others, unless they are one kernel's.
  if (target.event && target.field.empty()) addWhatIfMenu(*menu, session_, *target.event);
  connect(menu->addAction("Copy rows\tCtrl+C"), &QAction::triggered, this, &TablePage::copySelectedRows);
  connect(menu->addAction("Save as CSV…"), &QAction::triggered, this, &TablePage::saveAsCsv);
  menu->addSeparator();
  fillColumnMenu(*menu);
  menu->popup(point);
}

TablePart TablePage::partToExport(IndexRange positions) const {
  TablePart part{positions.size(), [arrangement = model_.arrangement(), positions](std::size_t i) {
                   return (*arrangement)[positions.first + i];
                 }};
  for (int column = 0; column < model_.columnCount({}); ++column) {
    if (!view_->isColumnHidden(column)) part.columns.push_back(static_cast<std::size_t>(column));
  }
  return part;
}

void TablePage::copySelectedRows() {
  constexpr std::uint32_t kMostCopied = 1'000'000;
  const IndexRange rows = view_->selected();
  if (rows.empty()) return Q_EMIT session_.statusMessage("Select some rows first.");
  if (rows.size() > kMostCopied)
    return Q_EMIT session_.statusMessage("That is too many rows for the clipboard. Save them as CSV.");
  exporting_.start(
      [table = model_.table(), part = partToExport(rows)](const Job& job) {
        std::string text;
        writeTable(
            *table, part, TableFormat::Tsv, [&](std::string_view piece) { text += piece; }, job);
        return toQt(text);
      },
      [this, rows](const QString& text) {
        QApplication::clipboard()->setText(text);
        Q_EMIT session_.statusMessage(toQt("Copied " + formatCount(rows.size(), "row") + "."));
      });
}

void TablePage::saveAsCsv() {
  askWhereToSave(*this, "Save as CSV", toQt(info_.title).toLower() + ".csv", {{"CSV file", "csv"}},
                 [this](const QString& name) { saveCsvTo(name); });
}

void TablePage::saveCsvTo(const QString& name) {
  if (!model_.table() || isStale_ || isWorking())
    return Q_EMIT session_.statusMessage("Nothing was saved: the table is not up to date. Show it, and let it finish.");
  if (saving_.job() != nullptr) return Q_EMIT session_.statusMessage("The last table is still being saved.");
  Q_EMIT session_.statusMessage("Saving " + name + "…");
  saving_.start(
      [table = model_.table(), part = partToExport({0, static_cast<std::uint32_t>(model_.arrangement()->size())}),
       traces = session_.request().traces, path = toPath(name)](const Job& job) {
        checkTarget(path, pathsOf(*traces), Existing::Replace);
        writeCsvFile(*table, part, path, job);
        return static_cast<std::int64_t>(part.rowCount);
      },
      [this, name](std::int64_t rows) {
        Q_EMIT session_.statusMessage(toQt("Saved " + formatCount(rows, "row") + " in ") + name);
      });
}

}  // namespace warpline
