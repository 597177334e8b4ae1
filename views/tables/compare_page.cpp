#include "views/tables/compare_page.h"

#include <QScrollArea>

#include "timeline/analysis/comparison/comparison_tables.h"
#include "timeline/analysis/steps/run_part.h"
#include "timeline/base/text.h"
#include "timeline/base/units.h"
#include "views/common/qt_text.h"
#include "views/theme/cause_colors.h"
#include "views/theme/small_parts.h"

namespace warpline {
namespace {

/// The table of kernels, with the comparison that the rest of the page needs.
class ComparedTable final : public Table {
 public:
  explicit ComparedTable(Comparison compared)
      : runs(std::make_shared<const Comparison>(std::move(compared))), table_(kernelChangeTable(*runs)) {}

  [[nodiscard]] std::span<const ColumnInfo> columns() const override { return table_->columns(); }
  [[nodiscard]] std::size_t rowCount() const override { return table_->rowCount(); }
  [[nodiscard]] Value cell(std::size_t row, std::size_t column) const override { return table_->cell(row, column); }
  [[nodiscard]] RowTarget target(std::size_t row) const override { return table_->target(row); }

  const std::shared_ptr<const Comparison> runs;

 private:
  TablePtr table_;
};

TablePtr compare(const ReportRequest& request, const Job& job) {
  return std::make_shared<const ComparedTable>(compareRuns(widened(request), job));
}

QString swatch(QRgb color, const QString& text) {
  return "<span style='color:" + QColor(color).name() + "'>■</span>&nbsp;" + text;
}

}  // namespace

ComparePage::ComparePage(Session& session)
    : TablePage(session, {"Compare", compare, nullptr, "", "Neither run has a kernel."}),
      session_(session),
      chartTitle_(makeLinkLabel()),
      chart_(new Chart("Durations before and after", 78)),
      idleTitle_(makeLabel({}, Tone::Dim)),
      causes_(new BarList("Change in idle time")),
      profiling_(session.background()),
      explaining_(session.background()) {
  const auto link = [](AlignAt where, const char* text) { return linkMarkup(QString::number(indexOf(where)), text); };
  QLabel* align = makeLinkLabel("Align at: " + link(AlignAt::Start, "start") + " · " + link(AlignAt::Steps, "steps") +
                                " · " + link(AlignAt::Range, "selected range"));
  align->setObjectName("align");
  setTone(align, Tone::Dim);

  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins(12, 4, 8, 4);
  column->setSpacing(2);
  for (QWidget* widget : std::initializer_list<QWidget*>{align, chartTitle_, chart_, idleTitle_, causes_})
    column->addWidget(widget);
  column->addStretch();
  for (QLabel* label : {align, chartTitle_, idleTitle_}) label->setFont(uiFont(-1));
  chartTitle_->setMinimumWidth(1);
  chart_->setFocusPolicy(Qt::NoFocus);
  auto* scroller = new QScrollArea;
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setWidgetResizable(true);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroller->setFixedWidth(290);
  scroller->setWidget(side);
  addCompanion(scroller, Qt::LeftEdge);

  connect(align, &QLabel::linkActivated, this,
          [this](const QString& where) { Q_EMIT alignmentWanted(static_cast<AlignAt>(where.toInt())); });
  connect(this, &TablePage::tableShown, this, &ComparePage::read);
  connect(this, &TablePage::rowPicked, this, &ComparePage::chooseKernel);
  connect(&session, &Session::colorsChanged, this, &ComparePage::draw);
}

void ComparePage::read(const TablePtr& table) {
  runs_ = table ? static_cast<const ComparedTable&>(*table).runs : nullptr;
  durations_.reset();
  idle_.reset();
  profiling_.cancel();
  explaining_.cancel();
  draw();
  if (!runs_) return;
  if (!runs_->kernels.empty()) chooseKernel(0);
  explaining_.start([runs = runs_](const Job& job) { return compareIdle(*runs, job); },
                    [this](const IdleChange& idle) {
                      idle_ = idle;
                      drawIdle();
                    });
}

void ComparePage::chooseKernel(std::size_t row) {
  profiling_.start(
      [runs = runs_, row](const Job& job) {
        const KernelChange& kernel = runs->kernels[row];
        ValueSpan span;
        for (const std::optional<KernelInRun>& side : {kernel.before, kernel.after}) {
          if (side) span.include({side->figures.durations.shortest.real(), side->figures.durations.longest.real()});
        }
        const auto profile = [&](const std::optional<KernelInRun>& side, const Run& run) {
          return side ? profileKernel(run.request, side->figures.name, job, span) : KernelProfile();
        };
        return Durations{(kernel.after ? kernel.after : kernel.before)->figures.name,
                         {profile(kernel.before, runs->before), profile(kernel.after, runs->after)}};
      },
      [this](Durations durations) {
        durations_ = std::move(durations);
        drawDurations();
      });
}

void ComparePage::draw() {
  drawDurations();
  drawIdle();
}

void ComparePage::drawDurations() {
  chart_->setVisible(durations_.has_value());
  chartTitle_->setVisible(durations_.has_value());
  if (!durations_) return;
  const Theme& theme = currentTheme();
  const std::array colors{theme.dimText, theme.accent};
  chartTitle_->setText(toQt(oneLine(session_.traces().shortName(durations_->name), 24)).toHtmlEscaped() + " &nbsp;" +
                       swatch(colors[0], "before") + " " + swatch(colors[1], "after"));
  const KernelProfile& any = durations_->sides[durations_->sides[0].count > 0 ? 0 : 1];
  const auto count = static_cast<double>(any.histogram.size());
  ChartData chart{
      .x = {0, count, {{0, toQt(formatDuration(any.histogram.front().shortest))}}}, .y = {0, 0}, .spacesBoxes = true};
  if (any.isLogarithmic) chart.x.ticks.push_back({count / 2, "log scale"});
  chart.x.ticks.push_back({count, toQt(formatDuration(any.histogram.back().longest))});
  for (std::size_t bin = 0; bin < any.histogram.size(); ++bin) {
    // As shares of each run's launches, so that runs of any length compare. Where both have some, the colors mix.
    std::array<double, 2> shares{};
    for (std::size_t side = 0; side < shares.size(); ++side) {
      const KernelProfile& profile = durations_->sides.at(side);
      if (profile.count > 0)
        shares.at(side) = static_cast<double>(profile.histogram[bin].count) / static_cast<double>(profile.count);
    }
    const ValueSpan x{static_cast<double>(bin), static_cast<double>(bin + 1)};
    const auto [both, most] = std::minmax(shares[0], shares[1]);
    if (most > 0) chart.boxes.push_back({x, {0, most}, colors.at(shares[1] > shares[0] ? 1 : 0)});
    if (both > 0) chart.boxes.push_back({x, {0, both}, mix(mix(colors[0], colors[1], 0.5), theme.panel, 0.45)});
    chart.y.highest = std::max(chart.y.highest, most);
  }
  chart_->setData(std::move(chart));
}

void ComparePage::drawIdle() {
  std::vector<IdleCauseInfo> causes(kIdleCauses.begin(), idle_ ? kIdleCauses.end() : kIdleCauses.begin());
  const auto changeOf = [this](const IdleCauseInfo& info) {
    return idle_->after.at(indexOf(info.cause)) - idle_->before.at(indexOf(info.cause));
  };
  std::erase_if(causes, [&](const IdleCauseInfo& info) { return std::abs(changeOf(info)) < 1; });
  std::ranges::stable_sort(causes, std::greater<>(),
                           [&](const IdleCauseInfo& info) { return std::abs(changeOf(info)); });
  std::vector<BarList::Bar> bars;
  bars.reserve(causes.size());
  // Gains reach to the left of a common zero, and losses to the right.
  ValueSpan reach{0, 0};
  for (const IdleCauseInfo& info : causes) reach.include({changeOf(info), changeOf(info)});
  const double width = reach.highest - reach.lowest;
  for (const IdleCauseInfo& info : causes)
    bars.push_back({toQt(info.title),
                    {{std::abs(changeOf(info)) / width, colorOf(info.cause)}},
                    toQt(displayText(changeOf(info), ColumnType::DurationChange)),
                    (std::min(changeOf(info), 0.0) - reach.lowest) / width});
  idleTitle_->setText(bars.empty()         ? "No change in idle time"
                      : runs_->haveSteps() ? "Change in idle time per step"
                                           : "Change in idle time");
  idleTitle_->setVisible(idle_.has_value());
  causes_->setBars(std::move(bars));
}

}  // namespace warpline
